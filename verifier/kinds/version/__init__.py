"""Dependencies and their versions."""
