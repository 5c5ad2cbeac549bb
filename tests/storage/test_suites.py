"""The workspace's Great Expectations project, used through the library's own API."""

import json
import re
import shutil
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
import pytest
from stories import CLAIM, TWO_SOURCES

from stancehouse.errors import QuarantineError
from stancehouse.expectations import project, results
from stancehouse.expectations.gate import BrokenSuiteError, commit_validated, readmit
from stancehouse.search.documents import make_document
from stancehouse.warehouse import backups, purging, quarantine, restoring
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

PAGE = (Path(__file__).parents[2] / "docs/validation.md").read_text()
LONG = "The port opened again on Monday, after a week of storms."


def add(warehouse, text, **columns):
    row = make_document(Article(text), "added", "test") | columns
    commit_validated(warehouse, {"documents": TABLES["documents"].frame([row])})
    return row["document_id"]


def texts(warehouse):
    return sorted(warehouse.query("FROM documents")["text"])


def suites(warehouse):
    return gx.get_context(project_root_dir=warehouse.workspace.root).suites


def expect(warehouse, name, *expectations):
    suites(warehouse).add_or_update(gx.ExpectationSuite(name, expectations=expectations))


def long_text(severity="critical"):
    return gxe.ExpectColumnValueLengthsToBeBetween(column="text", min_value=40, severity=severity)


def test_the_documented_suite_quarantines_and_warns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warehouse = Warehouse(Workspace.find())
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], {})
    with pytest.raises(QuarantineError, match=r"desk\.json: expect_column_values_to_not_be_null"):
        add(warehouse, LONG)
    add(warehouse, "Short.", url="https://one.example/")
    assert texts(warehouse) == ["Short."]
    assert warehouse.query(re.search(r"```sql\n(.*?)```", PAGE, re.S)[1]).rows() == [
        ("documents.desk", "expect_column_values_to_not_be_null", "url", "critical", 1),
        ("documents.desk", "expect_column_value_lengths_to_be_between", "text", "warning", 1),
    ]
    context = gx.get_context(project_root_dir=warehouse.workspace.root)
    assert len(context.validation_results_store.list_keys()) == 2


def test_our_expectations_come_back_and_the_users_stay(warehouse):
    add(warehouse, LONG)
    context = gx.get_context(project_root_dir=warehouse.workspace.root)
    assert context.config.analytics_enabled is False
    assert {suite.name for suite in context.suites.all()} == set(TABLES) - {"validations"}
    suite = context.suites.get("documents")
    ours = [one.configuration for one in suite.expectations]
    suite.add_expectation(long_text("info"))
    suite.delete_expectation(suite.expectations[0])
    loosened = next(one for one in suite.expectations if "ar" in getattr(one, "value_set", ()))
    loosened.value_set, loosened.severity = ["xx"], "info"
    loosened.save()
    with pytest.raises(QuarantineError, match="be_in_set on language"):
        add(warehouse, LONG + "!", language="xx")
    *renewed, own = suites(warehouse).get("documents").expectations
    assert [one.configuration for one in renewed] == ours
    assert own.min_value == 40

    add(warehouse, "Short.")
    last = warehouse.query("FROM validations ORDER BY row_id").row(-1, named=True)
    assert (last["outcome"], last["subject"]) == ("passed", "gx/expectations/documents.json")
    assert [one["severity"] for one in last["failed_expectations"]] == ["info"]
    shutil.rmtree(warehouse.workspace.gx_project)
    with pytest.raises(QuarantineError, match="not_be_null on source"):
        add(warehouse, LONG + "?", source=None)
    assert len(suites(warehouse).get("documents").expectations) == len(ours)


def test_an_upgrade_renews_the_suites_of_tables_that_have_no_batch(warehouse, monkeypatch):
    add(warehouse, LONG)
    suites(warehouse).get("fetches").add_expectation(gxe.ExpectColumnToExist(column="etag"))
    newer = {"type": "expect_column_to_exist", "kwargs": {"column": "url"}, "id": None}
    monkeypatch.setattr(project, "_our_expectations", lambda _: [newer])
    monkeypatch.setattr(project, "_our_version", lambda: "newer")
    add(warehouse, LONG + "!")
    assert [one.column for one in suites(warehouse).get("fetches").expectations] == ["url", "etag"]


def saved(kind, **arguments):
    return json.dumps({"expectations": [{"type": kind, "kwargs": arguments}]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("documents.json", '{"expectations": ['),
        ("documents.mine.json", "[]"),
        ("documents/mine.json", saved("expect_a_miracle")),
        ("documents/mine.json", saved("expect_column_to_exist", colum="text")),
        ("documents/mine.json", saved("expect_column_values_to_be_unique", column="txet")),
        ("documents/mine.json", saved("expect_column_to_exist", column={"$PARAMETER": "absent"})),
    ],
)
def test_a_broken_suite_is_named_and_its_batch_waits_until_it_is_mended(warehouse, name, content):
    path = warehouse.workspace.suites / name
    path.parent.mkdir(parents=True)
    path.write_text(content)
    for _ in range(2):
        with pytest.raises(BrokenSuiteError, match=re.escape(str(path))):
            add(warehouse, LONG)
    (refused,) = readmit(warehouse)
    assert str(path) in refused.problem
    assert (path.read_text(), texts(warehouse)) == (content, [])
    path.write_text(saved("expect_column_to_exist", column="text"), encoding="utf-8-sig")
    assert [one.row_count for one in readmit(warehouse)] == [1]
    assert (texts(warehouse), list(readmit(warehouse))) == ([LONG], [])


