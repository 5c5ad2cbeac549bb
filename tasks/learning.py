"""Validating labels, cross-validating and fitting."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from prefect.runtime import flow_run

from stancehouse.errors import QuarantineError
from stancehouse.evaluation.folds import Split
from stancehouse.evaluation.scoring import Fitter, Round, run_round, score_rounds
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
    "unseen_macro_f1",
)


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
def _round(fold: int, result: Callable[[], Round]) -> Round:
    return result()


def cross_validate(
    warehouse: Warehouse, corpus: str, fit: Fitter, labels: pl.DataFrame, splits: list[Split]
) -> list[Round]:
    folds = pl.Series([None] * labels.height, dtype=pl.String)
    for fold, (_, test) in enumerate(splits, 1):
        folds.scatter(test, f"fold {fold}")
    validate_labels(warehouse, corpus, labels["stance"], folds)
    rounds = []
    with workers_for(warehouse.workspace) as workers:
        given, numbered = (workers.share(fit), workers.share(labels)), list(enumerate(splits, 1))
        started = [workers.start(run_round, *given, split, fold) for fold, split in numbered]
        for (fold, split), result in zip(numbered, started, strict=True):
            say(f"Fold {fold} of {len(splits)}: fitting on {len(split[0]):,} pairs.")
            rounds.append(_round(fold, result))
    return rounds


def scored(
    about: dict[str, Any], labels: pl.DataFrame, rounds: list[Round], seen: np.ndarray | None = None
) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    """The scores, and the rows of `evaluations` and `predictions` that hold them."""
    judged = pl.concat([one.judged for one in rounds])
    evaluation_id = content_id(about, labels_version(labels), judged["stance"].to_list())
    scores = about | {"evaluation_id": evaluation_id} | score_rounds(labels, rounds, seen)
    rows = labels[judged["at"]].select("label_id", label="stance")
    predictions = judged.with_columns(*rows, evaluation_id=pl.lit(evaluation_id))
    details = json.dumps({name: scores[name] for name in DETAILS})
    return scores, {
        "evaluations": EVALUATIONS.frame([scores | {"details": details}]),
        "predictions": PREDICTIONS.frame(predictions),
    }


def publish_scores(scores: dict[str, Any]) -> None:
    publish(
        "evaluation", {name: markdown_table(*table) for name, table in score_tables(scores).items()}
    )
