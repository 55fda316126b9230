"""Text to values and back. Pure functions only."""
