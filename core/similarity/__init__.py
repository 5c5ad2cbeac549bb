"""How close a document is to a claim."""
