"""Lets a command hand a small check to `serve`, whose process has the models loaded already."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse import __version__
from stancehouse.errors import StancehouseError
from stancehouse.flows.handover import handed_over
from stancehouse.flows.server import serving_url
from stancehouse.ids import content_id
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_BEARING = re.compile(
    r"STANCEHOUSE_CACHE|HF_(?:HOME|HUB_CACHE)|\w+_API_KEY|(?:https?|all)_proxy|\w+_CA_BUNDLE", re.I
)


def record_file(workspace: Workspace) -> Path:
    """Its address and key, for its owner's eyes only. Written once the models are loaded."""
    return workspace.root / "resident.json"


def conditions(workspace: Workspace) -> str:
    """A digest of all that could make a check go otherwise in one process than in another."""
    return content_id(
        __version__,
        workspace.root,
        workspace.settings.model_dump(),
        os.environ.get("PREFECT_API_URL") or serving_url(workspace),
        {name: value for name, value in os.environ.items() if _BEARING.fullmatch(name)},
    )


def resident_check(
    warehouse: Warehouse, frames: Mapping[str, pl.DataFrame], parameters: dict[str, Any]
) -> dict[str, float] | None:
    """The result of the flow `check`, or None if the caller must run it itself."""
    workspace = warehouse.workspace
    if frames["selection"].height > workspace.settings.batch_size:
        return None
    try:
        record = json.loads(record_file(workspace).read_bytes())
        with (
            Client(record["address"], authkey=record["key"].encode()) as connection,
            handed_over(frames, warehouse) as folder,
        ):
            request = {"conditions": conditions(workspace), "handover": folder, **parameters}
            connection.send_bytes(json.dumps(request).encode())
            while "say" in (reply := json.loads(connection.recv_bytes())):
                print(reply["say"], end="", file=sys.stderr, flush=True)
    except (OSError, EOFError, ValueError, KeyError, AuthenticationError):
        return None
    if "error" in reply:
        raise StancehouseError(reply["error"])
    return dict(reply["seconds"])


@contextmanager
def resident(workspace: Workspace) -> Iterator[None]:
    """Runs the process that takes such checks."""
    command = [sys.executable, "-P", "-m", "stancehouse.flows.resident_process"]
    with subprocess.Popen(
        [*command, str(workspace.root)], stdin=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            yield
        finally:
            process.kill()
            record_file(workspace).unlink(missing_ok=True)
