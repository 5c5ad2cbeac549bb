"""Keeps the warehouse quick, and removes what must go."""

from prefect import flow, get_client
from prefect.client.schemas.filters import ArtifactFilter

from stancehouse.tasks.reporting import markdown_cell
from stancehouse.tasks.storing import tidy
from stancehouse.warehouse import purging
from stancehouse.warehouse.labelling import settle_all
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace


@flow(name="compact")
def compact(workspace: str) -> int:
    warehouse = Warehouse(Workspace.find(workspace))
    settle_all(warehouse)
    return tidy(warehouse)


def _delete_summaries(claims: list[str]) -> None:
    """Runs' summaries list the claims that they checked."""
    cells = [f"| {markdown_cell(claim)} |" for claim in claims]
    summaries = ArtifactFilter.model_validate({"key": {"any_": ["check-summary"]}})
    with get_client(sync_client=True) as client:
        offset, doomed = 0, []
        while cells and (page := client.read_artifacts(artifact_filter=summaries, offset=offset)):
            doomed += [one.id for one in page if any(cell in str(one.data) for cell in cells)]
            offset += len(page)
        for artifact_id in doomed:
            client.delete_artifact(artifact_id)


@flow(name="purge")
def purge(workspace: str, ids: list[str]) -> int:
    """Takes ids, since Prefect stores a flow's parameters. Returns the verdicts withdrawn."""
    warehouse = Warehouse(Workspace.find(workspace))
    _delete_summaries(warehouse.query("SELECT text FROM claims", claim_id=ids)["text"].to_list())
    return sum(purging.purge(warehouse, purging.find_target(warehouse, one)) for one in ids)
