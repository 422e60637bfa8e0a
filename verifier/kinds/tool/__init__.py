"""Programs said to be installed."""
