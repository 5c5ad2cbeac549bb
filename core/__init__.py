"""Fact-checking for Arabic and English. These two functions serve notebooks."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb

    from stancehouse.stance.model import Prediction

__version__ = "0.1.0"
__all__ = ["connect", "predict"]


def connect(workspace: str | Path | None = None) -> "duckdb.DuckDBPyConnection":
    """A DuckDB connection with the warehouse's views. It blocks no flow."""
    from stancehouse.warehouse.store import Warehouse
    from stancehouse.workspace import Workspace

    return Warehouse.whole(Workspace.find(workspace)).connect()


def predict(
    claim: str, document: str, model: str | None = None, workspace: str | Path | None = None
) -> "Prediction":
    """A document's stance towards a claim, with its probabilities and rationale."""
    from stancehouse.stance.model import predict_one
    from stancehouse.warehouse.at_hand import AtHand

    return predict_one(AtHand(workspace).model(model), claim, document)
