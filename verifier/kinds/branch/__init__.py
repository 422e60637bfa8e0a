"""Branches that a note calls unmerged."""
