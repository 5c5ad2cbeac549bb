"""The suites that block a commit: structure, ranges, keys and rationale offsets."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from stancehouse.expectations.runner import Expectation, failures, run_suite
from stancehouse.names import PROBABILITIES
from stancehouse.warehouse.declaration import Table

_ALL_REQUIRED = "required_values"


def _present(names: Iterable[str]) -> list[Expectation]:
    return [("ExpectColumnValuesToNotBeNull", {"column": name}) for name in names]


def _all_required(table: Table) -> pl.Expr:
    """Null in a row that lacks a required value. NaN is no value."""
    values = [
        pl.col(column.name).fill_nan(None) if column.dtype == pl.Float64 else pl.col(column.name)
        for column in table.columns
        if not column.optional
    ]
    return pl.when(pl.all_horizontal(value.is_not_null() for value in values)).then(1)


def _declared(table: Table) -> list[Expectation]:
    suite: list[Expectation] = []
    for column in table.columns:
        name = {"column": column.name}
        if column.allowed:
            suite.append(
                ("ExpectColumnValuesToBeInSet", {**name, "value_set": list(column.allowed)})
            )
        if column.between:
            bounds = dict(zip(("min_value", "max_value"), column.between, strict=True))
            suite.append(("ExpectColumnValuesToBeBetween", {**name, **bounds}))
    return suite


def _quote_matches(document: pl.Expr) -> pl.Expr:
    start, end = pl.col("start"), pl.col("end")
    within = (start >= 0) & (start < end) & (end <= document.str.len_chars())
    return within & (document.str.slice(start, (end - start).clip(0)) == pl.col("text"))


def _invariants(table: Table) -> dict[str, pl.Expr]:
    """What spans columns, each as a column that must be true."""
    found = {}
    if "row_id" not in table.key:
        found["key_is_unique"] = pl.struct(table.key).is_unique()
    if all(name in table.schema for name in PROBABILITIES):
        found["probabilities_sum_to_one"] = (pl.sum_horizontal(PROBABILITIES) - 1).abs() < 1e-3
    if table.name == "rationales":
        found["offsets_give_the_text"] = _quote_matches(pl.col("document"))
    if table.name == "pairs":
        found["dropped_with_a_reason"] = pl.col("kept") == pl.col("drop_reason").is_null()
    if table.name == "verdicts":
        item = pl.element().struct
        quoted = (item.field("share") > 0) & (item.field("rationale").list.len() > 0)
        decided = pl.col("verdict").is_in(["supported", "refuted"]).fill_null(False)
        found["decided_with_a_quote"] = ~decided | pl.col("evidence").list.eval(quoted).list.any()
        unverified = pl.col("verdict").eq_missing("unverified")
        found["unverified_has_no_confidence"] = ~unverified | pl.col("confidence").is_null()
    return found


def _result(table: Table, rows: pl.DataFrame, run: int, failed: list[str]) -> dict[str, Any]:
    return {
        "suite": table.name,
        "outcome": "failed" if failed else "passed",
        "row_count": rows.height,
        "expectation_count": run,
        "detail": "; ".join(failed) or None,
    }


def validate_table(table: Table, rows: pl.DataFrame, documents: pl.DataFrame) -> dict[str, Any]:
    """A row for `validations`. `documents` has the `document_id` and text that rationales quote."""
    # pandas, which the suite reads, would blur the types, so they are compared here.
    if wrong := sorted({name for name, _ in rows.schema.items() ^ table.schema.items()}):
        return _result(table, rows, 1, [f"columns differ from the declaration: {', '.join(wrong)}"])
    if table.name == "rationales":
        texts = documents.select("document_id", document="text").unique("document_id")
        rows = rows.join(texts, on="document_id", how="left")
    invariants = {name: test.fill_null(False) for name, test in _invariants(table).items()}
    # Of text and nested values the suite asks only whether they are there, so they are not copied.
    light = [
        pl.when(pl.col(column.name).is_not_null()).then(1).alias(column.name)
        for column in table.columns
        if not (column.allowed or column.between)
    ]
    derived = invariants | {_ALL_REQUIRED: _all_required(table)}
    frame = rows.with_columns(*light, **derived).drop("document", strict=False)
    suite = _present([_ALL_REQUIRED]) + _declared(table)
    suite += [
        ("ExpectColumnValuesToBeInSet", {"column": n, "value_set": [True]}) for n in invariants
    ]
    failed = failures(run_suite(frame, suite))
    if failed:
        # An expectation costs milliseconds, so each column gets its own only to name a failure.
        required = [column.name for column in table.columns if not column.optional]
        failed = failures(run_suite(frame, _present(required) + suite[1:]))
    return _result(table, rows, len(suite), failed)
