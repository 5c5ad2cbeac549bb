"""Claims, as they come in."""