def test_a_readmitted_batch_does_not_put_an_old_verdict_over_a_newer_one(warehouse):
    def verdicts(verdict, *claim_ids):
        row = {"verdict": verdict, "partial": False, "reason": "r", "model_version": "m"}
        rows = [row | {"claim_id": one, "evidence": []} for one in claim_ids]
        return {"verdicts": TABLES["verdicts"].frame(rows)}

    strict = gxe.ExpectColumnValuesToBeInSet(column="verdict", value_set=["unverified"])
    expect(warehouse, "verdicts.mine", strict)
    with pytest.raises(QuarantineError):
        commit_validated(warehouse, verdicts("disputed", "weighed again", "waiting"))
    commit_validated(warehouse, verdicts("unverified", "weighed again"))
    suites(warehouse).delete("verdicts.mine")
    assert [one.row_count for one in readmit(warehouse)] == [1]
    assert dict(warehouse.query("SELECT claim_id, verdict FROM verdicts").rows()) == {
        "weighed again": "unverified",
        "waiting": "disputed",
    }


def test_a_check_warns_stops_at_a_broken_suite_and_goes_on_after_readmit(
    cli, add_documents, warehouse
):
    add_documents(*TWO_SOURCES)
    named = gxe.ExpectColumnValuesToNotBeNull(column="claimant", severity="warning")
    expect(warehouse, "sightings.mine", named)
    expect(warehouse, "verdicts.mine", gxe.ExpectColumnValuesToNotBeNull(column="verdikt"))
    stopped = cli("check", CLAIM, "--model", "fast")
    assert stopped.code != 0
    assert "verdicts/mine.json" in stopped.err
    assert "warning from gx/expectations/sightings/mine.json" in stopped.err
    assert warehouse.query("SELECT status FROM claim_states").item() == "pending"
    assert cli("readmit").code == 1
    suites(warehouse).delete("verdicts.mine")
    assert "Batches taken in: 1." in cli("readmit").out
    assert warehouse.query("SELECT status FROM claim_states").item() == "checked"
    assert [one["suite"] for one in cli("status", "--json").rows[0]["validations"]] == [
        "sightings.mine"
    ]


def test_an_inbox_file_that_is_quarantined_stops_no_run(warehouse, schedule):
    workspace = warehouse.workspace
    workspace.settings_file.write_text("inbox.settle_seconds = 0")
    expect(warehouse, "sightings.mine", long_text())
    workspace.inbox.mkdir()
    (workspace.inbox / "short.txt").write_text("Oil rose again")
    assert schedule() == {}
    assert not (workspace.inbox / "short.txt").exists()
    assert len(quarantine.batches(warehouse)) == 1


def test_results_are_few_and_small_and_a_purge_leaves_no_sample(
    warehouse, monkeypatch, short_grace
):
    def holders(text):
        paths = filter(Path.is_file, warehouse.workspace.gx_project.rglob("*"))
        return [path for path in paths if text.encode() in path.read_bytes()]

    monkeypatch.setattr(results, "KEPT_RESULTS", 2)
    brief = gxe.ExpectColumnValueLengthsToBeBetween(column="text", max_value=9, severity="warning")
    expect(warehouse, "documents.mine", brief)
    ids = [add(warehouse, f"Secret {number}. " + LONG * 1_000) for number in range(3)]
    assert [len(holders(f"Secret {number}")) for number in range(3)] == [0, 1, 1]
    assert holders("Secret 2")[0].stat().st_size < 5_000
    warehouse.workspace.built_data_docs.mkdir(exist_ok=True)
    (warehouse.workspace.built_data_docs / "page.html").write_text("Secret 2")
    purging.purge(warehouse, purging.target_of(warehouse, ids[2:]))
    assert holders("Secret 2") == []
    assert "Secret" not in warehouse.query("FROM validations").write_json()


def test_a_backup_has_the_users_suites_and_plugins_as_they_now_are(warehouse, tmp_path):
    folder, plugins = tmp_path / "backup", warehouse.workspace.plugins
    expect(warehouse, "documents.kept", long_text())
    expect(warehouse, "documents.deleted", long_text("warning"))
    add(warehouse, LONG)
    (plugins / "desk/__pycache__").mkdir(parents=True)
    (plugins / "desk/engine.py").write_text("LIMIT = 1")
    (plugins / "desk/__pycache__/engine.pyc").touch()
    backups.back_up(warehouse, folder)
    suites(warehouse).delete("documents.deleted")
    backups.back_up(warehouse, folder)
    new = Workspace(tmp_path / "new")
    restoring.restore(new, folder, replace=False)
    assert [path.name for path in new.plugins.rglob("*.py*")] == ["engine.py"]
    assert [path.name for path in (new.suites / "documents").iterdir()] == ["kept.json"]
    assert not new.validation_results.exists()
    with pytest.raises(QuarantineError, match=r"kept\.json"):
        add(Warehouse(new), "Short.")
