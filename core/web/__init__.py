"""Talking to other people's servers."""
