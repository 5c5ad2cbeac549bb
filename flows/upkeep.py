"""Keeps the warehouse quick, and removes what must go."""

from prefect import flow

from stancehouse.tasks.forgetting import forget_claims
from stancehouse.tasks.storing import merge_commits
from stancehouse.warehouse import purging
from stancehouse.warehouse.labelling import settle_all
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace


@flow(name="compact")
def compact(workspace: str) -> int:
    """Merges the warehouse's small commits, so that queries stay quick.

    Args:
        workspace: The workspace's folder. Leave it as it is.
    """
    warehouse = Warehouse.whole(Workspace.find(workspace))
    purging.finish_purge(warehouse)
    settle_all(warehouse)
    return merge_commits(warehouse)


@flow(name="purge")
def purge(workspace: str, ids: list[str]) -> int:
    """Removes claims and documents for good, and returns how many verdicts were withdrawn.

    It takes ids, since Prefect stores a flow's parameters.
    """
    warehouse = Warehouse.whole(Workspace.find(workspace))
    sightings = warehouse.query("SELECT DISTINCT text, original FROM sightings", claim_id=ids)
    wordings = {*sightings["text"], *sightings["original"]}
    # First, since a purge that is interrupted is finished without the texts.
    forget_claims(wordings)
    withdrawn = purging.purge(warehouse, purging.target_of(warehouse, ids))
    # And again, since a run that the purge waited for may have listed the claims meanwhile.
    forget_claims(wordings)
    return withdrawn
