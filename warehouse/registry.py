"""Finds the model that a name stands for in a workspace."""

from stancehouse.stance.model import StanceModel
from stancehouse.stance.zero_shot import ZeroShot
from stancehouse.workspace import Workspace


def load_model(workspace: Workspace, name: str | None = None) -> StanceModel:
    return ZeroShot(workspace.settings.encoders)


def check_name(workspace: Workspace, name: str | None) -> None:
    pass
