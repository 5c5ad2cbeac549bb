import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from pyarrow.parquet import read_metadata
from stories import AGREES, ALSO_AGREES, CLAIM

from stancehouse.encoders import shared
from stancehouse.encoders.base_model import Passage
from stancehouse.errors import StancehouseError, WarehouseError
from stancehouse.flows.runtime import commands, running
from stancehouse.ids import ordered_id
from stancehouse.settings import EncoderSettings
from stancehouse.state import State
from stancehouse.warehouse import compaction, indexing
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
COMMAND = [sys.executable, "-m", "stancehouse.cli"]


def sightings(*texts):
    return [{"sighting_id": text, "claim_id": text, "text": text} for text in texts]


def test_a_short_soak_of_real_kills_changes_nothing(prefect_api):
    soak = [sys.executable, BENCHMARKS / "soak.py", "7", "1"]
    ended = subprocess.run(soak, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.startswith("7 kills, {'migrate': 1, 'check': 1, 'label': 1, 'train': 1")
    assert "pages fetched: 16" in ended.stdout


def test_two_runs_at_once_add_no_row_and_send_no_query_twice(warehouse, site, prefect_api):
    engine, one, two = site(), site(), site()
    results = {"results": [{"url": one.page("/a", AGREES)}, {"url": two.page("/a", ALSO_AGREES)}]}
    queries = []
    # Slow, so that the runs overlap.
    engine.routes["/search"] = lambda request: queries.append(time.sleep(1)) or results
    warehouse.workspace.settings_file.write_text(f"""
        model = "fast"
        batch_size = 1
        search.subqueries = 0
        engines.searxng = {{ base_url = "{engine.url}", requests_per_minute = 6000 }}
        fetch = {{ allowed_networks = ["127.0.0.0/8"], host_delay_seconds = 0 }}
    """)
    claims = [f"{CLAIM} in week {week}" for week in range(4)]
    command = [*COMMAND, "check", *claims, "--json", "-w", warehouse.workspace.root]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert (first, first.count(b'"checked"'), len(queries)) == (second, 4, 4)
    files = ("searches", "pairs", "stances", "verdicts", "checks", "documents", "sightings")
    # Counted in the files, since the views would hide a repeat.
    stored = [
        sum(read_metadata(path).num_rows for path in warehouse.commits.glob(f"*/{name}.parquet"))
        for name in files
    ]
    # The first claim's pages make an archive, which the other three are searched in too.
    assert stored == [4 + 3, 8, 8, 4, 4, 2, 4]


@pytest.fixture
def full_disk():
    """While it lasts, the system refuses to let this process write past a file's first byte."""

    class Full:
        def __enter__(self):
            self.before = resource.getrlimit(resource.RLIMIT_FSIZE)
            self.handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1, self.before[1]))

        def __exit__(self, *_):
            resource.setrlimit(resource.RLIMIT_FSIZE, self.before)
            signal.signal(signal.SIGXFSZ, self.handler)

    return Full()


def test_every_store_says_that_the_disk_is_full_and_the_warehouse_reads_on(
    warehouse, full_disk, monkeypatch, tmp_path
):
    monkeypatch.setenv("STANCEHOUSE_CACHE", str(tmp_path / "cache"))
    for text in "ab":
        warehouse.append(sightings=sightings(text))
    reader = shared.reader(EncoderSettings())
    for write in (
        lambda: warehouse.append(sightings=sightings("c")),
        lambda: compaction.compact(warehouse),
        lambda: indexing.indexed_archive(warehouse),
        lambda: State(warehouse.workspace.state_file).put("key", 1, 1),
        lambda: reader.read([Passage("Full", ("Full",))]),
    ):
        with pytest.raises(WarehouseError, match="disk's space"), full_disk:
            write()
    with full_disk:
        stored = Warehouse(warehouse.workspace).query("SELECT text FROM claims ORDER BY 1")
    assert (stored["text"].to_list(), list(warehouse.staging.iterdir())) == (["a", "b"], [])


