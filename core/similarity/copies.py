"""Whether two texts are one story."""

from functools import lru_cache

from stancehouse.text.normalise import words

_SHARED = 0.5


@lru_cache(maxsize=128)
def shingles(text: str) -> frozenset[int]:
    tokens = words(text)
    return frozenset(map(hash, zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)))


def is_copy(one: str, other: str, share: float = _SHARED) -> bool:
    """Measured against the shorter text, since sites trim a wire story or wrap it in their own."""
    first, second = shingles(one), shingles(other)
    if not (first and second):
        return words(one) == words(other)
    return len(first & second) >= share * min(len(first), len(second))
