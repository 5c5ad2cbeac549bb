"""Validating labels, cross-validating and fitting."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import polars as pl
from prefect.runtime import flow_run

from stancehouse.errors import QuarantineError
from stancehouse.evaluation.folds import Split
from stancehouse.evaluation.scoring import Fitter, Round, Seen, run_round, score_rounds
from stancehouse.evaluation.tables import score_tables
from stancehouse.expectations.distribution import check_labels
from stancehouse.ids import content_id
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.reporting import markdown_table, publish, say, warn
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse.labels import labels_version
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import VALIDATIONS
from stancehouse.warehouse.tables.learning import EVALUATIONS, PREDICTIONS

DETAILS = (
    "intervals",
    "rationales_when_quoted",
    "verdicts",
    "encoder_seen_pairs",
    "heads_seen_pairs",
    "unseen_macro_f1",
)
Result = TypeVar("Result")


@stage("validate labels")
def validate_labels(
    warehouse: Warehouse, corpus: str, stances: pl.Series, folds: pl.Series
) -> None:
    """Checks the label set and distribution of a corpus, and of each of its folds."""
    whole = stances.to_list()
    parts = {
        f"{corpus}, {fold}": stances.filter(folds == fold)
        for fold in folds.drop_nulls().unique().sort()
    }
    results = [check_labels(corpus, whole, whole)]
    results += [check_labels(name, part.to_list(), whole) for name, part in parts.items()]
    warehouse.commit({"validations": VALIDATIONS.frame(results)}, flow_run.id)
    for result in results:
        if result["outcome"] == "failed":
            raise QuarantineError(f"The labels of {result['subject']} failed: {result['detail']}.")
        if result["outcome"] == "warning":
            warn(f"The labels of {result['subject']} are uneven: {result['detail']}.")


@stage("fold", each="fold {fold}")
def _round(fold: int, result: Callable[[], Any]) -> Any:
    return result()


def over_folds(
    warehouse: Warehouse,
    corpus: str,
    labels: pl.DataFrame,
    splits: list[Split],
    work: Callable[..., Result],
    *given: Any,
) -> list[Result]:
    """Validates the folds, and gives the result of `work(*given, split, fold)` for each."""
    folds = pl.Series([None] * labels.height, dtype=pl.String)
    numbered = list(enumerate(splits, 1))
    for fold, (_, test) in numbered:
        folds.scatter(test, f"fold {fold}")
    validate_labels(warehouse, corpus, labels["stance"], folds)
    results = []
    with workers_for(warehouse.workspace) as workers:
        sent = [workers.broadcast(one) for one in given]
        started = [workers.start(work, *sent, split, fold) for fold, split in numbered]
        for (fold, (_, test)), result in zip(numbered, started, strict=True):
            say(f"Fold {fold} of {len(splits)}: {len(test):,} pairs to score.")
            results.append(_round(fold, result))
    return results


def cross_validate(
    warehouse: Warehouse, corpus: str, fit: Fitter, labels: pl.DataFrame, splits: list[Split]
) -> list[Round]:
    return over_folds(warehouse, corpus, labels, splits, run_round, fit, labels)


def scored(
    about: dict[str, Any], labels: pl.DataFrame, rounds: list[Round], seen: Seen | None = None
) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    """The scores, and the rows of `evaluations` and `predictions` that hold them."""
    judged = pl.concat([one.judged for one in rounds])
    evaluation_id = content_id(about, labels_version(labels), judged["stance"].to_list())
    scores = about | {"evaluation_id": evaluation_id} | score_rounds(labels, rounds, seen)
    rows = labels[judged["at"]].select("label_id", label="stance")
    seen_rows = (seen or Seen.none_of(labels)).among(judged["at"])
    predictions = judged.with_columns(
        *rows,
        evaluation_id=pl.lit(evaluation_id),
        seen_by_encoder=seen_rows.by_encoder,
        seen_by_heads=seen_rows.by_heads,
    )
    details = json.dumps({name: scores[name] for name in DETAILS})
    return scores, {
        "evaluations": EVALUATIONS.frame([scores | {"details": details}]),
        "predictions": PREDICTIONS.frame(predictions),
    }


def publish_scores(scores: dict[str, Any]) -> None:
    publish(
        "evaluation", {name: markdown_table(*table) for name, table in score_tables(scores).items()}
    )
