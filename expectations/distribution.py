"""The suites that warn: does the mix of stances look as it should?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from stancehouse.expectations.runner import expect, failures, named_failures, run_suite
from stancehouse.names import STANCES
from stancehouse.settings import DriftSettings
from stancehouse.warehouse.store import Warehouse

REFERENCE_ROWS = 500
# Below this, healthy batches fail by chance: 14% of the time at 20 rows.
FEWEST_ROWS = 100
_FOLD_THRESHOLD = 0.1
_SMOOTHING = 0.005
_ONLY_WARNS = {"severity": "warning"}


def shares(weights: Mapping[str, float]) -> dict[str, float]:
    """Smoothed, since a stance of zero weight that does occur has no finite divergence."""
    total = sum(weights.values()) or 1
    raw = {stance: weights.get(stance, 0) / total + _SMOOTHING for stance in STANCES}
    return {stance: share / sum(raw.values()) for stance, share in raw.items()}


def _described(weights: Mapping[str, float]) -> str:
    total = sum(weights.values()) or 1
    return ", ".join(f"{stance} {weights.get(stance, 0) / total:.0%}" for stance in STANCES)


def compare(
    stances: Sequence[str], reference: Mapping[str, float], threshold: float
) -> dict[str, Any]:
    """Most of a row for `validations`."""
    if len(stances) < FEWEST_ROWS:
        return {"outcome": "too few", "row_count": len(stances), "expectation_count": 0}
    partition = {"values": list(STANCES), "weights": list(shares(reference).values())}
    arguments = {"column": "stance", "partition_object": partition, "threshold": threshold}
    close = expect("expect_column_kl_divergence_to_be_less_than", **arguments) | _ONLY_WARNS
    (result,) = run_suite(pl.DataFrame({"stance": stances}), [close])
    return named_failures(failures([result])) | {
        "outcome": "passed" if result.success else "warning",
        "row_count": len(stances),
        "expectation_count": 1,
        "observed": result.result["observed_value"],
        "detail": f"{_described(Counter(stances))}; reference: {_described(reference)}",
    }


def stance_window(
    warehouse: Warehouse, model_version: str, language: str, settings: DriftSettings
) -> tuple[list[str], Mapping[str, float]]:
    """The latest predictions, and their reference. The two share no row."""
    only = {"model_version": [model_version], "language": [language]}
    stances = warehouse.ends("stances", "stance", max(REFERENCE_ROWS, settings.window), **only)
    if pinned := {str(name): own for name, own in settings.reference.items()}.get(language):
        return stances.tail(settings.window).to_list(), pinned.model_dump()
    return stances[REFERENCE_ROWS:].tail(settings.window).to_list(), Counter(
        stances[:REFERENCE_ROWS]
    )


def check_drift(
    warehouse: Warehouse, model_version: str, language: str, settings: DriftSettings
) -> dict[str, Any]:
    window, reference = stance_window(warehouse, model_version, language, settings)
    about = {"suite": "stance_drift", "subject": f"{language} {model_version}"}
    return about | compare(window, reference, settings.threshold)


def check_labels(subject: str, stances: Sequence[str], whole: Sequence[str]) -> dict[str, Any]:
    """A corpus or a fold: only the four stances, all that the whole has, in the whole's shares.

    A whole corpus is compared with itself, so it can warn only of a stance that it lacks.
    """
    expected = list(STANCES) if len(stances) == len(whole) else sorted(set(whole))
    known = expect("expect_column_values_to_be_in_set", column="stance", value_set=list(STANCES))
    present = expect(
        "expect_column_distinct_values_to_contain_set", column="stance", value_set=expected
    )
    failed = failures(run_suite(pl.DataFrame({"stance": stances}), [known, present | _ONLY_WARNS]))
    about = {"suite": "corpus", "subject": subject, "row_count": len(stances)}
    if not failed:
        return about | compare(stances, Counter(whole), _FOLD_THRESHOLD)
    result = about | named_failures(failed) | {"expectation_count": 2}
    if any(failure.severity == "critical" for failure in failed):
        return result | {"outcome": "failed"}
    absent = ", ".join(stance for stance in expected if stance not in set(stances))
    return result | {"outcome": "warning", "detail": f"no {absent} labels"}
