"""Identifiers: made from content for facts, and from time for events."""

import hashlib
import json
import secrets
import time
from functools import cache
from pathlib import Path

# An ordered id is a time and then some random bytes, both in hexadecimal.
_TIME_DIGITS = 16
_RANDOM_BYTES = 4
ORDERED_ID_LENGTH = _TIME_DIGITS + 2 * _RANDOM_BYTES


def content_id(*parts: object) -> str:
    """An id made from the parts alone, and so the same on every machine."""
    payload = json.dumps(parts, default=str, sort_keys=True).encode()
    return hashlib.blake2b(payload, digest_size=10).hexdigest()


@cache
def code_id(*patterns: str) -> str:
    """An id made from the library's files that match these patterns, such as `text/*.py`."""
    root = Path(__file__).parent
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return content_id([path.read_text(encoding="utf-8") for path in paths])


def ordered_id() -> str:
    """A unique id, which sorts by the time at which it was made."""
    return _id_at(time.time_ns())


def ordered_id_after(earlier: str) -> str:
    """An ordered id that sorts after another, or after "", even if the clock was set back."""
    return _id_at(max(time.time_ns(), _nanoseconds(earlier or "0") + 1))


def age_seconds(ordered: str) -> float:
    """How long ago an ordered id was made."""
    return time.time() - _nanoseconds(ordered) / 1e9


def _id_at(nanoseconds: int) -> str:
    return f"{nanoseconds:0{_TIME_DIGITS}x}{secrets.token_hex(_RANDOM_BYTES)}"


def _nanoseconds(ordered: str) -> int:
    return int(ordered[:_TIME_DIGITS], 16)
