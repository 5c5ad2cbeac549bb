"""Data Docs: the pages that Great Expectations lays out for a suite and for a result.

Each is built when it is asked for, as blocks for a template to show, and none is kept on disk.
"""

from collections.abc import Mapping
from typing import Any

from stancehouse.errors import InputError
from stancehouse.expectations.project import VALIDATED_TABLES, SuiteFile, UnreadableSuiteError
from stancehouse.expectations.results import kept_result, run_meta
from stancehouse.expectations.structure import validate_structure, with_invariants
from stancehouse.warehouse.ledger import COMMIT_ID_LENGTH
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES

Section = dict[str, Any]
# More rows than this are not read again for a page.
_LARGEST_REPLAY = 20_000


def suite_sections(file: SuiteFile) -> list[Section]:
    """The page of a suite, with our expectations as they are run, whatever its file says."""
    try:
        suite = file.suite(with_ours=True)
    except UnreadableSuiteError as error:
        raise InputError(f"The suite in {file.short_path} can't be read: {error}") from None
    if suite is None:
        return []
    from great_expectations.render.renderer import ExpectationSuitePageRenderer

    return list(ExpectationSuitePageRenderer().render(suite).to_json_dict()["sections"])


def _can_replay(validation: Mapping[str, Any]) -> bool:
    is_ours = validation["suite"] in VALIDATED_TABLES and validation["subject"] is None
    # An earlier release, which named no failures, had other suites.
    passed_here = validation["failed_expectations"] == [] and not validation["result_file"]
    return is_ours and passed_here and validation["row_count"] <= _LARGEST_REPLAY


def has_result(warehouse: Warehouse, validation: Mapping[str, Any]) -> bool:
    """Whether a row of `validations` has a page."""
    if validation["result_file"]:
        return bool((warehouse.workspace.validation_results / validation["result_file"]).exists())
    return _can_replay(validation)


def _replayed(warehouse: Warehouse, validation: Mapping[str, Any]) -> Any:
    """Our suite's result on the rows of a sound batch, which the gate had no time to spell out."""
    table, commit = TABLES[validation["suite"]], validation["row_id"][:COMMIT_ID_LENGTH]
    sql = f"SELECT DISTINCT ON (row_id) * FROM {warehouse.stored_rows(table.name)}"
    rows = table.frame(warehouse.query(f"{sql} WHERE starts_with(row_id, ?)", [commit]))
    if rows.is_empty():
        return None
    result = validate_structure(table, with_invariants(warehouse, {table.name: rows}, table))
    result.meta = run_meta(table.name, "stancehouse", validation["recorded_at"].isoformat())
    return result


def result_sections(warehouse: Warehouse, validation: Mapping[str, Any]) -> list[Section]:
    """The page of a row of `validations`. It is empty if the result is no longer kept."""
    if not has_result(warehouse, validation):
        return []
    if validation["result_file"]:
        result = kept_result(warehouse.workspace, validation["result_file"])
    else:
        result = _replayed(warehouse, validation)
    if result is None:
        return []
    from great_expectations.render.renderer import ValidationResultsPageRenderer

    return list(ValidationResultsPageRenderer().render(result).to_json_dict()["sections"])
