import json
import shutil
import time
from pathlib import Path

import duckdb
import polars as pl
import pytest

import stancehouse
from stancehouse.errors import InputError, QuarantineError, WarehouseError
from stancehouse.expectations.distribution import check_drift, check_labels
from stancehouse.expectations.gate import commit_validated
from stancehouse.search.documents import make_document
from stancehouse.settings import DriftSettings
from stancehouse.warehouse import written
from stancehouse.warehouse.reports import claim_reports
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES, VIEWS
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

DOCUMENT = make_document(Article("😀 Prices fell."), "added", "test")
IDS = {
    "pair_id": "p",
    "model_version": "m",
    "claim_id": "c",
    "document_id": DOCUMENT["document_id"],
}
STANCE = IDS | {"language": "en", "stance": "agree"}
STANCE |= {"p_agree": 0.7, "p_disagree": 0.1, "p_discuss": 0.1, "p_unrelated": 0.1}
PREDICTION = STANCE | {"evaluation_id": "e", "label_id": "l", "fold": 0, "label": "agree"}
RATIONALE = IDS | {"rank": 1, "start": 2, "end": 14, "text": "Prices fell."}
VERDICT = {"claim_id": "c", "partial": False, "reason": "r", "model_version": "m", "evidence": []}


def batch(**tables):
    return {name: TABLES[name].frame(rows) for name, rows in tables.items()}


def count(warehouse, view):
    return warehouse.query(f"SELECT count(*) FROM {view}").item()


def test_a_repeated_fact_adds_nothing(warehouse):
    rows = batch(documents=[DOCUMENT], stances=[STANCE], rationales=[RATIONALE])
    commit_validated(warehouse, rows)
    assert commit_validated(warehouse, rows)["validations"].is_empty()
    warehouse.commit(rows)
    assert [count(warehouse, view) for view in rows] == [1, 1, 1]
    # The wide expectations were enough, so no suite ran in full.
    assert warehouse.query("FROM validations")["result_file"].to_list() == [None] * 3


def test_events_go_from_a_to_b_and_back_even_if_the_clock_does(warehouse, monkeypatch):
    for hour, verdict in enumerate(["unverified", "disputed", "unverified", "disputed"]):
        monkeypatch.setattr(
            time, "time_ns", lambda hour=hour: (1_800_000_000 - 3600 * hour) * 10**9
        )
        warehouse.commit(batch(verdicts=[VERDICT | {"verdict": verdict}]))
        assert warehouse.query("SELECT verdict FROM verdicts").item() == verdict
    assert count(warehouse, "verdict_history") == 4


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        (batch(stances=[STANCE | {"stance": "maybe"}]), "be_in_set on stance"),
        (batch(stances=[STANCE | {"p_agree": float("nan")}]), "not_be_null on p_agree"),
        (batch(stances=[STANCE | {"p_agree": 1.3, "p_discuss": -0.5}]), "be_between on p_agree"),
        (batch(stances=[STANCE | {"claim_id": None}]), "not_be_null on claim_id"),
        (batch(stances=[STANCE | {"p_agree": 0.5}]), "probabilities_sum_to_one"),
        (batch(predictions=[PREDICTION | {"p_agree": 0.5}]), "probabilities_sum_to_one"),
        (batch(rationales=[RATIONALE | {"rank": -1}]), "be_between on rank"),
        (batch(verdicts=[VERDICT | {"confidence": 1.1}]), "be_between on confidence"),
        (batch(verdicts=[VERDICT | {"verdict": "unverified", "confidence": 1}]), "no_confidence"),
        (batch(stances=[STANCE, STANCE | {"stance": "discuss"}]), "key_is_unique"),
        (batch(rationales=[RATIONALE | {"start": 3, "end": 15}]), "offsets_give_the_text"),
        (batch(verdicts=[VERDICT | {"verdict": "supported"}]), "decided_with_a_quote"),
        ({"stances": pl.DataFrame([STANCE | {"p_agree": "high"}])}, "declaration on p_agree"),
    ],
)
def test_a_bad_batch_is_quarantined_whole(warehouse, tables, reason):
    with pytest.raises(QuarantineError):
        commit_validated(warehouse, batch(documents=[DOCUMENT]) | tables)
    (folder,) = (warehouse.root / "quarantine").iterdir()
    assert reason in (folder / "reason.txt").read_text()
    assert (folder / "documents.parquet").exists()
    assert count(warehouse, "documents") == 0
    assert (
        reason in warehouse.query("SELECT detail FROM validations WHERE outcome = 'failed'").item()
    )


def test_drift_warns_of_a_shift_and_passes_a_healthy_window(warehouse):
    def predict(stances, language="en"):
        rows = [
            STANCE | {"pair_id": f"{time.time_ns()}-{at}", "stance": stance, "language": language}
            for at, stance in enumerate(stances)
        ]
        warehouse.commit(batch(stances=rows))
        return check_drift(warehouse, "m", language, DriftSettings())["outcome"]

    usual = ["agree"] * 2 + ["disagree", "discuss"] + ["unrelated"] * 6
    assert predict(usual * 59) == "too few"
    assert predict(usual * 10) == "passed"
    assert predict(["disagree"] * 150, "ar") == "too few"
    assert predict(["disagree"] * 150) == "warning"
    pinned = DriftSettings(
        reference={"ar": {"agree": 0.2, "disagree": 0, "discuss": 0.1, "unrelated": 0.7}}
    )
    assert check_drift(warehouse, "m", "ar", pinned)["outcome"] == "warning"


