"""Takes purged claims out of Prefect's own records."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from prefect import get_client
from prefect.client.schemas.filters import ArtifactFilter, FlowFilter

from stancehouse.tasks.reporting import markdown_cell

_SUMMARIES = ArtifactFilter.model_validate({"key": {"any_": ["check-summary"]}})
_TAKING_CLAIMS = FlowFilter.model_validate({"name": {"any_": ["collect-and-check"]}})


def all_pages(read: Callable[..., list[Any]]) -> list[Any]:
    """Everything that one of the client's paged methods has to give."""
    found: list[Any] = []
    while page := read(offset=len(found)):
        found += page
    return found


def forget_claims(wordings: Collection[str]) -> None:
    """Deletes the summaries that list these claims, and the runs that had them as parameters."""
    if not wordings:
        return
    cells = [f"| {markdown_cell(wording)} |" for wording in wordings]
    with get_client(sync_client=True) as client:
        for artifact in all_pages(partial(client.read_artifacts, artifact_filter=_SUMMARIES)):
            if any(cell in str(artifact.data) for cell in cells):
                client.delete_artifact(artifact.id)
        for run in all_pages(partial(client.read_flow_runs, flow_filter=_TAKING_CLAIMS)):
            if any(str(typed).strip() in wordings for typed in run.parameters.get("claims") or ()):
                client.delete_flow_run(run.id)
