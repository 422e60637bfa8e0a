"""One folder a kind of claim. A kind observes; it never names a verdict."""
