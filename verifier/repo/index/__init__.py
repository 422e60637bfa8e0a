"""Paths, words and removed words, by key."""
