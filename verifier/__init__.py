"""Finds the claims in a coding agent's Markdown memory that no longer hold."""
