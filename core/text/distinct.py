"""Corpora repeat their texts, and work on a text need be done only once."""

from collections.abc import Iterable

import numpy as np


def numbered(texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct texts, and each given text's place among them."""
    places: dict[str, int] = {}
    rows = np.fromiter((places.setdefault(text, len(places)) for text in texts), dtype=np.int64)
    return list(places), rows
