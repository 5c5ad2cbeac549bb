"""Serves the scheduled flows."""

import asyncio
import signal
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import psutil
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from stancehouse.errors import InputError
from stancehouse.flows.checking import recheck
from stancehouse.flows.collecting import collect_and_check
from stancehouse.flows.learning import scheduled_train
from stancehouse.flows.one_off import PROCESS_TAG
from stancehouse.flows.upkeep import compact
from stancehouse.ids import content_id
from stancehouse.workspace import Workspace

# By their names under [schedules].
FLOWS: dict[str, Any] = {
    "check": collect_and_check,
    "recheck": recheck,
    "train": scheduled_train,
    "compact": compact,
}


def deployments(workspace: Workspace, shared_server: bool) -> list[Any]:
    """A run that comes due while the last is still going is cancelled, not queued."""
    schedules, made = workspace.settings.schedules, []
    suffix = f"-{content_id(PROCESS_TAG, str(workspace.root))[:6]}" if shared_server else ""
    for name, flow in FLOWS.items():
        line = getattr(schedules, name)
        try:
            deployment = flow.to_deployment(
                name=f"{name}{suffix}",
                schedules=[Cron(line, timezone=schedules.timezone)] if line else [],
                parameters={"workspace": str(workspace.root)},
                concurrency_limit=ConcurrencyLimitConfig(
                    limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
                ),
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        except (ValueError, KeyError):
            raise InputError(
                f"{workspace.settings_file}: schedules.{name} must be a cron line, such as"
                ' "0 * * * *", and schedules.timezone a zone, such as "Africa/Cairo".'
            ) from None
        made.append(deployment)
    return made


async def _runs(client: Any, **conditions: Any) -> list[Any]:
    wanted = FlowRunFilter.model_validate(conditions)
    runs: list[Any] = []
    while page := await client.read_flow_runs(flow_run_filter=wanted, offset=len(runs)):
        runs += page
    return runs


async def reconcile(deployment_ids: list[UUID]) -> None:
    """Ends the runs that a crash left Running, and drops those missed while nothing served."""
    async with get_client() as client:
        for run in await _runs(client, state={"type": {"any_": ["RUNNING", "PENDING"]}}):
            pids = [
                tag.removeprefix(PROCESS_TAG) for tag in run.tags if tag.startswith(PROCESS_TAG)
            ]
            dead = pids and not psutil.pid_exists(int(pids[0]))
            if dead or run.deployment_id in deployment_ids:
                await client.set_flow_run_state(run.id, Crashed(message="Its process has ended."))
        for run in await _runs(
            client,
            deployment_id={"any_": deployment_ids},
            state={"type": {"any_": ["SCHEDULED"]}},
            expected_start_time={"before_": datetime.now(UTC)},
        ):
            await client.delete_flow_run(run.id)


def _stop_flow_processes() -> None:
    """What they had committed stands, and the next run takes up the rest."""
    children = psutil.Process().children(recursive=True)
    for child in children:
        try:
            if "stancehouse.flows.server_process" not in child.cmdline():
                child.kill()
        except psutil.Error:
            continue


async def _serve(served: list[Any], on_ready: Callable[[], None]) -> None:
    runner = Runner(name="stancehouse", query_seconds=5, prefetch_seconds=0)
    deployment_ids = [await runner.aadd_deployment(deployment) for deployment in served]
    await reconcile(deployment_ids)
    stopping = asyncio.Event()
    loop = asyncio.get_running_loop()
    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    # After the runner's own handler, which would leave a flow's process running.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    on_ready()
    await asyncio.wait(
        [polling, asyncio.create_task(stopping.wait())], return_when="FIRST_COMPLETED"
    )
    _stop_flow_processes()
    if not polling.done():
        await runner.astop()
    await polling
    await reconcile(deployment_ids)


def serve_deployments(served: list[Any], on_ready: Callable[[], None]) -> None:
    """Runs until Ctrl-C or SIGTERM."""
    asyncio.run(_serve(served, on_ready))
