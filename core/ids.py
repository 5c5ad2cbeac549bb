"""Identifiers: made from content for facts, and from time for events."""

import hashlib
import json
import secrets
import time


def content_id(*parts: object) -> str:
    """The same parts give the same id, on every machine."""
    payload = json.dumps(parts, default=str, sort_keys=True).encode()
    return hashlib.blake2b(payload, digest_size=10).hexdigest()


def ordered_id() -> str:
    """Unique, and sorts by the time at which it was made."""
    return f"{time.time_ns():016x}{secrets.token_hex(4)}"
