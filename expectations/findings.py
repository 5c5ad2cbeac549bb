"""Runs our suites and the user's on a batch, and says what each found."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from stancehouse.expectations.project import SuiteFile, UnreadableSuiteError, suites_of
from stancehouse.expectations.results import keep_result
from stancehouse.expectations.runner import Failure, failures, named_failures, validate
from stancehouse.expectations.structure import (
    declared_expectations,
    is_sound,
    validate_structure,
    with_invariants,
    wrong_columns,
)
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES


@dataclass
class Finding:
    """What one suite found in one table of a batch.

    `file` is set for the user's expectations, and `unreadable` says why they could not be read.
    """

    suite: str
    row_count: int
    expectation_count: int
    failed: list[Failure] = field(default_factory=list)
    file: SuiteFile | None = None
    unreadable: str | None = None
    result_file: str | None = None

    @property
    def outcome(self) -> str:
        severities = {failure.severity for failure in self.failed}
        if self.unreadable or "critical" in severities:
            return "failed"
        return "warning" if "warning" in severities else "passed"

    @property
    def is_broken(self) -> bool:
        """Whether the fault lies in the user's suite, and not in the rows."""
        stuck = any(one.severity == "critical" and not one.could_run for one in self.failed)
        return self.file is not None and (stuck or self.unreadable is not None)

    def row(self) -> dict[str, Any]:
        """Its row of `validations`."""
        row = named_failures(self.failed) | {
            "suite": self.suite,
            "subject": self.file.short_path if self.file else None,
            "outcome": self.outcome,
            "row_count": self.row_count,
            "expectation_count": self.expectation_count,
            "result_file": self.result_file,
        }
        if self.unreadable:
            row["detail"] = f"the suite can't be read: {self.unreadable}"
        return row

    def __str__(self) -> str:
        return f"{self.file.path if self.file else self.suite}: {self.row()['detail']}"


def _ours(warehouse: Warehouse, name: str, rows: pl.DataFrame, sound: bool) -> Finding:
    """In a batch that is not `sound`, each expectation runs by itself, to name those that fail."""
    finding = Finding(name, rows.height, len(declared_expectations(TABLES[name])))
    if not sound:
        result = validate_structure(TABLES[name], rows)
        finding.failed = failures(result.results)
        finding.result_file = keep_result(warehouse.workspace, name, result)
    return finding


def _users(file: SuiteFile, table: str, rows: pl.DataFrame) -> Finding | None:
    try:
        suite = file.suite()
    except UnreadableSuiteError as error:
        return Finding(file.name, rows.height, 0, file=file, unreadable=str(error))
    if suite is None:
        return None
    finding = Finding(file.name, rows.height, len(suite.expectations), file=file)
    try:
        result = validate(rows, suite)
    # The library catches what goes wrong in the rows, but not a fault such as a missing parameter.
    except Exception as error:
        finding.unreadable = " ".join(str(error).split()) or type(error).__name__
        return finding
    finding.failed = failures(result.results)
    finding.result_file = keep_result(file.workspace, table, result)
    return finding


def examine(warehouse: Warehouse, batch: Batch) -> list[Finding]:
    """Validates every table of a batch that has rows."""
    misshapen = []
    for name, rows in batch.items():
        if failure := wrong_columns(TABLES[name], rows):
            misshapen.append(Finding(name, rows.height, 1, [failure]))
    if misshapen or not batch:
        return misshapen
    prepared = {name: with_invariants(warehouse, batch, TABLES[name]) for name in batch}
    sound = is_sound(prepared)
    findings: list[Finding | None] = []
    for name, rows in prepared.items():
        findings.append(_ours(warehouse, name, rows, sound))
        findings += [_users(file, name, rows) for file in suites_of(warehouse.workspace, name)]
    return [finding for finding in findings if finding]
