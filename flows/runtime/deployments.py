"""Registers the scheduled flows with Prefect, and leaves alone what people set in its UI."""

from typing import Any, NamedTuple
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate, DeploymentUpdate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.utilities.callables import parameter_schema

from stancehouse.errors import InputError
from stancehouse.flows.runtime.jobs import Job
from stancehouse.flows.runtime.running import flow_of
from stancehouse.ids import content_id
from stancehouse.warehouse.formats import read_marker
from stancehouse.workspace import Workspace

# By their names under [schedules].
SCHEDULED = {
    "check": "checking:collect_and_check",
    "recheck": "checking:recheck",
    "train": "training:scheduled_train",
    "compact": "upkeep:compact",
}
# The slug of the one schedule that stancehouse.toml governs.
_OURS = "stancehouse-toml"
# A deployment without this tag was registered by the first release.
_TAG = "stancehouse"


class Served(NamedTuple):
    """A registered deployment, with its flow and how its schedules stand."""

    deployment_id: UUID
    name: str
    flow: str
    schedules: str


def cron_schedules(workspace: Workspace) -> dict[str, CronSchedule | None]:
    """The schedule that the settings give each flow."""
    settings, made = workspace.settings.schedules, {}
    for name in SCHEDULED:
        line = getattr(settings, name)
        try:
            made[name] = CronSchedule(cron=line, timezone=settings.timezone) if line else None
        except (ValueError, KeyError):
            raise InputError(
                f"{workspace.settings_file}: schedules.{name} must be a cron line, such as"
                ' "0 * * * *", and schedules.timezone a zone, such as "Africa/Cairo".'
            ) from None
    return made


def _start_afresh(client: SyncPrefectClient, deployment: Any) -> None:
    """The first release made its schedule anew at every start, and paused it on stopping."""
    for schedule in sorted(deployment.schedules, key=lambda one: one.created)[:1]:
        client.delete_deployment_schedule(deployment.id, schedule.id)
    client.resume_deployment(deployment.id)


def _deployment(client: SyncPrefectClient, name: str, flow_name: str, workspace: Workspace) -> UUID:
    flow = flow_of(Job(flow_name))
    described: dict[str, Any] = {
        "description": flow.description.partition("\n\n")[0],
        "entrypoint": f"stancehouse.flows.{flow_name.replace(':', '.')}",
        "parameter_openapi_schema": parameter_schema(flow.fn).model_dump_for_openapi(),
        "enforce_parameter_schema": True,
    }
    own = {"workspace": str(workspace.root)}
    try:
        known = client.read_deployment_by_name(f"{flow.name}/{name}")
    except ObjectNotFound:
        flow_id = client.create_flow_from_name(flow.name)
        return client.create_deployment(flow_id, name, parameters=own, tags=[_TAG], **described)
    if _TAG not in known.tags:
        _start_afresh(client, known)
        described["concurrency_limit"] = None
    described |= {"parameters": known.parameters | own, "tags": sorted({*known.tags, _TAG})}
    client.update_deployment(known.id, DeploymentUpdate(**described))
    return known.id


def _set_schedule(
    client: SyncPrefectClient, deployment_id: UUID, cron: CronSchedule | None
) -> None:
    """Changes only our schedule's times, so one that a person paused stays paused."""
    schedules = client.read_deployment_schedules(deployment_id)
    ours = next((schedule for schedule in schedules if schedule.slug == _OURS), None)
    if ours is None and cron:
        made = DeploymentScheduleCreate(schedule=cron, active=True, slug=_OURS)
        client.create_deployment_schedules(deployment_id, [made])
    elif ours and cron is None:
        client.delete_deployment_schedule(deployment_id, ours.id)
    elif ours and ours.schedule != cron:
        client.update_deployment_schedule(deployment_id, ours.id, schedule=cron)


def _in_words(schedule: DeploymentSchedule, all_paused: bool) -> str:
    timing = schedule.schedule
    words = getattr(timing, "cron", None) or getattr(timing, "rrule", None)
    words = words or f"every {getattr(timing, 'interval', '')}"
    remarks = [] if schedule.slug == _OURS else ["added in Prefect"]
    if all_paused or not schedule.active:
        remarks.append("paused")
    return f"{words} ({', '.join(remarks)})" if remarks else words


def register(client: SyncPrefectClient, workspace: Workspace, shared_server: bool) -> list[Served]:
    """On a server that other workspaces may share, each name ends in a mark of this one."""
    mark = content_id(read_marker(workspace.warehouse).identity, workspace.root)[:6]
    served = []
    for name, cron in cron_schedules(workspace).items():
        full_name = f"{name}-{mark}" if shared_server else name
        deployment_id = _deployment(client, full_name, SCHEDULED[name], workspace)
        _set_schedule(client, deployment_id, cron)
        deployment = client.read_deployment(deployment_id)
        schedules = sorted(deployment.schedules, key=lambda one: one.slug != _OURS)
        words = "; ".join(_in_words(one, deployment.paused) for one in schedules)
        served.append(Served(deployment_id, name, SCHEDULED[name], words or "off"))
    return served
