"""After the first check, these tests run only what the schedule would run."""

import shutil
from datetime import date
from pathlib import Path

import pytest
from stories import AGREES, ALSO_AGREES, CLAIM, DEBUNK, DISAGREES, TWO_SOURCES, UNRELATED

from stancehouse.stance.trained import Trained
from stancehouse.warehouse import editing, labelling

OTHER_CLAIM = "Apricot growers formed a cooperative"


@pytest.fixture
def supported(cli, add_documents):
    add_documents(*TWO_SOURCES)
    (report,) = cli("check", CLAIM, "--json").rows
    assert report["verdict"] == "supported"
    return report


@pytest.fixture
def no_model(monkeypatch):
    """From its first use on, any reading by a model is an error."""

    def forbid():
        monkeypatch.setattr(Trained, "judge_reading", lambda *_: pytest.fail("a model read"))

    return forbid


def drop_in_inbox(warehouse, content):
    warehouse.workspace.settings_file.write_text("inbox.settle_seconds = 0")
    warehouse.workspace.inbox.mkdir(exist_ok=True)
    (warehouse.workspace.inbox / "claims.csv").write_text(content)


def label(report, stance, **more):
    return [
        labelling.label_row(report["claim_id"], item["document_id"], stance, [(0, 20)]) | more
        for item in report["evidence"]
    ]


def test_a_sighting_that_calls_it_a_video_sends_it_to_an_editor(supported, warehouse, schedule):
    drop_in_inbox(warehouse, f"claim,url\nA video claims that {CLAIM},https://one.example/a")
    assert schedule() == {CLAIM: "needs_editor"}
    assert warehouse.query("SELECT source FROM evidence").rows() == [("two.example",)]


def test_a_claim_about_today_that_returns_years_later_loses_its_support(
    cli, add_documents, warehouse, schedule, later
):
    today = date.today().isoformat()
    add_documents(
        ("https://one.example/a", AGREES.replace("on Monday", "today"), today),
        ("https://two.example/a", ALSO_AGREES.replace("traffic", "traffic today"), today),
    )
    drop_in_inbox(warehouse, f"claim\n{CLAIM} today")
    assert schedule() == {f"{CLAIM} today": "supported"}
    later(640)
    drop_in_inbox(warehouse, f"claim\n{CLAIM} today")
    assert schedule() == {f"{CLAIM} today": "unverified"}
    assert set(warehouse.query("SELECT note_code FROM evidence")["note_code"]) == {"too_old"}


def test_votes_overturn_it_and_a_ruling_restores_it_with_no_model_or_search(
    supported, warehouse, schedule, no_model
):
    no_model()
    for annotator in "abc":
        labelling.record(warehouse, label(supported, "disagree", annotator=annotator))
    assert schedule() == {CLAIM: "refuted"}
    labelling.record(warehouse, rulings=label(supported, "agree", gold=False, editor="e"))
    assert schedule() == {CLAIM: "supported"}
    assert warehouse.query("FROM gathering_history").height == 1


def test_a_source_rating_reaches_only_the_claims_that_cite_it(
    cli, add_documents, warehouse, schedule, no_model
):
    add_documents(*TWO_SOURCES, ("https://farm.example/a", UNRELATED))
    cli("check", CLAIM, OTHER_CLAIM)
    no_model()
    before = warehouse.ledger.latest()
    warehouse.append(source_ratings=[{"source": "two.example", "rating": "fake", "weight": 0.0}])
    assert schedule()[CLAIM] == "unverified"
    weighed = "SELECT text FROM weighings w JOIN claims USING (claim_id) WHERE w.through > ?"
    assert warehouse.query(weighed, [before]).rows() == [(CLAIM,)]


def test_a_rating_of_one_claim_moves_its_sources_weight_on_another(
    supported, cli, warehouse, schedule
):
    (other,) = cli("check", "The Marwan Bridge has reopened", "--json").rows
    labelling.record(warehouse, rulings=label(other, "agree", gold=False, editor="e"))
    weights = "SELECT DISTINCT weight FROM evidence"
    for rating, weight in (("false", 0.8571), (None, 1)):
        editing.rate(warehouse, other["claim_id"], rating, "", "e")
        schedule()
        assert warehouse.query(weights, claim_id=[supported["claim_id"]]).item() == weight
        assert warehouse.query(weights, claim_id=[other["claim_id"]]).item() == 1


def test_a_setting_and_its_undoing_each_show_in_the_verdict_and_in_pairs(
    supported, warehouse, schedule, no_model
):
    no_model()
    for excluded, verdict, dropped in (
        ("['two.example']", "unverified", {None, "an excluded source"}),
        ("[]", "supported", {None}),
    ):
        warehouse.workspace.settings_file.write_text(f"search.excluded_sources = {excluded}")
        assert schedule() == {CLAIM: verdict}
        assert set(warehouse.query("SELECT drop_reason FROM pairs")["drop_reason"]) == dropped
    assert warehouse.query("FROM stances JOIN pairs USING (pair_id)").height == 2


def test_an_exclusion_that_is_lifted_has_the_page_read(cli, add_documents, warehouse, schedule):
    add_documents(*TWO_SOURCES)
    warehouse.workspace.settings_file.write_text("search.excluded_sources = ['two.example']")
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "unverified"
    warehouse.workspace.settings_file.write_text("")
    assert schedule() == {CLAIM: "supported"}
    assert warehouse.query("FROM verdict_history").height == 2


