"""Commit hashes."""
