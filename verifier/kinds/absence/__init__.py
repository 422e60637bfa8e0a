"""Things said not to be there: "no tests", "not implemented yet", an open task."""
