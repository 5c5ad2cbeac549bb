"""Arabic and English text."""
