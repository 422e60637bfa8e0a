"""Names in code and configuration."""
