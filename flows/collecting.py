"""Takes claims in from the inbox and the configured sources."""

from filelock import FileLock
from prefect import flow

from stancehouse.claims.inbox import ready_files
from stancehouse.flows.checking import check_claims
from stancehouse.tasks.collecting import collect_file, collect_source
from stancehouse.tasks.reporting import markdown_table, publish
from stancehouse.tasks.run import Run
from stancehouse.tasks.storing import publish_validations
from stancehouse.warehouse.queue import pending_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace


def _collect(warehouse: Warehouse) -> list[tuple[str, str]]:
    workspace = warehouse.workspace
    with FileLock(workspace.root / "collect.lock"):
        files = ready_files(workspace.inbox, workspace.settings.inbox.settle_seconds)
        outcomes = [(path.name, collect_file(warehouse, path)) for path in files]
        outcomes += [(name, collect_source(warehouse, name)) for name in workspace.settings.sources]
    if outcomes:
        publish("intake-summary", {"Taken in": markdown_table(("from", "outcome"), outcomes)})
    return outcomes


@flow(name="collect")
def collect(workspace: str) -> list[tuple[str, str]]:
    """Returns each file's and source's outcome."""
    warehouse = Warehouse(Workspace.find(workspace))
    outcomes = _collect(warehouse)
    publish_validations(warehouse)
    return outcomes


@flow(name="collect-and-check")
def collect_and_check(workspace: str) -> None:
    """Takes in new claims, then checks all that are pending."""
    warehouse = Warehouse(Workspace.find(workspace))
    _collect(warehouse)
    check_claims(Run(warehouse, None, None), pending_claims(warehouse, patient=True))
