"""Keeps the archive's search index in step with the `documents` table."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from stancehouse.search.archive import Archive
from stancehouse.warehouse.store import Warehouse


def _documents(path: Path) -> Iterator[pl.DataFrame]:
    with pq.ParquetFile(path) as file:
        yield from (pl.DataFrame(rows) for rows in file.iter_batches(batch_size=500))


def indexed_archive(warehouse: Warehouse) -> Archive:
    """The archive, after indexing any commit that it has not seen. A lost index is rebuilt."""
    workspace = warehouse.workspace
    archive = Archive(workspace.archive_index, workspace.settings.search.keep_undated)
    while True:
        unseen = sorted(
            {path.name for path in warehouse.commits.iterdir()} - archive.indexed_commits()
        )
        try:
            for commit in unseen:
                if (path := warehouse.commits / commit / "documents.parquet").exists():
                    archive.add(commit, _documents(path))
        except FileNotFoundError:
            # Compaction retired the commit, so its rows are in one that came after the listing.
            continue
        return archive
