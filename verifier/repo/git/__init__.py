"""Runs git, and reads its objects."""
