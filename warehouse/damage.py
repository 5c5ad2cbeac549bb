"""Finds the file behind a failed read, which DuckDB's message does not always name."""

from collections.abc import Iterable
from pathlib import Path

import duckdb

from stancehouse.errors import WarehouseError
from stancehouse.warehouse.views import glob_literal


def damaged(path: Path) -> WarehouseError:
    return WarehouseError(f"{path} is damaged. Restore it from a backup.")


def raise_if_damaged(commits: Path, tables: Iterable[str]) -> None:
    """Reads every value of these tables, so it is only for after a failure."""
    with duckdb.connect() as connection:
        for table in tables:
            for path in sorted(commits.glob(f"*/{table}.parquet")):
                try:
                    sql = f"SELECT max(hash(whole)) FROM read_parquet({glob_literal(path)}) whole"
                    connection.execute(sql).fetchall()
                except (duckdb.Error, UnicodeDecodeError):
                    if path.exists():
                        raise damaged(path) from None
