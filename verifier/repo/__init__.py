"""The only code that talks to git: the tree, its history and its definitions."""
