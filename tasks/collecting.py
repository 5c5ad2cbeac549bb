"""The inbox and the configured sources to stored claims."""

from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.claims.files import read_claims
from stancehouse.claims.inbox import fingerprint, put_away
from stancehouse.claims.intake import Intake, IntakeOptions
from stancehouse.claims.sources import Source
from stancehouse.claims.statement import verbatim_id
from stancehouse.clock import now
from stancehouse.errors import InputError, WarehouseError
from stancehouse.files.rows import Rejection
from stancehouse.state import State
from stancehouse.tasks.reporting import warn
from stancehouse.tasks.storing import reported, store
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS


def _store(warehouse: Warehouse, intake: Intake) -> str:
    purged = set(warehouse.query("SELECT purged_id FROM purges").to_series())
    unpurged = [
        row
        for row in intake.sightings
        if purged.isdisjoint((row["claim_id"], verbatim_id(row["original"])))
    ]
    batch = {
        "sightings": SIGHTINGS.frame(recognised(warehouse, unpurged)),
        "rejections": reported(intake.rejections),
    }
    return f"new sightings: {len(store(warehouse, batch).get('sightings', ())):,}"


def _reason(error: Exception) -> str:
    """Parsers meet anything in other people's files, and one must not stop the others."""
    if isinstance(error, WarehouseError):
        raise error
    return str(error) if isinstance(error, InputError) else f"Unreadable ({type(error).__name__})."


@task(name="inbox file", cache_policy=NO_CACHE)
def collect_file(warehouse: Warehouse, path: Path) -> str:
    """The file moves only after its claims are committed, so a crash loses none."""
    options = warehouse.workspace.settings.inbox.model_dump(exclude={"settle_seconds"})
    before, reason = fingerprint(path), None
    try:
        intake = read_claims(path, IntakeOptions(**options))
        if intake.rejections and not intake.sightings:
            reason = f"No row can be used. {intake.rejections[0]}."
    except Exception as error:
        reason = _reason(error)
        intake = Intake(rejections=[Rejection(path.name, None, "", reason)])
    if fingerprint(path) != before:
        return "still being written"
    outcome = _store(warehouse, intake)
    if fingerprint(path) == before:
        put_away(path, reason)
    return f"set aside. {reason}" if reason else outcome


@task(name="source", cache_policy=NO_CACHE)
def collect_source(warehouse: Warehouse, name: str) -> str:
    state = State(warehouse.workspace.state_file)
    source = Source(name, warehouse.workspace.settings, state)
    try:
        outcome = _store(warehouse, source.poll())
        source.done()
    except Exception as error:
        warn(outcome := _reason(error))
    state.put(f"polled {name}", {"outcome": outcome, "at": now().isoformat()}, 365 * 86_400)
    return outcome
