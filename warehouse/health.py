"""How the configured engines, feeds and publishers have lately answered."""

from stancehouse.clock import now
from stancehouse.search.services import outside_engines
from stancehouse.state import State
from stancehouse.warehouse.declaration import RowDict
from stancehouse.workspace import Workspace

_KEPT_SECONDS = 365 * 86_400


def engine_health(workspace: Workspace) -> list[RowDict]:
    """A row for each engine in the settings but the archive."""
    return [engine.health().to_row() for engine in outside_engines(workspace)]


def record_poll(workspace: Workspace, kind: str, name: str, outcome: str, failed: bool) -> None:
    polled = {"outcome": outcome, "at": now().isoformat(timespec="seconds"), "failing": failed}
    State(workspace.state_file).put(f"polled {kind} {name}", polled, _KEPT_SECONDS)


def poll_health(workspace: Workspace) -> list[RowDict]:
    """A row for each feed and watched publisher in the settings, with its last poll."""
    state, never = State(workspace.state_file), {"outcome": None, "at": None, "failing": False}
    settings = workspace.settings
    return [
        {"source": name, "kind": kind} | (state.get(f"polled {kind} {name}") or never)
        for kind, names in (("source", settings.sources), ("publisher", settings.publishers))
        for name in names
    ]
