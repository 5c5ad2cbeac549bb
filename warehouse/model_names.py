"""The names that stand for a model in a workspace. Checking one loads no model's code."""

from pathlib import Path

from stancehouse.errors import InputError
from stancehouse.names import TRAINED
from stancehouse.workspace import Workspace


def model_path(workspace: Workspace, version: str) -> Path:
    """What follows a version's dot marks the code and the reader, and is no part of the weights."""
    return workspace.models / f"{Path(version).name.partition('.')[0]}.safetensors"


def is_model(workspace: Workspace, name: str) -> bool:
    return name in (*TRAINED, "zero-shot") or model_path(workspace, name).exists()


def check_name(workspace: Workspace, name: str | None) -> None:
    name = name or workspace.settings.model
    if not is_model(workspace, name):
        raise InputError(
            f"There is no model {name!r}. Choose accurate, fast, zero-shot, or a version that"
            " `stancehouse models` lists."
        )
