"""What a reference may mean: a path, a name, a program, something on this machine."""
