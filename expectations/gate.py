"""Commits a batch only if it passes its suites."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl
from filelock import FileLock

from stancehouse.errors import InputError, QuarantineError
from stancehouse.expectations.findings import Finding, examine
from stancehouse.expectations.project import VALIDATED_TABLES, has_own_expectations, keep_current
from stancehouse.warehouse import quarantine
from stancehouse.warehouse.indexing import checking_turn
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.tables.checking import VALIDATIONS
from stancehouse.warehouse.weighing import weighing_turn


class BrokenSuiteError(QuarantineError, InputError):
    """A user's suite can't be run. That is no claim's fault, so a check stops and marks none."""


class Readmission(NamedTuple):
    """How many rows of a quarantined batch were new, or else the `problem` that keeps it out."""

    folder: Path
    row_count: int = 0
    problem: str | None = None


def _new_rows(warehouse: Warehouse, name: str, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.schema != TABLES[name].schema:
        return rows
    rows = rows.unique(maintain_order=True)
    return warehouse.unseen(name, rows) if TABLES[name].kind == "fact" else rows


def _gate_lock(warehouse: Warehouse) -> FileLock:
    """The lock on validating and committing.

    Without it, two runs that bring the same rows would both find them new.
    """
    return FileLock(warehouse.root / "gate.lock")


class _Examined(NamedTuple):
    """The new rows of a batch, and what the suites found in them."""

    fresh: dict[str, pl.DataFrame]
    findings: list[Finding]

    @classmethod
    def of(cls, warehouse: Warehouse, batch: Batch) -> "_Examined":
        new = {name: _new_rows(warehouse, name, rows) for name, rows in batch.items()}
        fresh = {name: rows for name, rows in new.items() if not rows.is_empty()}
        if fresh:
            keep_current(warehouse.workspace, fresh.keys() & VALIDATED_TABLES)
        return cls(fresh, examine(warehouse, fresh))

    @property
    def failed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome == "failed"]

    @property
    def reason(self) -> str:
        return "\n".join(map(str, self.failed))

    def commit(self, warehouse: Warehouse, flow_run_id: str | None) -> dict[str, pl.DataFrame]:
        """Commits the findings, and the rows too unless a suite has failed."""
        validations = {"validations": VALIDATIONS.frame([one.row() for one in self.findings])}
        committed = validations if self.failed else self.fresh | validations
        warehouse.commit(committed, flow_run_id)
        return committed


def _refusal(folder: Path, failed: Sequence[Finding]) -> QuarantineError:
    if broken := [finding for finding in failed if finding.is_broken]:
        return BrokenSuiteError(
            f"A suite is broken. {str(broken[0]).rstrip('.')}. The batch is kept in {folder}. Mend"
            " or delete that suite, and run `stancehouse readmit`."
        )
    return QuarantineError(f"A batch failed validation and is set aside in {folder}. {failed[0]}")


def commit_validated(
    warehouse: Warehouse, batch: Batch, flow_run_id: str | None = None
) -> dict[str, pl.DataFrame]:
    """Commits the new rows with their `validations`, and returns all that it committed.

    If any suite fails, the whole batch is quarantined and only the results are committed.
    """
    with _gate_lock(warehouse):
        examined = _Examined.of(warehouse, batch)
        if not examined.failed:
            return examined.commit(warehouse, flow_run_id)
        folder = quarantine.set_aside(warehouse, examined.fresh, examined.reason)
        examined.commit(warehouse, flow_run_id)
        raise _refusal(folder, examined.failed)


def commit_checked(warehouse: Warehouse, batch: Batch) -> None:
    """Commits rows that their sender has checked, unless the user's expectations refuse them."""
    if any(has_own_expectations(warehouse.workspace, name) for name in batch):
        commit_validated(warehouse, batch)
    else:
        warehouse.commit(batch)


def _readmit(warehouse: Warehouse, folder: Path) -> Readmission:
    try:
        batch = quarantine.still_current(warehouse, folder)
    except InputError as error:
        return Readmission(folder, problem=str(error))
    examined = _Examined.of(warehouse, batch)
    examined.commit(warehouse, None)
    if examined.failed:
        quarantine.write_reason(folder, examined.reason)
        return Readmission(folder, problem=str(examined.failed[0]))
    quarantine.release(warehouse, folder)
    return Readmission(folder, sum(rows.height for rows in examined.fresh.values()))


def readmit(warehouse: Warehouse) -> Iterator[Readmission]:
    """Validates each quarantined batch again, and commits those that now pass.

    The newest goes first, so that of two attempts at one claim the later counts.
    """
    for folder in reversed(quarantine.batches(warehouse)):
        # A purge takes these turns too, and may have removed the batch meanwhile.
        with checking_turn(warehouse), weighing_turn(warehouse), _gate_lock(warehouse):
            readmission = _readmit(warehouse, folder) if folder.exists() else None
        if readmission:
            yield readmission
