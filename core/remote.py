"""What a cluster's worker runs. A result is stored under the versions that the flow has, so a
worker with others refuses."""

from collections.abc import Callable
from typing import Any

import polars as pl

from stancehouse import __version__
from stancehouse.encoders import shared
from stancehouse.errors import ClusterError
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.scores import score_pairs, scorer_version
from stancehouse.stance.model import StanceModel


def _require(what: str, found: str, expected: str, cure: str) -> None:
    if found != expected:
        raise ClusterError(f"A worker has {what} {found}, and the flow has {expected}. {cure}")


_SAME_ENCODERS = "Give every machine the same encoders, and set `precision` under [encoders]."


def on_worker(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    _require("stancehouse", __version__, version, "Install one version on every machine.")
    return function(*arguments)


def unchanged(value: Any) -> Any:
    return value


def similarities(pairs: pl.DataFrame, encoders: EncoderSettings, version: str) -> pl.DataFrame:
    embedder = shared.embedder(encoders)
    _require("the embedder", scorer_version(embedder), version, _SAME_ENCODERS)
    return score_pairs(pairs, embedder).drop(pairs.columns)


def stances(pairs: pl.DataFrame, model: StanceModel, version: str) -> pl.DataFrame:
    _require("the model", model.version, version, _SAME_ENCODERS)
    return model.judge(pairs)
