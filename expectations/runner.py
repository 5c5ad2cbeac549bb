"""Runs Great Expectations on a Polars frame."""

import logging
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import polars as pl

# An expectation as a suite's file has it: `type`, `kwargs`, and perhaps `severity` and the like.
Expectation = dict[str, Any]
# The one context is not safe to share between threads.
_LOCK = threading.Lock()


class Failure(NamedTuple):
    """An expectation that was not met. It holds no value from the rows."""

    expectation: str
    columns: str | None = None
    severity: str = "critical"
    failing_rows: int | None = None
    could_run: bool = True

    def __str__(self) -> str:
        named = f"{self.expectation} on {self.columns or 'the table'}"
        if not self.could_run:
            return f"{named} can't be run"
        return f"{named} (rows that fail: {self.failing_rows})" if self.failing_rows else named


def expect(kind: str, **arguments: Any) -> Expectation:
    return {"type": kind, "kwargs": arguments}


@cache
def great_expectations() -> tuple[Any, Any]:
    """The library, and the definition of a batch. Imported on first use, since it takes seconds."""
    import great_expectations as gx
    from great_expectations.data_context.types import base

    logging.getLogger("great_expectations").setLevel(logging.ERROR)
    config = base.DataContextConfig(
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
        store_backend_defaults=base.InMemoryStoreBackendDefaults(),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("batches").add_dataframe_asset("batch")
    return gx, asset.add_batch_definition_whole_dataframe("whole")


def make_suite(name: str, expectations: Iterable[Expectation], **details: Any) -> Any:
    """An `ExpectationSuite`. An expectation that makes no sense raises an error.

    Given such an expectation as it is, the library would leave it out and go on.
    """
    with _LOCK:
        gx, _ = great_expectations()
    configure = gx.expectations.expectation_configuration.ExpectationConfiguration
    made = [configure(**one | {"id": None}).to_domain_obj() for one in expectations]
    return gx.ExpectationSuite(name, expectations=made, **details)


def validate(frame: pl.DataFrame, suite: Any) -> Any:
    """The `ExpectationSuiteValidationResult` of a suite on these rows."""
    with _LOCK:
        _, definition = great_expectations()
        batch = definition.get_batch({"dataframe": frame.to_pandas()})
        return batch.validate(suite, expectation_parameters=suite.suite_parameters)


def run_suite(frame: pl.DataFrame, expectations: Sequence[Expectation]) -> list[Any]:
    """The result of each expectation."""
    return list(validate(frame, make_suite("suite", expectations)).results)


def _failure(result: Any) -> Failure:
    config = result.expectation_config
    named = [config.kwargs.get(name) for name in ("column", "column_A", "column_B")]
    columns = config.kwargs.get("column_list") or filter(None, named)
    # An expectation of a column's distinct values counts those, and not its rows.
    counts_rows = "element_count" in result.result
    return Failure(
        expectation=config.type,
        columns=", ".join(map(str, columns)) or None,
        severity=config.severity.value,
        failing_rows=result.result.get("unexpected_count") if counts_rows else None,
        # After an error in a metric, `exception_info` has an entry for each metric instead.
        could_run=not result.exception_info.get("raised_exception", True),
    )


def failures(results: Iterable[Any]) -> list[Failure]:
    return [_failure(result) for result in results if not result.success]


def named_failures(failed: Sequence[Failure]) -> dict[str, Any]:
    """The columns of `validations` that say what failed."""
    return {
        "detail": "; ".join(map(str, failed)) or None,
        "failed_expectations": [failure._asdict() for failure in failed],
    }


def warm_up() -> None:
    """Imports and runs Great Expectations now, and not when someone is waiting."""
    expectation = expect("expect_column_distinct_values_to_be_in_set", column="a", value_set=[1])
    run_suite(pl.DataFrame({"a": [1]}), [expectation])
