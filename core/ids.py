"""Identifiers: made from content for facts, and from time for events."""

import hashlib
import json
import secrets
import time
from functools import cache
from pathlib import Path


def content_id(*parts: object) -> str:
    """The same parts give the same id, on every machine."""
    payload = json.dumps(parts, default=str, sort_keys=True).encode()
    return hashlib.blake2b(payload, digest_size=10).hexdigest()


@cache
def code_id(*patterns: str) -> str:
    """Changes with the library's files that match these patterns, such as `text/*.py`."""
    root = Path(__file__).parent
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return content_id([path.read_text(encoding="utf-8") for path in paths])


def ordered_id() -> str:
    """Unique, and sorts by the time at which it was made."""
    return f"{time.time_ns():016x}{secrets.token_hex(4)}"
