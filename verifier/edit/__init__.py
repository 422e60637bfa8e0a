"""The only code that changes notes, always on request and undoably."""
