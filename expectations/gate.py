"""Commits a batch only if it passes its suites."""

from typing import Any

import polars as pl
from filelock import FileLock

from stancehouse.errors import QuarantineError
from stancehouse.expectations.structure import validate_table
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.tables.checking import VALIDATIONS


def _new_rows(warehouse: Warehouse, name: str, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.schema != TABLES[name].schema:
        return rows
    rows = rows.unique(maintain_order=True)
    return warehouse.unseen(name, rows) if TABLES[name].kind == "fact" else rows


def _quoted_documents(warehouse: Warehouse, batch: Batch) -> pl.DataFrame:
    """Text is slow to look up, so what the batch brings is not read again."""
    if "rationales" not in batch or "document_id" not in batch["rationales"].columns:
        return pl.DataFrame()
    at_hand = [batch["documents"].select("document_id", "text")] if "documents" in batch else []
    wanted = set(batch["rationales"]["document_id"]).difference(
        *(one["document_id"] for one in at_hand)
    )
    stored = warehouse.query("SELECT document_id, text FROM documents", document_id=wanted)
    return pl.concat([stored, *at_hand])


def commit_validated(
    warehouse: Warehouse, batch: Batch, flow_run_id: str | None = None
) -> dict[str, pl.DataFrame]:
    """Commits the new rows with their `validations`, and returns all that it committed.

    If any suite fails, the whole batch is quarantined and only the results are committed.
    """
    # Two runs that bring the same rows would otherwise both find them new.
    with FileLock(warehouse.root / "gate.lock"):
        return _commit(warehouse, batch, flow_run_id)


def _commit(warehouse: Warehouse, batch: Batch, flow_run_id: str | None) -> dict[str, pl.DataFrame]:
    fresh = {name: _new_rows(warehouse, name, rows) for name, rows in batch.items()}
    fresh = {name: rows for name, rows in fresh.items() if not rows.is_empty()}
    documents = _quoted_documents(warehouse, batch)
    results: list[dict[str, Any]] = [
        validate_table(TABLES[name], rows, documents) for name, rows in fresh.items()
    ]
    validations = {"validations": VALIDATIONS.frame(results)}
    if failed := [f"{r['suite']}: {r['detail']}" for r in results if r["outcome"] == "failed"]:
        folder = warehouse.quarantine(fresh, "\n".join(failed))
        warehouse.commit(validations, flow_run_id)
        raise QuarantineError(
            f"A batch failed validation and is set aside in {folder}. {failed[0]}"
        )
    warehouse.commit(fresh | validations, flow_run_id)
    return fresh | validations
