"""Seconds from command to verdict for one new claim of Baly et al.'s, without and with `serve`."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from commands import command_line, fresh_cache, run
from data import data_folder, write_archive

from stancehouse.corpora.formats import read_corpus
from stancehouse.flows.resident import record_file
from stancehouse.workspace import Workspace

CLAIMS = 5


def until_verdict(workspace: Path, claim: str) -> float:
    start, command = time.monotonic(), command_line(workspace, "check", claim, "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert json.loads(process.stdout.readline())["status"] in ("checked", "needs_editor")
        return round(time.monotonic() - start, 1)


def measure(name: str, workspace: Path, claims: list[str]) -> None:
    seconds = [until_verdict(workspace, claim) for claim in claims]
    print(f"{name}: median {statistics.median(seconds)} s of {seconds}", flush=True)


def main() -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    claims = corpus["claim"].unique(maintain_order=True).gather_every(80).head(CLAIMS).to_list()
    with tempfile.TemporaryDirectory() as scratch:
        archive = write_archive(corpus, folder := Path(scratch))
        alone, served = folder / "alone", folder / "served"
        for workspace in (alone, served):
            run(workspace, "archive", "add", archive)
        fresh_cache(folder)
        measure("without serve", alone, claims)

        fresh_cache(folder)
        (served / "stancehouse.toml").write_text('schedules.check = ""')
        serve = command_line(served, "serve", "--port", 0, "--prefect-port", 0)
        with subprocess.Popen(serve, stdout=subprocess.DEVNULL) as server:
            try:
                while not record_file(Workspace(served)).exists() and server.poll() is None:
                    time.sleep(0.5)
                measure("with serve", served, claims)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
