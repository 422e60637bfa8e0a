"""What all kinds share in reading a note: mentions, their scope and their stance. No I/O."""
