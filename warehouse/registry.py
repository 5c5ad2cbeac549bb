"""Finds the model that a name stands for in a workspace, and keeps track of the one in use."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.errors import InputError
from stancehouse.settings import EncoderSettings
from stancehouse.stance.model import StanceModel
from stancehouse.stance.trained import TRAINED, Trained, starter_path
from stancehouse.stance.zero_shot import ZeroShot
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import PROMOTIONS
from stancehouse.workspace import Workspace

STARTER = "starter"


def _path(workspace: Workspace, version: str) -> Path:
    """What follows a version's dot marks the encoders, and is no part of the weights."""
    return workspace.models / f"{Path(version).name.partition('.')[0]}.safetensors"


def check_name(workspace: Workspace, name: str | None) -> None:
    name = name or workspace.settings.model
    if name not in (*TRAINED, "zero-shot") and not _path(workspace, name).exists():
        raise InputError(
            f"There is no model {name!r}. Choose accurate, fast, zero-shot, or a version that"
            " `stancehouse models` lists."
        )


def promoted(workspace: Workspace, name: str) -> list[str]:
    """The versions that a rollback would pass through, from the starter to the one in use."""
    stack = [STARTER]
    if (workspace.root / "warehouse").exists():
        sql = "SELECT model_version, action FROM promotion_history ORDER BY row_id"
        for version, action in Warehouse(workspace).query(sql, model=[name]).rows():
            stack = [*stack, version] if action == "promote" else stack[:-1] or stack
    return stack


@lru_cache(maxsize=4)
def _loaded(path: Path, encoders: EncoderSettings) -> Trained:
    return Trained.load(path, encoders)


def load_trained(workspace: Workspace, name: str, version: str) -> Trained:
    path = starter_path(name) if version == STARTER else _path(workspace, version)
    return _loaded(path, workspace.settings.encoders)


def load_model(workspace: Workspace, name: str | None = None) -> StanceModel:
    """A model by name or version; without either, the one in the settings."""
    check_name(workspace, name)
    name = name or workspace.settings.model
    if name == "zero-shot":
        return ZeroShot(workspace.settings.encoders)
    return load_trained(workspace, name, promoted(workspace, name)[-1] if name in TRAINED else name)


def save_model(workspace: Workspace, model: Trained) -> None:
    workspace.models.mkdir(exist_ok=True)
    write_atomically(_path(workspace, model.weights_version), model.content)


def promotion(name: str, version: str, action: str = "promote") -> dict[str, pl.DataFrame]:
    return {
        "promotions": PROMOTIONS.frame(
            [{"model": name, "model_version": version, "action": action}]
        )
    }


def model_rows(workspace: Workspace) -> list[dict[str, Any]]:
    """The starters, then every trained version."""
    sql = "SELECT model, model_version, in_use, pair_count, decision FROM models ORDER BY row_id"
    starters = [
        {
            "model": name,
            "model_version": STARTER,
            "in_use": promoted(workspace, name)[-1] == STARTER,
        }
        | {"pair_count": None, "decision": "Ships with stancehouse."}
        for name in TRAINED
    ]
    return starters + (
        Warehouse(workspace).query(sql).to_dicts() if workspace.root.exists() else []
    )
