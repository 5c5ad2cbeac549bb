"""Finding documents for a claim."""
