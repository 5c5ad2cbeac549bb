"""Prefect flows: what runs, in what order."""
