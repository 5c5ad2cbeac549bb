"""Keeps the latest validation results in the project, laid out as Great Expectations does."""

import json
import shutil
from typing import Any

from stancehouse.clock import now
from stancehouse.expectations.runner import great_expectations
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace

# For each suite, so many that passed and so many that did not.
KEPT_RESULTS = 50
_SAMPLED_VALUES = 20
_SAMPLED_CHARACTERS = 300
_TIME_FORMAT = "%Y%m%dT%H%M%S.%fZ"


def _sampled(found: Any) -> Any:
    """What an expectation found, cut short. It may be every value of a column of whole pages."""
    if isinstance(found, dict):
        return {name: _sampled(value) for name, value in found.items()}
    if isinstance(found, list):
        return [_sampled(value) for value in found[:_SAMPLED_VALUES]]
    if isinstance(found, str) and len(found) > _SAMPLED_CHARACTERS:
        return f"{found[:_SAMPLED_CHARACTERS]}…"
    return found


def run_meta(table: str, run_name: str, run_time: str) -> dict[str, Any]:
    """The `meta` of a result, by which Data Docs name and date it."""
    gx, _ = great_expectations()
    return {
        "great_expectations_version": gx.__version__,
        "run_id": {"run_name": run_name, "run_time": run_time},
        "batch_spec": {"data_asset_name": table},
    }


def keep_result(workspace: Workspace, table: str, result: Any) -> str | None:
    """Saves a result, and drops its suite's oldest. Returns its path among the results."""
    run_name = "stancehouse-passed" if result.success else "stancehouse-failed"
    run_time = f"{now():{_TIME_FORMAT}}"
    saved = result.to_json_dict() | {"meta": run_meta(table, run_name, run_time)}
    for one in saved["results"]:
        one["result"] = _sampled(one["result"])
        one["exception_info"] = _sampled(one["exception_info"])
    runs = workspace.validation_results.joinpath(*result.suite_name.split("."), run_name)
    path = runs / run_time / "batch.json"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(saved).encode())
        for old in sorted(runs.iterdir())[:-KEPT_RESULTS]:
            shutil.rmtree(old, ignore_errors=True)
    except OSError:
        # The row in `validations` still names what failed.
        return None
    return path.relative_to(workspace.validation_results).as_posix()


def kept_result(workspace: Workspace, path: str) -> Any:
    """A saved `ExpectationSuiteValidationResult`, or None if it is no longer kept."""
    great_expectations()
    from great_expectations.core.expectation_validation_result import (
        ExpectationSuiteValidationResultSchema,
    )

    try:
        saved = json.loads((workspace.validation_results / path).read_bytes())
    except (OSError, ValueError):
        return None
    return ExpectationSuiteValidationResultSchema().load(saved)
