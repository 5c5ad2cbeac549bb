"""Runs Great Expectations on a Polars frame."""

import logging
import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl

Expectation = tuple[str, dict[str, Any]]
# The one context is not safe to share between threads.
_LOCK = threading.Lock()


@cache
def great_expectations() -> tuple[Any, Any]:
    """Imported on first use, since it takes seconds."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    logging.getLogger("great_expectations").setLevel(logging.ERROR)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("batches").add_dataframe_asset("batch")
    return gx, asset.add_batch_definition_whole_dataframe("whole")


def run_suite(frame: pl.DataFrame, expectations: Sequence[Expectation]) -> list[Any]:
    """Each expectation is the name of a class in `gx.expectations`, and its arguments."""
    with _LOCK:
        gx, definition = great_expectations()
        made = [getattr(gx.expectations, name)(**arguments) for name, arguments in expectations]
        batch = definition.get_batch({"dataframe": frame.to_pandas()})
        return list(batch.validate(gx.ExpectationSuite("suite", expectations=made)).results)


def failures(results: Sequence[Any]) -> list[str]:
    described = []
    for result in results:
        if not result.success:
            arguments = result.expectation_config.kwargs
            column = arguments.get("column") or arguments.get("column_list") or "the table"
            rows = result.result.get("unexpected_count")
            count = f" (rows that fail: {rows})" if rows else ""
            described.append(f"{result.expectation_config.type} on {column}{count}")
    return described


def warm_up() -> None:
    """Imports and runs Great Expectations now, and not when someone is waiting."""
    run_suite(pl.DataFrame({"warm": [1]}), [("ExpectColumnValuesToNotBeNull", {"column": "warm"})])
