"""Rows about every claim, held in memory and kept current from the new commits alone."""

import threading
from collections.abc import Callable, Sequence

import polars as pl

from stancehouse.warehouse.store import Warehouse

_MOST_NEW_COMMITS = 200


class Mirror:
    def __init__(
        self,
        warehouse: Warehouse,
        tables: Sequence[str],
        load: Callable[..., pl.DataFrame],
        arrange: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame.rechunk,
    ) -> None:
        """`load(warehouse)` gives all the rows, and with `claim_id=` those of some claims.

        A claim's rows change only with its rows in `tables`. `arrange` is given all of them after
        each change, and may sort them or add columns.
        """
        self._warehouse, self._tables = warehouse, tables
        self._load, self._arrange = load, arrange
        self._lock = threading.Lock()
        self._commits: set[str] = set()
        self._rows = pl.DataFrame()

    def _touched(self, commits: set[str]) -> set[str] | None:
        """The claims that new commits name, or None if all must be loaded again."""
        new = commits - self._commits
        if not self._commits or self._commits - commits or len(new) > _MOST_NEW_COMMITS:
            return None
        folders = [self._warehouse.commits / commit for commit in new]
        paths = [folder / f"{table}.parquet" for folder in folders for table in self._tables]
        try:
            parts = [
                pl.read_parquet(path, columns=["claim_id"], glob=False)
                for path in paths
                if path.exists()
            ]
        except (OSError, pl.exceptions.PolarsError):
            return None
        return {claim_id for part in parts for claim_id in part["claim_id"]}

    def rows(self) -> pl.DataFrame:
        with self._lock:
            commits = set(self._warehouse.ledger.present())
            touched = self._touched(commits)
            if touched is None:
                self._rows = self._arrange(self._load(self._warehouse))
            elif touched:
                fresh = self._load(self._warehouse, claim_id=touched)
                kept = self._rows.select(fresh.columns).filter(~pl.col("claim_id").is_in(touched))
                self._rows = self._arrange(pl.concat([fresh, kept]))
            self._commits = commits
            return self._rows
