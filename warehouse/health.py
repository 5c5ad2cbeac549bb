"""How the configured engines and sources have lately answered."""

from typing import Any

from stancehouse.clock import now
from stancehouse.errors import InputError
from stancehouse.search.services import WEB_ENGINES, engine_names, web_engines
from stancehouse.state import State
from stancehouse.workspace import Workspace

Row = dict[str, Any]
_KEPT_SECONDS = 365 * 86_400
# An engine that has just answered is still failing if this share of its recent requests failed.
_FAILING_SHARE = 0.5
_ANSWERS = (None, "ok", "bad_query")
_COUNTS = ("recent_requests", "recent_failures", "spent_today", "daily_budget")


def _engine_row(workspace: Workspace, name: str) -> Row:
    try:
        (engine,) = web_engines(workspace, [name])
    except InputError as error:
        unset = {"engine": name, "outcome": "misconfigured", "detail": str(error), "at": None}
        return unset | dict.fromkeys(_COUNTS, 0) | {"failing": True}
    row = engine.health()
    often = row["recent_failures"] >= max(1, _FAILING_SHARE * row["recent_requests"])
    return row | {"failing": often or row["outcome"] not in _ANSWERS}


def engine_health(workspace: Workspace) -> list[Row]:
    """A row for each web engine in the settings."""
    names = [name for name in engine_names(workspace.settings) if name in WEB_ENGINES]
    return [_engine_row(workspace, name) for name in names]


def record_poll(workspace: Workspace, kind: str, name: str, outcome: str, failed: bool) -> None:
    polled = {"outcome": outcome, "at": now().isoformat(timespec="seconds"), "failing": failed}
    State(workspace.state_file).put(f"polled {kind} {name}", polled, _KEPT_SECONDS)


def source_health(workspace: Workspace) -> list[Row]:
    """A row for each source and watched publisher in the settings, with its last poll."""
    state, never = State(workspace.state_file), {"outcome": None, "at": None, "failing": False}
    settings = workspace.settings
    return [
        {"source": name, "kind": kind} | (state.get(f"polled {kind} {name}") or never)
        for kind, names in (("source", settings.sources), ("publisher", settings.publishers))
        for name in names
    ]
