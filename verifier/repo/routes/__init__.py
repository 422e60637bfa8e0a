"""The HTTP routes that a tree declares, today or earlier."""
