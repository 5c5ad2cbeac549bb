"""Working state that several processes share: budgets, stored replies, engine health."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stancehouse.databases import opened

_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT, expires REAL);
    CREATE INDEX IF NOT EXISTS by_expiry ON state (expires);
"""


class State:
    """JSON values that expire. Deleting the file loses no history.

    A key starts with its kind, as in "robots https://a.example", and `forget` takes such a start.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with opened(self._path, _SCHEMA) as connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("DELETE FROM state WHERE expires < ?", [time.time()])
            yield connection

    @staticmethod
    def _value(connection: sqlite3.Connection, key: str) -> Any:
        row = connection.execute("SELECT value FROM state WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def get(self, key: str) -> Any:
        with self._transaction() as connection:
            return self._value(connection, key)

    def update(self, key: str, change: Callable[[Any], Any], seconds: float) -> Any:
        """Stores and returns `change(old value or None)`, atomically, for so many seconds."""
        with self._transaction() as connection:
            value = change(self._value(connection, key))
            connection.execute(
                "REPLACE INTO state VALUES (?, ?, ?)",
                [key, json.dumps(value, default=str), time.time() + seconds],
            )
            return value

    def put(self, key: str, value: Any, seconds: float) -> None:
        self.update(key, lambda _: value, seconds)

    def forget(self, prefix: str) -> None:
        with self._transaction() as connection:
            connection.execute("DELETE FROM state WHERE instr(key, ?) = 1", [prefix])
