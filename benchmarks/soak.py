"""Kills checks, labelling, training and compaction at random moments, and compares the warehouse
that is left with that of a run which nothing disturbed.

    python benchmarks/soak.py [KILLS] [ROUNDS] [SEED]
"""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import invented
import polars as pl
from commands import fresh_cache, standing_server
from polars.testing import assert_frame_equal

from stancehouse.cli.main import app
from stancehouse.names import STANCES
from stancehouse.warehouse import compaction, labelling
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES, VIEWS
from stancehouse.workspace import Workspace

CLAIMS_A_ROUND = 8
SETTINGS = """
    model = "fast"
    batch_size = 2
    search.results = 4
    filter.preset = "none"
    annotation.annotators = 1
"""
# Each step runs in a fork of a process that has done the imports, so a kill lands in real work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *(f"stancehouse.flows.{name}" for name in ("checking", "learning", "loading", "upkeep")),
        *("great_expectations", "sklearn.ensemble", "sklearn.linear_model", "torch"),
        "transformers.models.bert.modeling_bert",
    ]
)
Step = Callable[[Path, range], None]


def command(root: Path, *arguments: str) -> None:
    if app(["-w", str(root), *arguments], standalone_mode=False):
        sys.exit(f"{arguments[0]} failed")


def stances_of(numbers: range) -> dict[str, tuple[str, str]]:
    """Each document's claim, and its stance towards it."""
    return {invented.document(n, s): (invented.claim(n), s) for n in numbers for s in STANCES}


def check(root: Path, numbers: range) -> None:
    path = root / "documents.csv"
    pl.DataFrame({"text": list(stances_of(numbers))}).write_csv(path)
    command(root, "archive", "add", str(path))
    command(root, "check", "--json", *map(invented.claim, numbers))


def label(root: Path, numbers: range) -> None:
    """Votes as the dashboard stores them. After a kill, the annotator goes on with what is left."""
    warehouse, answers = Warehouse(Workspace(root)), stances_of(numbers)
    claims = dict(warehouse.query("SELECT text, claim_id FROM claims").rows())
    left = "SELECT text, document_id FROM documents ANTI JOIN annotations USING (document_id)"
    for text, document_id in warehouse.query(f"{left} ORDER BY 1").rows():
        claim, stance = answers[text]
        vote = labelling.label_row(claims[claim], document_id, stance, [])
        labelling.record(warehouse, [vote | {"annotator": "soak"}])


def train(root: Path, _: range) -> None:
    command(root, "train")


def compact(root: Path, _: range) -> None:
    # The pause for readers is cut, or most kills would land in it.
    compaction.GRACE_SECONDS = 0.1
    command(root, "compact")


def quietly(step: Step, root: Path, numbers: range) -> None:
    with (root / "soak.log").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    step(root, numbers)
    os._exit(0)


def attempt(step: Step, root: Path, numbers: range, seconds: float | None = None) -> float | None:
    """The seconds that the step took, or None if it was killed first."""
    process = PROCESSES.Process(target=quietly, args=(step, root, numbers))
    process.start()
    start = time.monotonic()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode and process.exitcode > 0:
        sys.exit(f"{step.__name__} failed:\n{(root / 'soak.log').read_text()[-3_000:]}")
    return None if process.exitcode else time.monotonic() - start


def contents(root: Path) -> dict[str, pl.DataFrame]:
    """Every view but `validations`, which is a log of attempts, without ids of runs and times."""
    warehouse = Warehouse(Workspace(root))
    histories = [table.history for table in TABLES.values() if table.history]
    return {
        name: warehouse.query(
            f"SELECT COLUMNS(lambda c: c NOT IN ('row_id', 'flow_run_id') AND NOT suffix(c, '_at'))"
            f" FROM {name} ORDER BY ALL"
        )
        for name in (*TABLES, *histories, *VIEWS)
        if name != "validations"
    }


def soak(folder: Path, kills: int, rounds: int, seed: int) -> None:
    calm, stormy = folder / "calm", folder / "stormy"
    for root in (calm, stormy):
        root.mkdir()
        (root / "stancehouse.toml").write_text(SETTINGS)
    steps = [
        (step, range(start, start + CLAIMS_A_ROUND))
        for start in range(0, rounds * CLAIMS_A_ROUND, CLAIMS_A_ROUND)
        for step in (check, label, train, compact)
    ]
    rng, killed = random.Random(seed), Counter[str]()
    for at, (step, numbers) in enumerate(steps, 1):
        seconds = attempt(step, calm, numbers)
        # An attempt that ends before its kill doesn't count, and the next gets less time.
        while killed.total() < kills * at // len(steps):
            if (took := attempt(step, stormy, numbers, rng.uniform(0, seconds))) is None:
                killed[step.__name__] += 1
            else:
                seconds = took
        attempt(step, stormy, numbers)
    expected, found = contents(calm), contents(stormy)
    for name, frame in expected.items():
        try:
            assert_frame_equal(found[name], frame, abs_tol=0.002)
        except AssertionError as error:
            sys.exit(f"{name} differs: {error}")
    rows = sum(frame.height for frame in expected.values())
    print(
        f"{killed.total()} kills, {dict(killed)}: {len(expected)} views, {rows:,} rows, all equal"
    )


def main(kills: int = 50, rounds: int = 5, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fresh_cache(folder := Path(scratch))
        with nullcontext() if "PREFECT_API_URL" in os.environ else standing_server(folder):
            soak(folder, kills, rounds, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
