"""Weighing stances into a verdict."""
