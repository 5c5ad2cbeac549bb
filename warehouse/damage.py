"""Finds the commits and files that are missing, or are not what was written."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import duckdb

from stancehouse.errors import WarehouseError
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.manifests import MANIFEST, Manifest, checksum, table_files
from stancehouse.warehouse.views import glob_literal

CURE = (
    "Run `stancehouse restore FOLDER` to mend it from a backup, or `stancehouse verify"
    " --accept-loss` to go on without it."
)
_ALWAYS_READ_BYTES = 2**20


class Loss(NamedTuple):
    """A commit's folder, or one of its files, and what is wrong with it."""

    commit: str
    path: Path
    fault: Literal["missing", "damaged", "not in its manifest"]

    def __str__(self) -> str:
        return f"{self.path} is {self.fault}"

    def to_row(self) -> dict[str, str]:
        return {"path": str(self.path), "fault": self.fault}


class _Checksums:
    """Files' checksums. A large file's is kept, for as long as its size and times stay the same."""

    def __init__(self, path: Path, afresh: bool) -> None:
        self._path = path
        self._known: dict[str, str] = {}
        self._current: dict[str, str] = {}
        if not afresh:
            with suppress(OSError, ValueError, TypeError):
                self._known = dict(json.loads(path.read_bytes()))

    def of(self, file: Path) -> str:
        stat = file.stat()
        if stat.st_size <= _ALWAYS_READ_BYTES:
            return checksum(file)
        marks = (file.parent.name, file.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        key = " ".join(map(str, marks))
        self._current[key] = self._known.get(key) or checksum(file)
        return self._current[key]

    def save(self) -> None:
        # A workspace that is mounted read-only can still be checked.
        with suppress(OSError):
            if self._current != self._known:
                write_atomically(self._path, json.dumps(self._current).encode())


def _file_losses(folder: Path, checksums: _Checksums) -> Iterator[Loss]:
    commit = folder.name
    if not folder.is_dir():
        yield Loss(commit, folder, "missing")
        return
    manifest = Manifest.read(folder)
    if manifest is None:
        there = (folder / MANIFEST).exists()
        yield Loss(commit, folder / MANIFEST, "damaged" if there else "missing")
        return
    for name, written in manifest.files.items():
        try:
            if checksums.of(folder / name) != written:
                yield Loss(commit, folder / name, "damaged")
        except FileNotFoundError:
            yield Loss(commit, folder / name, "missing")
    for path in table_files(folder):
        if path.name not in manifest.files:
            yield Loss(commit, path, "not in its manifest")


def is_intact(folder: Path) -> bool:
    """Whether one commit's files are all there, and are what its manifest says."""
    return not any(_file_losses(folder, _Checksums(folder, afresh=True)))


def decodes(path: Path) -> bool:
    """Whether every value of a Parquet file can be read. One that has gone counts as sound."""
    sql = f"SELECT max(hash(whole)) FROM read_parquet({glob_literal(path)}) whole"
    try:
        with duckdb.connect() as connection:
            connection.execute(sql).fetchall()
    except (duckdb.Error, UnicodeDecodeError):
        return not path.exists()
    return True


def find_losses(ledger: Ledger, thorough: bool = False) -> list[Loss]:
    """Compares every commit with its manifest.

    With `thorough`, no remembered checksum is believed, and every value is decoded too: a file
    may have been damaged before format 2 gave it a checksum.
    """
    checksums = _Checksums(ledger.root / "checksums.json", afresh=thorough)
    folders = [ledger.folder / name for name in sorted(ledger.expected())]
    losses = [loss for folder in folders for loss in _file_losses(folder, checksums)]
    checksums.save()
    if thorough:
        named = {loss.path for loss in losses}
        files = [path for folder in folders for path in table_files(folder) if path not in named]
        losses += [Loss(path.parent.name, path, "damaged") for path in files if not decodes(path)]
    if not losses:
        return []
    # A compaction may have replaced a commit while it was being read.
    still_expected = ledger.expected()
    return [loss for loss in losses if loss.commit in still_expected]


def refusal(losses: Sequence[Loss]) -> WarehouseError:
    """The error that names the first of some losses, and the cure."""
    first, *others = losses
    more = f", and `stancehouse verify` names {len(others)} more" if others else ""
    return WarehouseError(f"{first}{more}. {CURE}")


def damaged(path: Path) -> WarehouseError:
    return refusal([Loss(path.parent.name, path, "damaged")])


def raise_if_damaged(commits: Path, tables: Iterable[str]) -> None:
    """Names the file behind a failed read, which DuckDB's message does not always do."""
    for table in tables:
        for path in sorted(commits.glob(f"*/{table}.parquet")):
            if not decodes(path):
                raise damaged(path)
