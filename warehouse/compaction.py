"""Merges many commits into one, while readers and writers carry on."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from stancehouse.errors import WarehouseError
from stancehouse.warehouse import commits
from stancehouse.warehouse.damage import raise_if_damaged
from stancehouse.warehouse.manifests import table_files
from stancehouse.warehouse.store import Warehouse, new_database
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import glob_literal, literal

# Given a table's name and the SQL of its rows, the SQL of the rows to keep.
Rewrite = Callable[[str, str], str]
# A reader that listed the commits before the merged one appeared must still find the old ones.
GRACE_SECONDS = 5.0
# With more small commits than this, a run compacts for itself.
CLUTTER = 100
_LARGE_BYTES = 128 * 2**20
_ROW_GROUP = 8_192
# To find one document's text, its whole row group is read.
_DOCUMENTS_ROW_GROUP = 2_048


def data_commits(warehouse: Warehouse) -> list[Path]:
    return [warehouse.commits / name for name in warehouse.ledger.present()]


def copy_rows(table: str, files: Sequence[Path], target: Path, rewrite: Rewrite) -> None:
    """Writes every row of the files once, sorted by key, so that a search by id reads little."""
    listed = ", ".join(map(glob_literal, files))
    rows = f"read_parquet([{listed}], union_by_name = true, hive_partitioning = false)"
    order = ", ".join(f'"{name}"' for name in TABLES[table].order) if table in TABLES else "row_id"
    group = _DOCUMENTS_ROW_GROUP if table == "documents" else _ROW_GROUP
    with new_database() as connection:
        try:
            connection.execute(
                f"SET memory_limit = '2GB'; SET temp_directory = {literal(f'{target}.spill')};"
                f" COPY (SELECT DISTINCT ON (row_id) * FROM {rewrite(table, rows)}"
                f" ORDER BY {order}) TO {literal(str(target))}"
                f" (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group})"
            )
        except duckdb.Error as error:
            raise_if_damaged(files[0].parent.parent, [table])
            cause = str(error).splitlines()[0]
            raise WarehouseError(
                f"Can't compact {table}: {cause}. Nothing was changed: check the disk's space."
            ) from None


def unchanged(_: str, rows: str) -> str:
    return rows


def merge(
    warehouse: Warehouse, replaced: Collection[str], files: Iterable[Path], rewrite: Rewrite
) -> None:
    """Replaces commits with one that has the rows of these files.

    The merged commit lands first. Views show each row once, so until the old commits are retired,
    or if a kill leaves them, nothing is counted twice.
    """
    by_table = defaultdict(list)
    for path in files:
        by_table[path.stem].append(path)
    with warehouse.ledger.merged_commit(replaced) as draft:
        for table, paths in by_table.items():
            copy_rows(table, paths, draft / f"{table}.parquet", rewrite)
    time.sleep(GRACE_SECONDS)
    warehouse.ledger.retire_replaced()


def sound_commits(warehouse: Warehouse) -> list[Path]:
    """The commits to merge from, once they are checked and the replaced ones are retired.

    A merge must neither give damage a new checksum, nor bring back the rows of a replaced commit.
    """
    warehouse.require_whole()
    warehouse.ledger.retire_replaced()
    return data_commits(warehouse)


def merge_whole(warehouse: Warehouse, folders: Sequence[Path], rewrite: Rewrite) -> None:
    """Replaces the commits in these folders with one, made from all their files."""
    files = [path for folder in folders for path in table_files(folder)]
    merge(warehouse, [folder.name for folder in folders], files, rewrite)


def compaction_lock(warehouse: Warehouse) -> FileLock:
    """The lock that keeps anyone else from retiring a commit."""
    return FileLock(warehouse.root / "compaction.lock")


def _small(folders: Iterable[Path]) -> list[Path]:
    return [
        commit
        for commit in folders
        if sum(path.stat().st_size for path in commit.iterdir()) < _LARGE_BYTES
    ]


def is_cluttered(warehouse: Warehouse) -> bool:
    """Whether a run should compact for itself: a long one, or one with no `serve` beside it."""
    if len(data_commits(warehouse)) <= CLUTTER:
        return False
    try:
        with compaction_lock(warehouse).acquire(blocking=False):
            return len(_small(data_commits(warehouse))) > CLUTTER
    except Timeout:
        return False


def compact(warehouse: Warehouse) -> int:
    """Merges the small commits and returns their number. Leaving large ones keeps it quick."""
    with compaction_lock(warehouse):
        commits.clear_abandoned(warehouse.workspace.root, warehouse.staging)
        small = _small(sound_commits(warehouse))
        if len(small) < 2:
            return 0
        merge_whole(warehouse, small, unchanged)
        return len(small)
