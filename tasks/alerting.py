"""Sends the alerts at the end of a run.

This is no Prefect task, since Prefect would keep its arguments, and an address holds a secret.
"""

from collections.abc import Collection

from filelock import FileLock

from stancehouse import alerts
from stancehouse.errors import StancehouseError
from stancehouse.tasks.reporting import warn
from stancehouse.tasks.tally import Tally
from stancehouse.warehouse.alerting import news_for, update_listener
from stancehouse.warehouse.health import poll_health
from stancehouse.warehouse.store import Warehouse


def _tell(
    warehouse: Warehouse, address: str, failing: Collection[str], working: Collection[str]
) -> str | None:
    """Sends one address its news. Returns why it could not."""
    listener = update_listener(warehouse, address, lambda one: one.noting(failing, working))
    if listener is None:
        return None
    through = max(listener.through, warehouse.ledger.latest())
    news = news_for(warehouse, listener, through)
    problem = alerts.send(address, news) if news.size() else None
    if problem is None:
        update_listener(warehouse, address, lambda one: one._replace(through=through, untold=[]))
    return problem


def _send_all(warehouse: Warehouse, tally: Tally) -> None:
    workspace = warehouse.workspace
    failing = {f"engine {name}" for name in tally.failing_engines}
    working = {f"engine {name}" for name in tally.answering_engines}
    for row in poll_health(workspace):
        (failing if row["failing"] else working).add(f"{row['kind']} {row['source']}")
    for number, address in enumerate(workspace.settings.alerts.addresses, 1):
        if problem := _tell(warehouse, address, failing, working):
            warn(f"No alert reached address {number}: {problem}. The next run tries again.")


def send_alerts(warehouse: Warehouse, tally: Tally | None = None) -> None:
    """Tells each address what it has not yet heard. A failure here is only a warning."""
    if not warehouse.workspace.settings.alerts.addresses:
        return
    try:
        # Of two runs that end together, the second finds the news told.
        with FileLock(warehouse.workspace.lock("alerts")):
            _send_all(warehouse, tally or Tally())
    except (StancehouseError, OSError) as error:
        warn(f"Alerts wait for the next run. {error}")
