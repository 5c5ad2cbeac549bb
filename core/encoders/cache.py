"""Encoder outputs on disk, by content, model revision and precision."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import platformdirs

from stancehouse.databases import opened

_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB);
"""
Compute = Callable[[list[tuple[str, ...]]], Iterator[tuple[list[int], np.ndarray]]]


def cache_folder() -> Path:
    return Path(os.environ.get("STANCEHOUSE_CACHE") or platformdirs.user_cache_path("stancehouse"))


class VectorCache:
    """Holds hashes and numbers, never text. The oldest entries go when it is full."""

    def __init__(self, namespace: str, limit_mb: int) -> None:
        self._namespace = namespace
        self._limit_bytes = limit_mb * 2**20

    def _key(self, texts: tuple[str, ...]) -> bytes:
        return hashlib.blake2b(
            "\n".join((self._namespace, *texts)).encode(), digest_size=16
        ).digest()

    def _trim(self, connection: sqlite3.Connection) -> None:
        (used,) = connection.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()
        if used > self._limit_bytes:
            connection.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid))"
                " * ? FROM vectors)",
                [1 - 0.8 * self._limit_bytes / used],
            )

    def vectors(self, inputs: Sequence[tuple[str, ...]], compute: Compute) -> np.ndarray:
        """A row per input. Each batch that `compute` yields is saved, so a long pass resumes."""
        found: dict[tuple[str, ...], bytes] = {}
        missing = []
        cache_folder().mkdir(parents=True, exist_ok=True)
        with opened(cache_folder() / "encoders.sqlite", _SCHEMA) as connection:
            for texts in dict.fromkeys(inputs):
                query = "SELECT vector FROM vectors WHERE key = ?"
                if row := connection.execute(query, [self._key(texts)]).fetchone():
                    found[texts] = row[0]
                else:
                    missing.append(texts)
            for positions, batch in compute(missing) if missing else ():
                # Fresh results are rounded as stored ones are, so a cache hit changes nothing.
                fresh = {
                    missing[at]: vector.astype(np.float16).tobytes()
                    for at, vector in zip(positions, batch, strict=True)
                }
                found |= fresh
                with connection:
                    connection.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                        [(self._key(texts), vector) for texts, vector in fresh.items()],
                    )
                    self._trim(connection)
        packed = np.frombuffer(b"".join(found[texts] for texts in inputs), dtype=np.float16)
        return packed.reshape(len(inputs), -1).astype(np.float32)
