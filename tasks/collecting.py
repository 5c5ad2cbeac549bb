"""The inbox and the configured feeds to stored claims."""

from pathlib import Path

from stancehouse.claims.files import read_claims
from stancehouse.claims.inbox import fingerprint, put_away
from stancehouse.claims.intake import Intake, IntakeOptions
from stancehouse.claims.polling import PolledFeed
from stancehouse.claims.statement import verbatim_id
from stancehouse.errors import InputError, PollError, QuarantineError, WarehouseError
from stancehouse.files.rows import Rejection
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.reporting import say
from stancehouse.tasks.storing import reported, store
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS


def _store(warehouse: Warehouse, intake: Intake) -> str:
    """Commits the claims that were not purged, and says how many sightings were new."""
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
    new_sightings = store(warehouse, batch).get("sightings", ())
    return f"new sightings: {len(new_sightings):,}"


def _reason(error: Exception) -> str:
    """Why a file or a feed can't be read. Only the warehouse's own failure stops the others."""
    if isinstance(error, WarehouseError):
        raise error
    return str(error) if isinstance(error, InputError) else f"Unreadable ({type(error).__name__})."


@stage("inbox file", each="take in {path.name}")
def collect_file(warehouse: Warehouse, path: Path) -> str:
    """Stores a file's claims, and only then moves it, so that a crash loses none."""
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


@stage("feed", each="poll {name}", retried=True)
def collect_feed(warehouse: Warehouse, name: str) -> str:
    """Polls one feed and stores its claims. A failure of the feed is a `PollError`."""
    try:
        feed = PolledFeed(name, warehouse.workspace)
        poll = feed.poll()
        outcome = _store(warehouse, poll)
    except (PollError, QuarantineError):
        raise
    except Exception as error:
        raise PollError(f"The source {name} failed. {_reason(error)}") from None
    if poll.problem:
        raise PollError(f"{poll.problem} What it sent before that is kept.", poll.transient)
    feed.done()
    return outcome
