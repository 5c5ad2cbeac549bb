"""Seconds from command to verdict for one new claim of Baly et al.'s, without and with `serve`.

    python benchmarks/latency.py [FOLDER]

The folder may hold another build, from `pip install --no-deps --target FOLDER`, to time beside it.
The two are served at once and take each claim in turn, so a machine's slow spells fall on both.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from commands import command_line, fresh_cache, run
from data import data_folder, write_archive

from stancehouse.corpora.formats import read_corpus

CLAIMS = 20
# Without `serve`, start-up is most of the time, and varies little.
CLAIMS_WITHOUT_SERVE = 5
# After each command, so that what its run still has to do does not slow the next.
PAUSE_SECONDS = 2


class Build(NamedTuple):
    """A build's workspace, and the environment of its commands."""

    name: str
    workspace: Path
    environment: dict[str, str]


def prepared(name: str, folder: Path, archive: Path, **variables: str) -> Build:
    """With the archive added, no hourly run, and an empty cache of its own."""
    workspace = folder / name
    with patch.dict(os.environ, variables):
        run(workspace, "archive", "add", archive)
        (workspace / "stancehouse.toml").write_text('schedules.check = ""')
        fresh_cache(folder)
        return Build(name, workspace, dict(os.environ))


@contextmanager
def served(build: Build) -> Iterator[None]:
    serve = command_line(build.workspace, "serve", "--port", 0, "--prefect-port", 0)
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, env=build.environment) as server:
        try:
            # Whichever build it is, it writes such a file once its models are loaded.
            while not any(build.workspace.glob("*.json")) and server.poll() is None:
                time.sleep(0.5)
            yield
        finally:
            server.terminate()


def until_verdict(build: Build, claim: str) -> float:
    start, command = time.monotonic(), command_line(build.workspace, "check", claim, "--json")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=build.environment
    ) as process:
        assert json.loads(process.stdout.readline())["status"] in ("checked", "needs_editor")
        seconds = time.monotonic() - start
    time.sleep(PAUSE_SECONDS)
    return round(seconds, 2)


def medians(builds: list[Build], claims: list[str]) -> list[float]:
    by_claim = [[until_verdict(build, claim) for build in builds] for claim in claims]
    by_build = list(zip(*by_claim, strict=True))
    for build, seconds in zip(builds, by_build, strict=True):
        print(f"{build.name}: median {statistics.median(seconds):.2f} s of {seconds}", flush=True)
    return list(map(statistics.median, by_build))


def main(other_build: str | None = None) -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    claims = corpus["claim"].unique(maintain_order=True).gather_every(21).head(CLAIMS).to_list()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        archive = write_archive(corpus, folder := Path(scratch))
        medians([prepared("without serve", folder, archive)], claims[:CLAIMS_WITHOUT_SERVE])
        builds = [prepared("with serve", folder, archive)]
        if other_build:
            builds.append(prepared("the other build", folder, archive, PYTHONPATH=other_build))
        for build in builds:
            servers.enter_context(served(build))
        ours, *others = medians(builds, claims)
        for theirs in others:
            print(f"with serve, this build takes {ours / theirs:.2f} of the other's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
