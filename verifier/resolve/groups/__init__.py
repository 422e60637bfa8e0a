"""Things that a note counts, lists or misses: the files of a folder, the members of a type."""
