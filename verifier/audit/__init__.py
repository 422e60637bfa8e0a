"""The record of runs and the files derived from it."""
