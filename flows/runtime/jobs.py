"""A flow to run, as a value that can go to another process."""

import os
import socket
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Contents = TypeVar("Contents")
# With a process's id after it, this tag lets `serve` tell a crashed run from a live one.
PROCESS_TAG = f"process:{socket.gethostname()}:"


class Parcel(Generic[Contents]):
    """A flow's parameter that Prefect neither walks through nor stores.

    Prefect keeps a flow's parameters for good, and caps their size. What it can't turn into JSON,
    such as an object with slots, it records only by the name of its type.
    """

    __slots__ = ("contents",)

    def __init__(self, contents: Contents) -> None:
        self.contents = contents


@dataclass(frozen=True)
class Job:
    """A flow to run, with its parameters.

    `flow` names one under `stancehouse.flows`, as `checking:check`, since a command that hands a
    job to the worker should not spend a second on importing Prefect.

    With a `flow_run_id`, it is a run that Prefect has already made, with parameters of its own.
    """

    flow: str
    parameters: dict[str, Any] = field(default_factory=dict)
    flow_run_id: str | None = None


def process_tag() -> str:
    return f"{PROCESS_TAG}{os.getpid()}"
