"""Turns a note into claims, each with its scope and stance. Pure functions."""
