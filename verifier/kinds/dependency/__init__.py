"""Libraries that a note takes for granted."""
