"""One module a family of web frameworks. Each has `read(path, text)`."""
