"""Rebuilds every weight that ships. docs/model-card.md gives the commands and the data."""
