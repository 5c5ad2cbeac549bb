"""Fact-checking for Arabic and English. These functions need no server, and store nothing.

Each imports what it needs when it is called, so that the commands start quickly.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import duckdb
    import pandas as pd
    import polars as pl

    from stancehouse.checking.checked import Checked
    from stancehouse.stance.model import Prediction

    Frame: TypeAlias = pl.DataFrame | pl.LazyFrame | pd.DataFrame

__version__ = "0.1.0"
__all__ = ["check", "connect", "predict", "predict_many"]


def connect(workspace: str | Path | None = None) -> "duckdb.DuckDBPyConnection":
    """A DuckDB connection with the warehouse's views. It blocks no flow."""
    from stancehouse.warehouse.store import Warehouse
    from stancehouse.workspace import Workspace

    return Warehouse.whole(Workspace.find(workspace)).connect()


def predict(
    claim: str, document: str, model: str | None = None, workspace: str | Path | None = None
) -> "Prediction":
    """A document's stance towards a claim, with its probabilities and rationale."""
    from stancehouse.stance.given_pairs import check_one_pair
    from stancehouse.stance.model import predict_one
    from stancehouse.warehouse.at_hand import AtHand

    check_one_pair(claim, document)
    return predict_one(AtHand(workspace).model(model), claim, document)


def predict_many(
    pairs: "Frame | Iterable[Sequence[str] | Mapping[str, Any]]",
    model: str | None = None,
    workspace: str | Path | None = None,
) -> "pl.DataFrame":
    """The pairs in their order, each with its `stance`, four `p_` columns and `rationale`.

    `pairs` is a frame with `claim` and `document`, or an iterable of such pairs or mappings.
    Other columns are kept.
    """
    from stancehouse.stance.given_pairs import predict_pairs
    from stancehouse.warehouse.at_hand import AtHand

    return predict_pairs(AtHand(workspace).model(model), pairs)


def check(
    claim: str,
    documents: "Frame | Iterable[str | Mapping[str, Any]]",
    model: str | None = None,
    workspace: str | Path | None = None,
    *,
    claim_date: date | str | None = None,
) -> "Checked":
    """A claim's `verdict`, `status`, `confidence` and `evidence`, on these documents alone.

    A document is a text, or a mapping or row with `text` and perhaps `url`, `published`, `title`
    and `source`. Each one with no `url` or `source` counts as a publisher of its own, so give the
    parts of one article the same `url`. The workspace lends its settings, model and source ratings.
    """
    from stancehouse.warehouse.at_hand import AtHand
    from stancehouse.warehouse.unstored import check_claim

    return check_claim(claim, claim_date, documents, model, AtHand.existing(workspace))
