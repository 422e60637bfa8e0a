"""Takes notes through reading, observing and deciding."""
