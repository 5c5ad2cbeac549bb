"""Validates and commits a batch."""

from dataclasses import asdict
from typing import Any

import polars as pl
from prefect.runtime import flow_run

from stancehouse.expectations.distribution import check_drift
from stancehouse.expectations.gate import commit_validated
from stancehouse.files.rows import Rejection, reported_lines
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.reporting import markdown_table, publish, say, warn
from stancehouse.warehouse.compaction import compact
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables.checking import VALIDATIONS
from stancehouse.warehouse.tables.intake import REJECTIONS

_FOUND_IN_A_RUN = """
    SELECT suite, subject, outcome, count(*) AS batches, sum(row_count)::BIGINT AS "rows",
           arg_max(observed, row_id) AS divergence, arg_max(detail, row_id) AS detail,
           suite NOT IN ('stance_drift', 'corpus') AS is_of_a_table
    FROM validations GROUP BY 1, 2, 3 ORDER BY outcome = 'passed', suite, subject
"""


@stage("validate and commit")
def store(warehouse: Warehouse, batch: Batch) -> dict[str, pl.DataFrame]:
    """Validates a batch, commits it, and returns the rows that were new."""
    return commit_validated(warehouse, batch, flow_run.id)


def reported(rejections: list[Rejection]) -> pl.DataFrame:
    """Tells the user of rows that can't be used, and returns them for the `rejections` table."""
    for line in reported_lines(rejections):
        warn(line)
    return REJECTIONS.frame([asdict(rejection) for rejection in rejections])


@stage("watch for drift")
def watch_drift(warehouse: Warehouse, stances: pl.DataFrame) -> list[dict[str, Any]]:
    """Checks each language's recent stances for drift, and returns the rows that warn of it."""
    subjects = stances.select("model_version", "language").unique().sort("language").rows()
    settings = warehouse.workspace.settings.drift
    results = [check_drift(warehouse, model, language, settings) for model, language in subjects]
    warehouse.commit({"validations": VALIDATIONS.frame(results)}, flow_run.id)
    return [result for result in results if result["outcome"] == "warning"]


@stage("compact")
def merge_commits(warehouse: Warehouse) -> int:
    """Compacts the warehouse, and returns how many commits were merged."""
    merged = compact(warehouse)
    say(f"Commits merged: {merged:,}.")
    return merged


def publish_validations(warehouse: Warehouse) -> None:
    """Publishes what Great Expectations found in this flow run, and repeats the user's warnings."""
    found = warehouse.query(_FOUND_IN_A_RUN, flow_run_id=[flow_run.id])
    if found.is_empty():
        return
    workspace = warehouse.workspace
    # Drift and a corpus's labels have been warned of where they were found.
    warned = found.filter(pl.col("outcome") == "warning", pl.col("is_of_a_table"))
    for file, detail in warned.select("subject", "detail").rows():
        warn(f"Stored with a warning from {file}: {detail}.")
    shown = found.drop("is_of_a_table")
    link = f"[Data Docs of this run]({workspace.dashboard_address()}/data-docs/runs/{flow_run.id})"
    table = markdown_table(shown.columns, shown.rows())
    publish("validations", {"Great Expectations": f"{link}\n\n{table}"})
