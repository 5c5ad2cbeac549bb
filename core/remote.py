"""What a worker runs, in this process or on a cluster.

A result is stored under the versions that the flow has, so a worker with others refuses.
"""

from collections.abc import Callable
from typing import Any

import polars as pl

from stancehouse import __version__
from stancehouse.errors import ClusterError
from stancehouse.settings import FilterSettings
from stancehouse.similarity.scores import scorer_version
from stancehouse.stance.assessing import assess
from stancehouse.stance.model import ReadingModel, StanceModel

_SAME_ENCODERS = "Install the same build on every machine, and set `precision` under [encoders]."


def _require(what: str, installed: str, expected: str, cure: str) -> None:
    if installed != expected:
        raise ClusterError(f"A worker has {what} {installed}, and the flow has {expected}. {cure}")


def on_worker(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    _require("stancehouse", __version__, version, "Install one version on every machine.")
    return function(*arguments)


def unchanged(value: Any) -> Any:
    return value


def assessments(
    pairs: pl.DataFrame, model: ReadingModel, version: str, scorer: str, settings: FilterSettings
) -> pl.DataFrame:
    _require("the word vectors", scorer_version(), scorer, _SAME_ENCODERS)
    _require("the model", model.version, version, _SAME_ENCODERS)
    return assess(pairs, model, settings)


def stances(pairs: pl.DataFrame, model: StanceModel, version: str) -> pl.DataFrame:
    _require("the model", model.version, version, _SAME_ENCODERS)
    return model.judge(pairs)
