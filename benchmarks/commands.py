"""Runs the `stancehouse` command as a user would, and measures it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from stancehouse.flows.runtime.server import prefect_server
from stancehouse.workspace import Workspace


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, peak {self.gigabytes:.2f} GB"


def command_line(workspace: Path, *arguments: object) -> list[str]:
    return [sys.executable, "-m", "stancehouse.cli", "-w", str(workspace), *map(str, arguments)]


def run(workspace: Path, *arguments: object) -> Cost:
    """The peak is of all its processes together."""
    log = workspace.with_suffix(".log")
    start, peak = time.monotonic(), 0
    with log.open("w") as errors:
        process = psutil.Popen(
            command_line(workspace, *arguments),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{arguments[0]} failed: {log.read_text()}")
    return Cost(time.monotonic() - start, peak / 1e9)


def fresh_cache(folder: Path) -> None:
    """The encoders' cache is empty from here on."""
    os.environ["STANCEHOUSE_CACHE"] = str(folder / f"cache-{time.time_ns()}")


@contextmanager
def standing_server(folder: Path) -> Iterator[None]:
    """One Prefect server for all that follows, in this process or in its children."""
    before = dict(os.environ)
    with prefect_server(Workspace(folder / "server")) as server:
        server.wait_until_ready()
        yield
    os.environ.clear()
    os.environ.update(before)
