"""Kills migrations, checks, labelling, training, scheduled runs, compactions and backups at random
moments, and compares what is left with the same work when nothing disturbed it.

    python benchmarks/soak.py [KILLS] [ROUNDS] [SEED]
"""

import multiprocessing
import os
import random
import shutil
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
from invented_web import ON_THE_WEB, invented_web
from polars.testing import assert_frame_equal

from stancehouse.cli.main import app
from stancehouse.names import STANCES
from stancehouse.warehouse import compaction, labelling, restoring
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
    search.subqueries = 0
    fetch = {{ allowed_networks = ["127.0.0.0/8"], host_delay_seconds = 0 }}
    engines.searxng = {{ base_url = "{engine}", requests_per_minute = 60000 }}
"""
FORMAT_1 = Path(__file__).parents[1] / "tests" / "storage" / "format-1-desk.tar.gz"
# These record attempts, or the steps on the way to a verdict, of which a kill may add or spare one.
LOGS = ("validations", "archive_sweeps", "verdict_history", "check_history")
# Each step runs in a fork of a process that has done the imports, so a kill lands in real work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *(f"stancehouse.flows.{name}" for name in ("checking", "learning", "loading", "upkeep")),
        *("great_expectations", "sklearn.ensemble", "sklearn.linear_model"),
        *("stancehouse.cli.main", "polars.testing", "trafilatura", "py3langid"),
        # Prefect imports these when a flow first runs.
        *("fastapi", "anyio._backends._asyncio"),
    ]
)
Step = Callable[[Path, range], None]


def command(root: Path, *arguments: str) -> None:
    if app(["-w", str(root), *arguments], standalone_mode=False):
        sys.exit(f"{arguments[0]} failed")


def idle(_root: Path, _: range) -> None:
    pass


def migrate(root: Path, numbers: range) -> None:
    Warehouse(Workspace(root / f"format-1-{numbers.start}"))


def check(root: Path, numbers: range) -> None:
    """Half of a claim's pages are added, and half on the web. Two in three have a known truth."""
    documents, claims = root / "documents.csv", root / "claims.csv"
    added = [(n, stance) for n in numbers for stance in STANCES if stance not in ON_THE_WEB]
    urls = [f"https://site{n % 3}.example/{n}/{stance}" for n, stance in added]
    pl.DataFrame({"url": urls, "text": [invented.document(*one) for one in added]}).write_csv(
        documents
    )
    truths = [("true", "false", None)[number % 3] for number in numbers]
    pl.DataFrame({"claim": map(invented.claim, numbers), "truth": truths}).write_csv(claims)
    command(root, "archive", "add", str(documents))
    command(root, "check", "--json", "--file", str(claims))


def label(root: Path, numbers: range) -> None:
    """Votes as the dashboard stores them. After a kill, the annotator goes on with what is left."""
    warehouse = Warehouse(Workspace(root))
    claims = dict(warehouse.query("SELECT text, claim_id FROM claims").rows())
    left = "SELECT url, document_id FROM documents ANTI JOIN annotations USING (document_id)"
    for url, document_id in warehouse.query(f"{left} ORDER BY 1").rows():
        *_, number, stance = url.split("/")
        claim = invented.claim(int(number))
        vote = labelling.label_row(claims[claim], document_id, stance, [(0, len(claim))])
        labelling.record(warehouse, [vote | {"annotator": "soak"}])


def catch_up(root: Path, _: range) -> None:
    command(root, "check", "--json")


def back_up(root: Path, _: range) -> None:
    command(root, "backup", f"{root}-backup")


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
    """Every view but the logs, without times and the ids of rows, runs and commits."""
    warehouse = Warehouse.whole(Workspace(root))
    histories = [table.history for table in TABLES.values() if table.history]
    compared = "c NOT IN ('row_id', 'flow_run_id', 'through') AND NOT suffix(c, '_at')"
    return {
        name: warehouse.query(f"SELECT COLUMNS(lambda c: {compared}) FROM {name} ORDER BY ALL")
        for name in (*TABLES, *histories, *VIEWS)
        if name not in LOGS
    }


def require_equal(root: Path, expected: dict[str, pl.DataFrame]) -> None:
    for name, frame in contents(root).items():
        try:
            assert_frame_equal(frame, expected[name], abs_tol=0.002)
        except AssertionError as error:
            sys.exit(f"{name} differs in {root.name}: {error}")


def soak(folder: Path, engine: str, kills: int, rounds: int, seed: int) -> None:
    calm, stormy = folder / "calm", folder / "stormy"
    starts = range(0, rounds * CLAIMS_A_ROUND, CLAIMS_A_ROUND)
    for root in (calm, stormy):
        for start in starts:
            shutil.unpack_archive(FORMAT_1, root / f"format-1-{start}", filter="data")
        (root / "stancehouse.toml").write_text(SETTINGS.format(engine=engine))
    steps = [
        (step, range(start, start + CLAIMS_A_ROUND))
        for start in starts
        for step in (migrate, check, label, train, catch_up, compact, back_up)
    ]
    rng, killed = random.Random(seed), Counter[str]()
    # The first process pays for the imports, which would pass for its step's time.
    attempt(idle, calm, starts)
    for at, (step, numbers) in enumerate(steps, 1):
        seconds = attempt(step, calm, numbers)
        # An attempt that ends before its kill doesn't count, and the next gets less time.
        while killed.total() < kills * at // len(steps):
            if (took := attempt(step, stormy, numbers, rng.uniform(0, seconds))) is None:
                killed[step.__name__] += 1
            else:
                seconds = took
        attempt(step, stormy, numbers)
    expected = contents(calm)
    restoring.restore(Workspace(folder / "restored"), Path(f"{stormy}-backup"), replace=False)
    for root in (stormy, folder / "restored"):
        require_equal(root, expected)
    for start in starts:
        require_equal(stormy / f"format-1-{start}", contents(calm / f"format-1-{start}"))
    rows = sum(frame.height for frame in expected.values())
    verdicts = dict(expected["verdicts"]["verdict"].value_counts().sort("verdict").rows())
    print(
        f"{killed.total()} kills, {dict(killed)}: {len(expected)} views, {rows:,} rows, all equal"
    )
    print(f"pages fetched: {expected['fetches'].height}; verdicts: {verdicts}")


def main(kills: int = 200, rounds: int = 5, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fresh_cache(folder := Path(scratch))
        server = nullcontext() if "PREFECT_API_URL" in os.environ else standing_server(folder)
        with server, invented_web(rounds * CLAIMS_A_ROUND) as engine:
            soak(folder, engine, kills, rounds, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
