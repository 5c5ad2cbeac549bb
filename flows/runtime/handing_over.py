"""Hands typed claims to `serve`'s worker, without importing what a check needs."""

from contextlib import suppress
from typing import Any, NamedTuple

from stancehouse.flows.runtime.jobs import Job
from stancehouse.flows.runtime.worker import NotTakenError, announced_worker
from stancehouse.workspace import Workspace


class Answer(NamedTuple):
    """Each claim's report, and the `seconds` of each stage. It holds only plain values."""

    reports: list[dict[str, Any]]
    seconds: dict[str, float]


def ask_worker(workspace: Workspace, claims: list[str]) -> Answer | None:
    """The worker's answer, or None if nothing was done and the command must do it all."""
    if worker := announced_worker(workspace):
        with suppress(NotTakenError):
            answer: Answer | None = worker.run(Job("answering:answer", {"claims": claims}))
            return answer
    return None
