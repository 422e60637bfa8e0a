"""Issues and pull requests that a note calls open."""
