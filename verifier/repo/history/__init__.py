"""Commits, the versions of a file, and renames."""
