"""Deadlines and dated plans."""
