"""Thin commands. Heavy imports stay lazy."""
