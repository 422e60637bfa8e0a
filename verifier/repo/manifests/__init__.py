"""What manifests and lock files declare."""
