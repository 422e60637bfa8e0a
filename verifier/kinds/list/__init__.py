"""Lists that were complete."""
