"""Runs a job in this process, against the Prefect server that the environment names."""

import time
from pkgutil import resolve_name
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client, tags
from prefect.client.schemas.filters import FlowRunFilter
from prefect.context import TagsContext
from prefect.events.worker import EventsWorker
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogWorker

from stancehouse.errors import InputError, StancehouseError
from stancehouse.flows.runtime.jobs import Job, process_tag
from stancehouse.workspace import Workspace

_RECORDING_SECONDS = 10
_RECORDING_POLL_SECONDS = 0.25


def require_server() -> None:
    """Refuses a server that is down, or that wants a sign-in. Its health check needs none."""
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise StancehouseError(
                "The Prefect server at PREFECT_API_URL does not answer. Start it, or unset the"
                " variable to use the built-in one."
            )
        try:
            client.read_flows(limit=1)
        except httpx.HTTPStatusError as error:
            if error.response.status_code not in (401, 403):
                raise
            raise StancehouseError(
                "The Prefect server at PREFECT_API_URL refused our sign-in. Set"
                " PREFECT_API_AUTH_STRING to its name:password, or else PREFECT_API_KEY."
            ) from None


def flow_of(job: Job) -> Any:
    return resolve_name(f"stancehouse.flows.{job.flow}")


def run_job(workspace: Workspace, job: Job) -> Any:
    with tags(process_tag()):
        if job.flow_run_id is None:
            return flow_of(job)(str(workspace.root), **job.parameters)
        with get_client(sync_client=True) as client:
            made = client.read_flow_run(UUID(job.flow_run_id))
        # Another folder's settings could name any class to import.
        if Workspace.find(made.parameters.get("workspace")) != workspace:
            raise InputError(f"This run's workspace must be {workspace.root}. Leave it as it is.")
        return run_flow(flow_of(job), made)


def without_process_tag() -> TagsContext:
    """Keeps a run's tag from its tasks. A task with any tag first asks the server for a turn."""
    return TagsContext(current_tags=TagsContext.get().current_tags - {process_tag()})


def wait_until_recorded() -> None:
    """Logs and task runs reach the server in the background, and would be lost if it stopped."""
    APILogWorker.drain_all(timeout=_RECORDING_SECONDS)
    EventsWorker.drain_all(timeout=_RECORDING_SECONDS)
    ours = FlowRunFilter.model_validate({"tags": {"all_": [process_tag()]}})
    deadline, earlier = time.monotonic() + _RECORDING_SECONDS, None
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            # This is one page, of the newest, so only their ids show that more have arrived.
            newest = client.read_task_runs(flow_run_filter=ours)
            ended = {run.id: bool(run.end_time) for run in newest}
            if all(ended.values()) and ended == earlier:
                return
            earlier = ended
            time.sleep(_RECORDING_POLL_SECONDS)