def test_another_model_judges_the_newest_claims_first_and_spares_one_that_named_its_own(
    supported, cli, warehouse, schedule
):
    cli("check", f"{CLAIM} on Monday", "--model", "accurate")
    cli("check", f"{CLAIM} after repairs")
    warehouse.workspace.settings_file.write_text("model = 'fast'\nverdict.rereads_per_run = 1")
    models = "SELECT split_part(model_version, '-', 1) FROM claim_states ORDER BY text"
    for expected in (["accurate", "fast", "accurate"], ["fast", "fast", "accurate"]):
        schedule()
        assert warehouse.query(models).to_series().to_list() == expected


def test_a_promotion_and_its_rollback_each_reach_a_checked_claim(
    cli, add_documents, warehouse, schedule, no_model
):
    shutil.rmtree(warehouse.root)
    fixture = Path(__file__).parents[1] / "learning" / "first-release.tar.gz"
    shutil.unpack_archive(fixture, warehouse.workspace.root, filter="data")
    warehouse.workspace.settings_file.write_text("model = 'fast'")
    add_documents(*TWO_SOURCES)
    trained = cli("check", CLAIM, "--json").rows[0]["model_version"]
    judged_by = "SELECT model_version FROM claim_states"
    cli("models", "promote", "starter")
    schedule()
    assert warehouse.query(judged_by).item() != trained
    no_model()
    cli("models", "rollback")
    schedule()
    assert warehouse.query(judged_by).item() == trained


def test_a_change_to_the_code_that_judges_is_another_model(
    supported, warehouse, schedule, monkeypatch
):
    monkeypatch.setattr("stancehouse.stance.trained.judging_code", lambda: "a mended splitter")
    assert schedule() == {CLAIM: "supported"}
    assert warehouse.query("SELECT DISTINCT model_version FROM stances").height == 2


@pytest.mark.parametrize(
    "debunk", [DEBUNK, "نفت البلدية إعادة فتح جسر مروان أمام حركة المرور، وقالت إن الخبر كاذب."]
)
def test_a_newly_archived_debunk_reaches_its_claim_and_no_other(
    cli, add_documents, warehouse, schedule, debunk
):
    add_documents(*TWO_SOURCES, ("https://farm.example/a", UNRELATED))
    cli("check", CLAIM, OTHER_CLAIM)
    add_documents(("https://city.example/denial", debunk, "2025-03-12"))
    assert schedule()[CLAIM] == "disputed"
    checks = "SELECT text, count(*) FROM check_history JOIN claims USING (claim_id) GROUP BY 1"
    assert dict(warehouse.query(checks).rows())[OTHER_CLAIM] == 1
    settled = warehouse.ledger.latest()
    schedule()
    assert warehouse.ledger.latest() == settled


def test_a_corrected_page_that_is_added_replaces_its_earlier_version(
    supported, add_documents, warehouse, schedule
):
    add_documents(("http://www.two.example/a/", "This article has been withdrawn.", "2025-03-11"))
    assert schedule() == {CLAIM: "unverified"}
    assert warehouse.query("FROM documents").height == 3
    assert "replaced" in warehouse.query("SELECT drop_code FROM pairs")["drop_code"]


def test_texts_of_one_import_or_of_a_bare_site_replace_nothing(add_documents, warehouse):
    add_documents(("https://one.example/a", AGREES), ("https://one.example/a", UNRELATED))
    for text in (ALSO_AGREES, DISAGREES):
        add_documents(("https://two.example/", text))
    assert warehouse.query("FROM replacements").is_empty()


def test_a_claim_that_had_nothing_to_search_waits_quietly_for_an_archive(
    cli, add_documents, warehouse, schedule
):
    for _ in range(4):
        cli("check", CLAIM)
    waiting = warehouse.ledger.latest()
    assert (schedule(), warehouse.ledger.latest()) == ({CLAIM: "pending"}, waiting)
    add_documents(*TWO_SOURCES)
    assert schedule() == {CLAIM: "supported"}


def test_the_view_knows_what_is_dismissed_and_what_the_editor_said(
    supported, cli, warehouse, schedule
):
    dismissed = editing.submit(warehouse, OTHER_CLAIM, None)
    editing.dismiss(warehouse, [dismissed], "e")
    editing.rate(warehouse, supported["claim_id"], "false", "", "e")
    assert schedule() == {CLAIM: "supported", OTHER_CLAIM: "dismissed"}
    rows = warehouse.query(
        "SELECT editor_rating, dismissed, retry FROM claim_statuses ORDER BY text"
    )
    assert rows.rows() == [(None, True, False), ("false", False, False)]
    counts = cli("status", "--json").rows[0]["claims"]
    assert [row["status"] for row in counts] == ["checked", "dismissed"]


def test_a_claim_with_closer_documents_than_a_search_gives_takes_no_more(
    cli, add_documents, warehouse, schedule
):
    warehouse.workspace.settings_file.write_text("search.results = 2")
    add_documents(*((f"https://s{n}.example/a", f"{CLAIM}. It has {n} lanes.") for n in (2, 4)))
    cli("check", CLAIM)
    add_documents(("https://three.example/a", ALSO_AGREES))
    schedule()
    assert warehouse.query("FROM candidates").height == 2
