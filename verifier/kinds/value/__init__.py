"""Stated literals, signatures and line numbers."""
