"""How `discovery` looks for note files."""
