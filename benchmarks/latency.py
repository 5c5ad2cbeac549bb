"""Seconds from command to verdict for one new claim of Baly et al.'s, without and with `serve`.

    python benchmarks/latency.py [FOLDER]

The folder may hold another build, from `pip install --no-deps --target FOLDER`, to time beside it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from commands import command_line, fresh_cache, run
from data import data_folder, write_archive

from stancehouse.corpora.formats import read_corpus

CLAIMS = 20
# Without `serve`, start-up is most of the time, and varies little.
CLAIMS_WITHOUT_SERVE = 5


def until_verdict(workspace: Path, claim: str) -> float:
    start, command = time.monotonic(), command_line(workspace, "check", claim, "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert json.loads(process.stdout.readline())["status"] in ("checked", "needs_editor")
        return round(time.monotonic() - start, 1)


def measure(name: str, workspace: Path, claims: list[str]) -> float:
    seconds = [until_verdict(workspace, claim) for claim in claims]
    print(f"{name}: median {statistics.median(seconds)} s of {seconds}", flush=True)
    return statistics.median(seconds)


def prepared(workspace: Path, archive: Path) -> Path:
    run(workspace, "archive", "add", archive)
    fresh_cache(workspace.parent)
    return workspace


def with_serve(name: str, workspace: Path, claims: list[str]) -> float:
    (workspace / "stancehouse.toml").write_text('schedules.check = ""')
    serve = command_line(workspace, "serve", "--port", 0, "--prefect-port", 0)
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL) as server:
        try:
            # Whichever build it is, it writes such a file once its models are loaded.
            while not any(workspace.glob("*.json")) and server.poll() is None:
                time.sleep(0.5)
            return measure(name, workspace, claims)
        finally:
            server.terminate()


def main(other_build: str | None = None) -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    claims = corpus["claim"].unique(maintain_order=True).gather_every(21).head(CLAIMS).to_list()
    with tempfile.TemporaryDirectory() as scratch:
        archive = write_archive(corpus, folder := Path(scratch))
        measure("without serve", prepared(folder / "alone", archive), claims[:CLAIMS_WITHOUT_SERVE])
        ours = with_serve("with serve", prepared(folder / "served", archive), claims)
        if other_build:
            with patch.dict(os.environ, PYTHONPATH=other_build):
                theirs = with_serve("the other build", prepared(folder / "other", archive), claims)
            print(f"with serve, this build takes {ours / theirs:.2f} of the other's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
