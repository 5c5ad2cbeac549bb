"""Tells when two names are one person's."""

from stancehouse.text.normalise import normalise


def person_key(name: str) -> str:
    """A name without its case, vowel marks and the letters that are typed for one another."""
    return normalise(name)
