"""Stated numbers of things."""
