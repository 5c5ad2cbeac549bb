"""Time per item and peak memory at two sizes, and a check beside a million stored pairs.

    python benchmarks/growth.py [sizes] [history]

Start-up, which is the time for a single item, is taken off. The model is `fast`: `accurate` costs
the same for every pair, and would hide any growth in the rest.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import invented
import polars as pl
from commands import Cost, fresh_cache, run, standing_server
from data import data_folder, write_archive

from stancehouse.corpora.formats import read_corpus
from stancehouse.names import STANCES
from stancehouse.warehouse.indexing import indexed_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

STORED_CLAIMS, PAIRS_EACH, DOCUMENTS_EACH = 50_000, 20, 2


def table(path: Path, **columns: list[str]) -> Path:
    pl.DataFrame(columns).write_csv(path := path.with_suffix(".csv"))
    return path


def ingest(workspace: Path, count: int) -> Cost:
    return run(workspace, "ingest", table(workspace, claim=[*map(invented.claim, range(count))]))


def archive(workspace: Path, count: int) -> Cost:
    texts = [invented.document(number, "agree", 20) for number in range(count)]
    return run(workspace, "archive", "add", table(workspace, text=texts))


def predict(workspace: Path, count: int) -> Cost:
    texts = [invented.document(number, STANCES[number % 4], 20) for number in range(count)]
    path = table(workspace, claim=[*map(invented.claim, range(count))], document=texts)
    return run(workspace, "predict", path, "--model", "fast", "--json")


def check(workspace: Path, count: int) -> Cost:
    """Three results a claim, so that both sizes have the same work for each."""
    texts = [invented.document(number, stance) for number in range(count) for stance in STANCES[:3]]
    run(workspace, "archive", "add", table(workspace, text=texts))
    (workspace / "stancehouse.toml").write_text("search.results = 3")
    fresh_cache(workspace)
    path = table(workspace, claim=[*map(invented.claim, range(count))])
    return run(workspace, "check", "--file", path, "--model", "fast", "--json")


def sizes(folder: Path) -> None:
    jobs: dict[Callable[[Path, int], Cost], int] = {
        ingest: 20_000,
        archive: 10_000,
        predict: 10_000,
        check: 200,
    }
    for job, count in jobs.items():
        one, small, large = (job(folder / f"{job.__name__}{n}", n) for n in (1, count, 10 * count))
        each = [
            1e3 * (c.seconds - one.seconds) / n for c, n in ((small, count), (large, 10 * count))
        ]
        print(
            f"{job.__name__}: {each[0]:.2f} ms each at {count:,} ({small}), {each[1]:.2f} at ten"
            f" times that ({large}): {each[1] / each[0] - 1:+.0%}",
            flush=True,
        )


def fill(root: Path) -> None:
    root.mkdir()
    (root / "stancehouse.toml").write_text('model = "fast"')
    warehouse = Warehouse(Workspace(root))
    for start in range(0, STORED_CLAIMS, 1_000):
        invented.add_history(warehouse, range(start, start + 1_000), PAIRS_EACH, DOCUMENTS_EACH)
    # Earlier runs would have indexed these claims as they came.
    indexed_claims(warehouse)


def history(folder: Path) -> None:
    """Ten of Baly et al.'s claims against its articles, three times over."""
    corpus = read_corpus(data_folder("baly"), "baly")
    claims = corpus["claim"].unique(maintain_order=True).gather_every(14).to_list()
    empty, full = folder / "empty", folder / "full"
    fill(full)
    costs: dict[Path, list[Cost]] = {empty: [], full: []}
    for root in costs:
        run(root, "archive", "add", write_archive(corpus, folder))
        run(root, "compact")
    for start in (0, 10, 20):
        for root, spent in costs.items():
            fresh_cache(folder)
            spent.append(run(root, "check", *claims[start : start + 10], "--model", "fast"))
    none, many = (statistics.mean(cost.seconds for cost in spent) for spent in costs.values())
    peak = max(cost.gigabytes for cost in costs[full])
    print(f"10 claims: {none:.1f} s with no history, {many:.1f} s with it: {many / none - 1:+.0%}")
    print(f"peak with it: {peak:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, standing_server(Path(scratch)):
        for measure in (sizes, history):
            if measure.__name__ in sys.argv or len(sys.argv) == 1:
                measure(Path(scratch))
