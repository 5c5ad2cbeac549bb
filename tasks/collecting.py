"""The inbox and the configured sources to stored claims."""

from pathlib import Path

from stancehouse.claims.files import read_claims
from stancehouse.claims.inbox import fingerprint, put_away
from stancehouse.claims.intake import Intake, IntakeOptions
from stancehouse.claims.sources import Source
from stancehouse.claims.statement import verbatim_id
from stancehouse.errors import InputError, QuarantineError, SourceError, WarehouseError
from stancehouse.files.rows import Rejection
from stancehouse.state import State
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.reporting import say
from stancehouse.tasks.storing import reported, store
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS


def _store(warehouse: Warehouse, intake: Intake) -> str:
    purged = purged_ids(warehouse)
    unpurged = [
        row
        for row in intake.sightings
        if purged.isdisjoint((row["claim_id"], verbatim_id(row["original"])))
    ]
    for note in intake.notes:
        say(note)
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


@stage("inbox file", each="take in {path.name}")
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
    try:
        outcome = _store(warehouse, intake)
    except QuarantineError as error:
        # Left in the inbox, the file would stop every run.
        outcome = reason = str(error)
    if fingerprint(path) == before:
        put_away(path, reason)
    return f"set aside. {reason}" if reason else outcome


@stage("source", each="poll {name}", retried=True)
def collect_source(warehouse: Warehouse, name: str) -> str:
    """Polls one source and stores its claims. A failure of the source is a `SourceError`."""
    workspace = warehouse.workspace
    source = Source(name, workspace.settings, State(workspace.state_file))
    try:
        poll = source.poll()
        outcome = _store(warehouse, poll)
    except (SourceError, QuarantineError):
        raise
    except Exception as error:
        raise SourceError(f"The source {name} failed. {_reason(error)}") from None
    if poll.problem:
        raise SourceError(f"{poll.problem} What it sent before that is kept.", poll.transient)
    source.done()
    return outcome
