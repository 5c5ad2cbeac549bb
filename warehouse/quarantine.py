"""Batches that failed validation, each in a folder that no view reads."""

import hashlib
from pathlib import Path

import polars as pl

from stancehouse.errors import InputError
from stancehouse.ids import ordered_id
from stancehouse.warehouse import commits
from stancehouse.warehouse.declaration import Table
from stancehouse.warehouse.manifests import table_files
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES

_DIGEST_BYTES = 8


def batches(warehouse: Warehouse) -> list[Path]:
    """The folders of the quarantined batches, the oldest first."""
    return sorted(path for path in (warehouse.root / "quarantine").glob("*") if path.is_dir())


def write_reason(folder: Path, reason: str) -> None:
    (folder / "reason.txt").write_text(reason, encoding="utf-8")


def release(warehouse: Warehouse, folder: Path) -> None:
    commits.retire(folder, warehouse.staging)


def _digest(folder: Path) -> str:
    digest = hashlib.blake2b(digest_size=_DIGEST_BYTES)
    for path in sorted(table_files(folder)):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def set_aside(warehouse: Warehouse, batch: Batch, reason: str) -> Path:
    """Keeps a batch as it is, and returns its folder. One that comes again is kept once."""
    parent = warehouse.root / "quarantine"
    with commits.drafted(warehouse.staging) as draft:
        parent.mkdir(exist_ok=True)
        commits.write_tables(batch, draft)
        write_reason(draft, reason)
        digest = _digest(draft)
        repeats, folder = list(parent.glob(f"*-{digest}")), parent / f"{ordered_id()}-{digest}"
        commits.land(draft, folder)
    for repeat in repeats:
        release(warehouse, repeat)
    return folder


def _read(path: Path) -> pl.DataFrame:
    """A table's rows, with the optional columns that it has gained since they were set aside."""
    try:
        table, rows = TABLES[path.stem], pl.read_parquet(path, glob=False)
    except (KeyError, OSError, pl.exceptions.PolarsError):
        raise InputError(f"{path} can't be read as the rows of a table.") from None
    gained = [one for one in table.columns if one.optional and one.name not in rows.columns]
    rows = rows.with_columns(pl.lit(None, one.dtype).alias(one.name) for one in gained)
    return table.frame(rows) if dict(rows.schema) == dict(table.schema) else rows


def _is_updated(table: Table, rows: pl.DataFrame) -> bool:
    """Whether these are rows that a later one with their key takes the place of."""
    return table.kind == "event" and "row_id" not in table.key and rows.schema == table.schema


def still_current(warehouse: Warehouse, folder: Path) -> dict[str, pl.DataFrame]:
    """A quarantined batch, without the events that later commits have overtaken.

    A claim's events belong together, so if one of them is overtaken, all are left out.
    """
    batch = {path.stem: _read(path) for path in table_files(folder)}
    events = [name for name, rows in batch.items() if _is_updated(TABLES[name], rows)]
    overtaken_claims: set[str] = set()
    for name in events:
        key = list(TABLES[name].key)
        sql = f"SELECT DISTINCT {', '.join(key)} FROM {name} WHERE row_id > ?"
        later = warehouse.query(sql, [folder.name])
        if "claim_id" in batch[name].columns:
            overtaken_claims.update(batch[name].join(later, on=key, how="semi")["claim_id"])
        batch[name] = batch[name].join(later, on=key, how="anti", maintain_order="left")
    for name in events:
        if "claim_id" in batch[name].columns:
            batch[name] = batch[name].filter(~pl.col("claim_id").is_in(list(overtaken_claims)))
    return batch
