"""What a coding agent is given once its user switches it on: tools, hooks and their set-up."""
