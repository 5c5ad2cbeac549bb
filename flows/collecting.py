"""Takes in claims from the inbox and the feeds, and articles from the watched publishers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from filelock import FileLock
from prefect import flow, unmapped
from prefect.futures import wait

from stancehouse.claims.inbox import ready_files
from stancehouse.errors import NothingAnsweredError, PollError, QuarantineError
from stancehouse.tasks.alerting import send_alerts
from stancehouse.tasks.announcing import announce
from stancehouse.tasks.collecting import collect_feed, collect_file
from stancehouse.tasks.reporting import markdown_table, publish, warn
from stancehouse.tasks.storing import publish_validations
from stancehouse.tasks.watching import watch_publisher
from stancehouse.warehouse.alerting import enrol_addresses
from stancehouse.warehouse.health import record_poll
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace


class Collected(NamedTuple):
    """What one inbox file, feed or publisher gave."""

    name: str
    outcome: str
    was_polled: bool = False
    failed: bool = False


def _poll(warehouse: Warehouse) -> list[Collected]:
    """Asks all the feeds and watched publishers at once."""
    settings = warehouse.workspace.settings
    futures: dict[tuple[str, str], Any] = {}
    for kind, poller, names in (
        ("source", collect_feed, list(settings.sources)),
        ("publisher", watch_publisher, list(settings.publishers)),
    ):
        started = poller.map(unmapped(warehouse), names) if names else []
        futures |= {(kind, name): future for name, future in zip(names, started, strict=True)}
    wait(list(futures.values()))
    polled = []
    for (kind, name), future in futures.items():
        try:
            one = Collected(name, future.result(), was_polled=True)
        except (PollError, QuarantineError) as error:
            one = Collected(name, str(error), was_polled=True, failed=True)
            warn(one.outcome)
            announce(kind, name, "source.failed", problem=one.outcome)
        record_poll(warehouse.workspace, kind, name, one.outcome, one.failed)
        polled.append(one)
    return polled


def collect_claims(warehouse: Warehouse) -> list[Collected]:
    workspace = warehouse.workspace
    with FileLock(workspace.lock("collect")):
        files = ready_files(workspace.inbox, workspace.settings.inbox.settle_seconds)
        collected = [Collected(path.name, collect_file(warehouse, path)) for path in files]
        collected += _poll(warehouse)
    if collected:
        rows = [(one.name, one.outcome) for one in collected]
        publish("intake-summary", {"Taken in": markdown_table(("from", "outcome"), rows)})
    return collected


def poll_failure(collected: Sequence[Collected]) -> str | None:
    """Why the run has failed, if it polled feeds or publishers and none answered."""
    polled = [one for one in collected if one.was_polled]
    if not polled or not all(one.failed for one in polled):
        return None
    return " ".join(["No source answered.", *(one.outcome for one in polled)])


@flow(name="collect")
def collect(workspace: str) -> list[tuple[str, str]]:
    """Takes in the inbox, the claim sources and the publishers, and returns what each gave."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    enrol_addresses(warehouse)
    collected = collect_claims(warehouse)
    send_alerts(warehouse)
    publish_validations(warehouse)
    outcomes = [(one.name, one.outcome) for one in collected]
    failure = poll_failure(collected)
    if failure:
        raise NothingAnsweredError(failure, outcomes)
    return outcomes
