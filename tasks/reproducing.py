"""Runs a paper's trials, keeping each fold's predictions so that a stopped run can go on."""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stancehouse import __version__
from stancehouse.evaluation.folds import Split
from stancehouse.ids import content_id
from stancehouse.papers.catalogue import check_ready, predict_split, resource_marks
from stancehouse.papers.figures import Paper, Predictions, Trial
from stancehouse.papers.inputs import shown
from stancehouse.papers.toolkit import Toolkit
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.reporting import say
from stancehouse.tasks.workers import Workers
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.labels import labels_version


class _Fit(NamedTuple):
    """One trial on one fold."""

    trial: Trial
    fold: int
    split: Split


@stage("trial", each="{title}")
def _keep(title: str, result: Callable[[], np.ndarray], path: Path) -> None:
    content = io.BytesIO()
    np.save(content, result().astype(np.int8))
    write_atomically(path, content.getvalue())


def run_trials(
    paper: Paper,
    labels: pl.DataFrame,
    splits: list[Split],
    kit: Toolkit,
    workers: Workers,
    folder: Path,
) -> Predictions:
    marks = {}
    for model in dict.fromkeys(trial.model for trial in paper.trials):
        check_ready(model, labels, kit)
        marks[model] = resource_marks(model, kit)
    basis = content_id(__version__, labels_version(labels))
    folder.mkdir(exist_ok=True)

    def path(trial: Trial, fold: int) -> Path:
        return folder / f"{trial.model}-{content_id(basis, marks[trial.model], trial, fold)}.npy"

    @cache
    def inputs(name: str) -> Any:
        say(f"Preparing the input {name}.")
        return workers.broadcast(shown(labels, name, kit))

    folds = list(enumerate(splits, 1))
    fits = [_Fit(trial, fold, split) for trial in paper.trials for fold, split in folds]
    left = [fit for fit in fits if not path(fit.trial, fit.fold).exists()]
    say(f"Fits to make: {len(left)} of {len(fits)}.")
    started = [
        workers.start(predict_split, fit.trial, inputs(fit.trial.shown), fit.split, kit)
        for fit in left
    ]
    for at, (fit, result) in enumerate(zip(left, started, strict=True), 1):
        title = fit.trial.title
        if len(splits) > 1:
            title += f", fold {fit.fold}"
        say(f"{at} of {len(left)}: {title}.")
        _keep(title, result, path(fit.trial, fit.fold))
    return {
        trial: np.concatenate([np.load(path(trial, fold)) for fold, _ in folds]).astype(np.int64)
        for trial in paper.trials
    }
