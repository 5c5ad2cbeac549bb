import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
import requests
from stories import AGREES, ALSO_AGREES, CLAIM

from stancehouse.warehouse import commits, compaction, editing

COUNTS = (
    "SELECT (SELECT count(*) FROM claims), (SELECT count(*) FROM rating_history),"
    " (SELECT rating FROM ratings)"
)


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(compaction, "GRACE_SECONDS", 1)


@pytest.fixture
def busy(warehouse):
    claim_ids = [editing.submit(warehouse, f"Oil rose {n} times", None) for n in range(30)]
    for rating in ("true", "false", "true"):
        editing.rate(warehouse, claim_ids[0], rating, "", "editor")
    return warehouse


def stored_text(warehouse):
    files = filter(lambda path: path.is_file(), warehouse.workspace.root.rglob("*"))
    return "".join(
        pl.read_parquet(path, glob=False).write_json()
        if path.suffix == ".parquet"
        else str(path.read_bytes())
        for path in files
    ).lower()


def test_a_reader_never_sees_a_wrong_count_and_a_writer_loses_nothing(busy):
    with ThreadPoolExecutor() as pool:
        merging, seen, written = pool.submit(compaction.compact, busy), set(), 0
        while not merging.done():
            seen.add(busy.query(COUNTS).row(0))
            busy.append(purges=[{"purged_id": str(written := written + 1)}])
    assert seen == {(30, 3, "true")}
    assert merging.result() >= 33
    assert len(busy.query("FROM purges")) == written


def test_an_interrupted_compaction_is_harmless_and_the_next_finishes_it(busy, monkeypatch):
    retire, retired = commits.retire, []

    def dying(*arguments):
        if len(retired) == 12:
            raise KeyboardInterrupt
        retired.append(retire(*arguments))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(commits, "retire", dying)
        compaction.compact(busy)
    assert busy.query(COUNTS).row(0) == (30, 3, "true")
    compaction.compact(busy)
    (merged,) = compaction.data_commits(busy)
    assert (
        busy.query(COUNTS).row(0),
        pl.read_parquet(merged / "ratings.parquet", glob=False).height,
    ) == ((30, 3, "true"), 3)


def test_purging_leaves_no_trace_and_withdraws_the_verdict(
    cli, add_documents, warehouse, prefect_api
):
    add_documents(("https://one.example/a", AGREES), ("https://two.example/a", ALSO_AGREES))
    claim = f"{CLAIM} at last"
    assert cli("check", claim, "--json").rows[0]["evidence"]
    assert cli("purge", "http://one.example/a/", "--yes").code == 0
    assert not any(
        trace in stored_text(warehouse) for trace in ("eight months", "resurfac", "one.example")
    )
    assert warehouse.query("SELECT status, verdict FROM claim_statuses").rows() == [
        ("pending", None)
    ]
    assert [item["source"] for item in cli("check", "--json").rows[0]["evidence"]] == [
        "two.example"
    ]

    assert cli("purge", claim, "--yes").code == 0
    assert "at last" not in stored_text(warehouse)
    assert claim not in json.dumps(requests.post(f"{prefect_api}/artifacts/filter", json={}).json())
    warehouse.workspace.settings_file.write_text("[inbox]\nsettle_seconds = 0")
    warehouse.workspace.inbox.mkdir()
    (warehouse.workspace.inbox / "again.txt").write_text(f"{claim}\nOil rose")
    cli("ingest", "--sources")
    assert warehouse.query("SELECT text FROM claims").rows() == [("Oil rose",)]
