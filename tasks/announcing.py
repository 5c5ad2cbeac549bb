"""Emits Prefect events, on which automations can act.

An event holds ids and never a claim's text, since a purge could not take it back.
"""

from typing import Any

from prefect.events import emit_event

from stancehouse.state import State
from stancehouse.warehouse.reports import verdict_changes
from stancehouse.warehouse.store import Warehouse

_ANNOUNCED = "announced through"
_KEPT_SECONDS = 365 * 86_400


def announce(kind: str, name: str, happening: str, **payload: Any) -> None:
    """Emits `stancehouse.HAPPENING` about the resource `stancehouse.KIND.NAME`."""
    resource = {"prefect.resource.id": f"stancehouse.{kind}.{name}", "prefect.resource.name": name}
    emit_event(f"stancehouse.{happening}", resource, payload=payload)


def begin_announcing(warehouse: Warehouse) -> None:
    """In a workspace that has announced nothing yet, what is already stored is no news."""
    latest, state = warehouse.ledger.latest(), State(warehouse.workspace.state_file)
    state.update(_ANNOUNCED, lambda known: latest if known is None else known, _KEPT_SECONDS)


def announce_verdicts(warehouse: Warehouse) -> None:
    """Announces the verdicts that a run or the dashboard has changed since the last call."""
    through = warehouse.ledger.latest()

    def emit(since: str | None) -> str:
        start = through if since is None else since
        for change in verdict_changes(warehouse, start, through).iter_rows(named=True):
            announce("claim", change["claim_id"], "verdict.changed", **change)
        return max(start, through)

    State(warehouse.workspace.state_file).update(_ANNOUNCED, emit, _KEPT_SECONDS)