def test_a_folds_labels_are_checked_against_its_corpus():
    whole = ["agree", "disagree", "discuss", "unrelated"] * 100
    folds = [whole[:120], ["agree"] * 100 + whole[:20], ["agree"] * 120, [*whole[:120], "maybe"]]
    assert [check_labels("f", fold, whole)["outcome"] for fold in folds] == [
        "passed",
        "warning",
        "warning",
        "failed",
    ]


def test_a_plain_client_reads_a_moved_workspace_and_blocks_nothing(warehouse, tmp_path):
    shutil.move(warehouse.workspace.root, tmp_path / "moved=1")
    moved = Warehouse(Workspace(tmp_path / "moved=1"))
    client = duckdb.connect(tmp_path / "analyst.duckdb")
    client.execute((moved.workspace.root / "views.sql").read_text())
    notebook = stancehouse.connect(moved.workspace.root)
    moved.commit(batch(documents=[DOCUMENT]))
    for connection in (client, notebook):
        assert connection.execute("SELECT count(*) FROM documents").fetchone() == (1,)


def test_a_failed_write_leaves_nothing(warehouse, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(WarehouseError, match="No space"):
        warehouse.commit(batch(documents=[DOCUMENT], stances=[STANCE]))
    assert (count(warehouse, "documents"), list(warehouse.staging.iterdir())) == (0, [])


def test_a_damaged_file_is_named(warehouse):
    warehouse.commit(batch(documents=[DOCUMENT]))
    path = max(warehouse.commits.iterdir()) / "documents.parquet"
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(WarehouseError, match=path.parent.name):
        count(warehouse, "documents")
    with pytest.raises(WarehouseError, match=path.parent.name):
        warehouse.texts([DOCUMENT["document_id"]])


def test_a_query_of_one_claim_opens_no_commit_that_we_wrote_about_another(warehouse):
    for claim_id in "abac":
        warehouse.append(verdicts=[VERDICT | {"claim_id": claim_id}])
    # As if another process had written the first.
    first, of_b, *_ = warehouse.ledger.present()
    del written._claims_of[first]
    (warehouse.commits / of_b / "verdicts.parquet").write_bytes(b"unreadable")
    history = warehouse.query("SELECT claim_id FROM verdict_history", claim_id=["a", "c", "d"])
    assert sorted(history["claim_id"]) == ["a", "a", "c"]


def test_a_text_is_read_though_its_commit_is_merged_after_the_listing(warehouse, monkeypatch):
    warehouse.commit(batch(documents=[DOCUMENT]))
    listings = [warehouse.holders("documents"), ("retired",)]
    monkeypatch.setattr(warehouse, "holders", lambda _: listings.pop())
    assert warehouse.texts([DOCUMENT["document_id"], "x"]) == {IDS["document_id"]: DOCUMENT["text"]}


def test_a_newer_format_is_refused_untouched_and_a_typo_creates_nothing(warehouse, tmp_path):
    (warehouse.root / "format.json").write_text(json.dumps({"format": 99}))
    views = warehouse.workspace.root / "views.sql"
    views.write_text("newer")
    with pytest.raises(WarehouseError, match="format 99"):
        Warehouse(warehouse.workspace)
    with pytest.raises(InputError, match="no workspace"):
        stancehouse.connect(tmp_path / "typo")
    assert (views.read_text(), (tmp_path / "typo").exists()) == ("newer", False)


def test_a_workspace_of_format_1_opens_whole(tmp_path):
    """The fixture is the demo's warehouse as format 1 stored it. Never regenerate it."""
    shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "warehouse")
    warehouse = Warehouse(Workspace(tmp_path))
    sizes = {name: count(warehouse, name) for name in (*TABLES, *VIEWS)}
    assert [sizes[name] for name in ("claims", "documents", "verdicts")] == [12, 32, 12]
    reports = claim_reports(warehouse, warehouse.query("FROM claims")["claim_id"].to_list())
    quotes = [
        item["rationale"] for r in reports if r["verdict"] == "refuted" for item in r["evidence"]
    ]
    assert quotes
    assert set(warehouse.query("FROM validations")["failed_expectations"].to_list()) == {None}
    assert all(quotes)
    assert {r["confidence"] for r in reports if r["verdict"] == "unverified"} == {None}


def test_the_ends_of_a_table_hold_each_row_once_while_a_compaction_doubles_them(warehouse):
    rows = [STANCE | {"pair_id": f"{number:03}"} for number in range(100)]
    warehouse.append(stances=[*rows, STANCE | {"language": "ar"}])
    commit = max(warehouse.commits.iterdir())
    shutil.copytree(commit, f"{commit}0")
    ends = warehouse.ends("stances", "pair_id", 2, language=["en"])
    assert ends.to_list() == ["000", "001", "098", "099"]
