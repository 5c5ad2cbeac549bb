"""The SQLite files beside the warehouse. Each can be deleted at no loss of history."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stancehouse.errors import DamagedDatabaseError, WarehouseError

_BUSY_SECONDS = 300
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


@contextmanager
def opened(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """A connection that commits when it is left. `schema` is run first."""
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as connection, connection:
            connection.executescript(schema)
            yield connection
    except sqlite3.DatabaseError as error:
        problem = f"Can't use {path}: {error}."
        if getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
            cure = "Delete it, and the next run makes it again."
            raise DamagedDatabaseError(f"{problem} {cure}") from None
        cure = "Check the disk's space and permissions, and run the command again."
        raise WarehouseError(f"{problem} {cure}") from None