def test_a_failure_of_prefect_on_a_full_disk_is_put_down_to_the_disk(cli, monkeypatch):
    def fail():
        raise StancehouseError("Prefect's server did not start.")

    monkeypatch.setattr(running, "require_server", fail)
    assert "did not start" in cli("compact").err
    monkeypatch.setattr(commands, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert "is full" in cli("compact").err


@pytest.mark.parametrize("seed", range(3))
def test_damage_inside_a_file_is_named_by_every_reader(cli, warehouse, monkeypatch, seed):
    # The later attempts wait for a compaction, for five seconds in all.
    monkeypatch.setattr("stancehouse.warehouse.store._READ_ATTEMPTS", 2)
    rng = random.Random(seed)
    rows = [{"document_id": str(n), "text": rng.randbytes(50).hex() * 9} for n in range(500)]
    for part in (rows[:1], rows[1:]):
        warehouse.append(documents=part)
    path = max(warehouse.commits.iterdir()) / "documents.parquet"
    content = bytearray(path.read_bytes())
    start = rng.randrange(len(content) // 4)
    content[start : start + len(content) // 2] = rng.randbytes(len(content) // 2)
    path.write_bytes(content)
    for read in (
        lambda: warehouse.query("FROM documents"),
        lambda: indexing.indexed_archive(warehouse),
        lambda: compaction.compact(warehouse),
    ):
        with pytest.raises(
            WarehouseError, match=f"{path.parent.name}.documents.parquet is damaged"
        ):
            read()
    assert path.parent.name in cli("sql", "FROM documents").err


def test_a_copied_workspace_goes_its_own_way(cli, add_documents, warehouse, tmp_path):
    add_documents(("https://one.example/a", AGREES), ("https://two.example/a", ALSO_AGREES))
    shutil.copytree(warehouse.workspace.root, copy := tmp_path / "copy")
    assert cli("check", CLAIM, "--json", "-w", copy).rows[0]["verdict"] == "supported"
    counts = [one.query("FROM verdicts").height for one in (warehouse, Warehouse(Workspace(copy)))]
    assert counts == [0, 1]


def test_a_run_compacts_a_cluttered_warehouse_and_clears_what_kills_left(
    cli, warehouse, monkeypatch
):
    monkeypatch.setattr(compaction, "GRACE_SECONDS", 0)
    for number in range(compaction.CLUTTER):
        warehouse.append(purges=[{"purged_id": str(number)}])
    old, root = f"{time.time_ns() - 2 * 86_400 * 10**9:016x}00000000", warehouse.workspace.root
    left = [warehouse.staging / old, root / f".{old}.tmp", warehouse.root / f".{old}.tmp"]
    left[0].mkdir()
    for path in (left[0] / "claims.parquet", *left[1:], live := root / f".{ordered_id()}.tmp"):
        path.touch()
    assert cli("check", CLAIM).code == 0
    assert len(compaction.data_commits(warehouse)) == 1
    assert warehouse.query("FROM purges").height == compaction.CLUTTER
    assert [path.exists() for path in (*left, live)] == [False, False, False, True]


def test_the_claim_index_is_kept_in_blocks_that_follow_the_claims(warehouse, monkeypatch):
    texts = [f"Port {n} closed" for n in range(5)]
    warehouse.append(sightings=sightings(*texts))

    def nearest():
        ids, index = indexing.read_claim_index(warehouse)
        return [(ids[at], round(score, 4)) for at, score in index.nearest(["Port 3 shut"], 3)[0]]

    whole = nearest()
    monkeypatch.setattr(indexing, "BLOCK_CLAIMS", 2)
    assert nearest() == nearest() == whole
    assert whole[0][0] == "Port 3 closed"
    first = set(warehouse.workspace.claim_index.iterdir())
    min(first).write_bytes(b"damaged")
    assert (len(first), nearest()) == (2, whole)
    title = {"sighting_id": "again", "review_title": "Port 3 shut, Port 3 shut"}
    warehouse.append(sightings=[sightings(texts[0])[0] | title])
    assert nearest()[0][0] == texts[0]
    assert len(first ^ set(warehouse.workspace.claim_index.iterdir())) == 2
