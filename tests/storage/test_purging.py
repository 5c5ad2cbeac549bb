"""A purge removes its target and nothing else, beside a run too, and it lasts."""

import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from paging import PREFECT_PAGE, artifacts_naming, create
from stories import AGREES, ALSO_AGREES, CLAIM, TWO_SOURCES, UNRELATED

from stancehouse.flows import passes, upkeep
from stancehouse.warehouse import commits, compaction, purging
from stancehouse.warehouse.indexing import indexed_archive

pytestmark = pytest.mark.usefixtures("short_grace")
FARM = "https://farm.example/a"


def readable(path):
    if path.suffix == ".parquet":
        return pl.read_parquet(path, glob=False).write_json()
    return str(path.read_bytes())


def traces(warehouse, words):
    """Those of the words that any file of the workspace holds."""
    files = [path for path in warehouse.workspace.root.rglob("*") if path.is_file()]
    stored = "".join(map(readable, files)).lower()
    return [word for word in words if word in stored]


def test_purging_leaves_no_trace_and_withdraws_the_verdict(
    cli, add_documents, warehouse, prefect_api
):
    add_documents(("https://one.example/a", AGREES), ("https://two.example/a", ALSO_AGREES))
    claim = f"{CLAIM} at last"
    assert cli("check", claim, "--json").rows[0]["evidence"]
    of_the_page = ["eight months", "resurfac", "one.example"]
    assert traces(warehouse, of_the_page) == of_the_page

    assert cli("purge", "http://one.example/a/", "--yes").code == 0
    assert traces(warehouse, of_the_page) == []
    statuses = warehouse.query("SELECT status, verdict FROM claim_statuses")
    assert statuses.rows() == [("pending", None)]
    (report,) = cli("check", "--json").rows
    assert [item["source"] for item in report["evidence"]] == ["two.example"]

    assert traces(warehouse, ["at last"]) == ["at last"]
    assert artifacts_naming(prefect_api, claim)
    assert cli("purge", claim, "--yes").code == 0
    assert traces(warehouse, ["at last"]) == []
    assert not artifacts_naming(prefect_api, claim)

    warehouse.workspace.settings_file.write_text("[inbox]\nsettle_seconds = 0")
    warehouse.workspace.inbox.mkdir()
    (warehouse.workspace.inbox / "again.txt").write_text(f"{claim}\nOil rose")
    cli("ingest", "--sources")
    assert warehouse.query("SELECT text FROM claims").rows() == [("Oil rose",)]


def test_a_purge_takes_a_claim_out_of_more_than_a_page_of_summaries(
    cli, add_documents, prefect_api
):
    add_documents(*TWO_SOURCES)
    claim = f"{CLAIM} once more"
    cli("check", claim)
    (summary,) = artifacts_naming(prefect_api, claim)
    copy = {name: summary[name] for name in ("key", "type", "data")}
    create("artifacts", *[copy] * PREFECT_PAGE)
    assert len(artifacts_naming(prefect_api, claim)) > PREFECT_PAGE
    assert cli("purge", claim, "--yes").code == 0
    assert not artifacts_naming(prefect_api, claim)


def test_a_purge_takes_the_summary_of_the_run_that_it_waited_for(
    cli, add_documents, warehouse, prefect_api, monkeypatch
):
    add_documents(*TWO_SOURCES)
    claim = f"{CLAIM} at dusk"
    (report,) = cli("check", claim, "--json").rows
    waiting, checked, remove = threading.Event(), threading.Event(), purging.purge

    def after_the_run(warehouse, target=None):
        if target:
            waiting.set()
            assert checked.wait(60)
        return remove(warehouse, target)

    monkeypatch.setattr(purging, "purge", after_the_run)
    with ThreadPoolExecutor() as pool:
        purge = pool.submit(upkeep.purge, str(warehouse.workspace.root), [report["claim_id"]])
        assert waiting.wait(60)
        cli("check", claim, "--fresh")
        assert artifacts_naming(prefect_api, claim)
        checked.set()
    purge.result()
    assert not artifacts_naming(prefect_api, claim)


@pytest.mark.parametrize("target", [FARM, f"{CLAIM} on Monday"])
def test_a_purge_between_two_batches_harms_no_other_claim(
    cli, add_documents, warehouse, monkeypatch, target
):
    add_documents(*TWO_SOURCES, (FARM, UNRELATED))
    warehouse.workspace.settings_file.write_text("batch_size = 1")
    purges, conclude = [], passes.conclude
    with ThreadPoolExecutor() as pool:

        def concluding(*arguments, **options):
            if not purges:
                doomed = purging.find_target(warehouse, target)
                purges.append(pool.submit(purging.purge, warehouse, doomed))
            return conclude(*arguments, **options)

        monkeypatch.setattr(passes, "conclude", concluding)
        rows = cli("check", f"{CLAIM} after repairs", f"{CLAIM} on Monday", CLAIM, "--json").rows
        assert purges[0].done()
    purges[0].result()
    assert len(rows) == (3 if target == FARM else 2)
    assert rows[-1]["verdict"] == "supported"
    assert len(rows[-1]["evidence"]) == 2
    assert warehouse.query("FROM checks ANTI JOIN claims USING (claim_id)").is_empty()


@pytest.mark.parametrize("pattern", ["show.php?{}", "#!/story/{}", "news?id={}"])
def test_a_purge_takes_one_page_of_a_site_and_keeps_the_index(
    cli, add_documents, warehouse, pattern
):
    doomed, spared = (f"https://one.example/{pattern.format(number)}" for number in (101, 202))
    add_documents((doomed, AGREES), (spared, UNRELATED))
    index = warehouse.workspace.archive_index.stat().st_ino
    assert cli("purge", doomed, "--yes").code == 0
    assert warehouse.query("SELECT url FROM documents").rows() == [(spared,)]
    assert indexed_archive(warehouse).tf_df(["apricot", "bridg"]) == {"apricot": 1}
    assert warehouse.workspace.archive_index.stat().st_ino == index


def test_an_interrupted_purge_is_finished_by_the_next_run_and_no_compaction_undoes_it(
    cli, add_documents, warehouse, schedule, monkeypatch
):
    add_documents(*TWO_SOURCES)
    cli("check", CLAIM)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(commits, "retire", lambda *_: 1 / 0)
        purging.purge(warehouse, purging.find_target(warehouse, TWO_SOURCES[0][0]))
    assert warehouse.query("FROM documents").height == 2
    compaction.compact(warehouse)
    assert warehouse.query("FROM documents").height == 1
    assert schedule() == {CLAIM: "unverified"}
    assert b"resurfac" not in warehouse.workspace.archive_index.read_bytes()
    add_documents(*TWO_SOURCES)
    assert schedule() == {CLAIM: "supported"}
