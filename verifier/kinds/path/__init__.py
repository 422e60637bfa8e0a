"""Files, folders and globs."""
