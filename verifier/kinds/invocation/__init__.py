"""What a command line takes for granted besides its task: the package manager, names, flags."""
