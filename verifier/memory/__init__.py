"""Finds notes, decodes them and parses them with positions."""
