"""Problems of a note itself, as opposed to its claims."""
