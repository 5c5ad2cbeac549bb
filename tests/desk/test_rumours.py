"""Rumours, through the functions that the pages call."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import CLAIM, DEBUNK, TWO_SOURCES

from stancehouse.claims.rumours import Rumours, Tie
from stancehouse.errors import InputError
from stancehouse.warehouse import editing, labelling, purging
from stancehouse.warehouse.cases import load_cases, stored_claims
from stancehouse.warehouse.receiving import receive
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

PORT = "The port of Marenna closed for three days"


def held(warehouse, claim_id, columns="editor_rating, editor_note, owner"):
    return warehouse.query(f"SELECT {columns} FROM claim_states", claim_id=[claim_id]).row(0)


def submitted(warehouse, *texts):
    return [
        editing.submit(warehouse, text, f"https://s{at}.example/") for at, text in enumerate(texts)
    ]


def test_a_new_wording_keeps_the_desks_work_and_its_verdict(
    cli, add_documents, warehouse, schedule
):
    add_documents(*TWO_SOURCES)
    (report,) = cli("check", CLAIM, "--json").rows
    old, pages = report["claim_id"], [item["document_id"] for item in report["evidence"]]
    rulings = [labelling.label_row(old, page, "unrelated", ()) for page in pages]
    labelling.record(warehouse, rulings=[row | {"gold": False, "editor": "e"} for row in rulings])
    editing.attach(warehouse, old, Article(DEBUNK), "e")
    editing.assign(warehouse, [old], "night desk", "e")
    editing.rate(warehouse, old, "false", "Ask the council", "e")
    text = "The Marwan Bridge has reopened"
    (new,) = editing.reword(warehouse, old, [text], "e")
    assert schedule()[text] != "supported"
    assert held(warehouse, new) == ("false", "Ask the council", "night desk")
    sides = "SELECT list(DISTINCT stance) FROM evidence"
    assert warehouse.query(sides, claim_id=[new]).item().to_list() == ["disagree"]
    assert warehouse.query("SELECT claim_id FROM truths").rows() == [(new,)]
    weights = warehouse.query("SELECT DISTINCT weight FROM evidence", claim_id=[old, new])
    assert weights.item() == 1
    # A later word under the old wording reaches the new one.
    labelling.record(
        warehouse, rulings=[row | {"stance": None, "gold": False, "editor": "e"} for row in rulings]
    )
    schedule()
    assert "agree" in warehouse.query(sides, claim_id=[new]).item().to_list()


def test_a_reworded_rumour_has_one_review_and_a_split_one_has_its_parts(cli, warehouse, tmp_path):
    port, both = submitted(warehouse, PORT, "The dam opened and taxes were raised")
    for claim_id in (port, both):
        editing.rate(warehouse, claim_id, "false", "", "e")
    (new,) = editing.reword(warehouse, port, ["The port of Marenna was shut in March"], "e")
    editing.rate(warehouse, new, "true", "", "e")
    editing.reword(warehouse, both, ["The dam opened", "Taxes were raised"], "e")
    cli("export", "claimreview", out := tmp_path / "reviews.json")
    reviews = json.loads(out.read_text())
    assert {one["claimReviewed"]: one["reviewRating"]["alternateName"] for one in reviews} == {
        "The port of Marenna was shut in March": "true",
        "The dam opened": "false",
        "Taxes were raised": "false",
    }
    assert warehouse.query("SELECT claim_id, truth FROM truths").rows() == [(new, True)]


def test_a_denial_of_the_whole_is_no_denial_of_each_part(warehouse):
    (both,) = submitted(warehouse, "The dam opened and taxes were raised")
    for text in ("The dam never opened.", "Apricots are ripe."):
        editing.attach(warehouse, both, Article(text), "e")
    pages = warehouse.query("SELECT document_id FROM documents ORDER BY row_id")["document_id"]
    rulings = [
        labelling.label_row(both, page, stance, [(0, 8)]) | {"gold": False, "editor": "e"}
        for page, stance in zip(pages, ("disagree", "unrelated"), strict=True)
    ]
    labelling.record(warehouse, rulings=rulings)
    _, taxes = editing.reword(warehouse, both, ["The dam opened", "Taxes were raised"], "e")
    (case,) = load_cases(warehouse, stored_claims(warehouse, [taxes]))
    assert [one.label and one.label.stance for one in case.candidates] == [None, "unrelated"]
    assert len({one.document.source for one in case.candidates}) == 2


def test_a_merge_keeps_the_rating_and_both_notes_and_refuses_two_ratings(warehouse):
    old, rated, other = submitted(warehouse, "Oil rose", "Crude is dearer", "Fuel costs more")
    editing.rate(warehouse, rated, "false", "Asked the ministry", "e")
    editing.rate(warehouse, old, None, "Seen on the radio", "e")
    editing.assign(warehouse, [old], "night desk", "e")
    editing.rate(warehouse, other, "true", "", "e")
    assert editing.merge(warehouse, [old, rated], "e") == rated
    together = ("false", "Asked the ministry\n\nSeen on the radio", "night desk")
    assert held(warehouse, rated) == held(warehouse, old) == together
    with pytest.raises(InputError, match="rated differently"):
        editing.merge(warehouse, [old, other], "e")
    editing.rate(warehouse, old, None, "", "e")
    editing.assign(warehouse, [old], None, "e")
    assert held(warehouse, rated) == (None, None, None)
    editing.restore(warehouse, [old], "e")
    assert held(warehouse, old) == (None, "Seen on the radio", "night desk")
    assert stored_claims(warehouse, [rated])[0].origins == ["https://s1.example/"]


def test_a_respelling_shows_and_can_be_typed_back(warehouse):
    (claim_id,) = submitted(warehouse, "اغلق ميناء زهران")
    for text in ("أغلق ميناء زهران", "اغلق ميناء زهران", "أغلق ميناء زهران"):
        assert editing.reword(warehouse, claim_id, [text], "e") == [claim_id]
        assert held(warehouse, claim_id, "text, dismissed") == (text, False)


def test_going_back_to_an_earlier_wording_keeps_the_later_rating(warehouse):
    (first,) = submitted(warehouse, "Oil rose")
    editing.rate(warehouse, first, "true", "", "e")
    (second,) = editing.reword(warehouse, first, ["Crude is dearer"], "e")
    editing.rate(warehouse, second, "false", "", "e")
    editing.reword(warehouse, second, ["Oil rose"], "e")
    assert held(warehouse, first, "editor_rating, dismissed, rumour_id") == ("false", False, first)


def test_a_rumour_that_returns_shows_its_rating_and_its_opposite_does_not(warehouse):
    (port,) = submitted(warehouse, PORT)
    editing.rate(warehouse, port, "false", "", "e")
    again = "Port of Marenna closed for 3 days"
    others = [PORT.replace("three", "five"), PORT.replace("closed", "has not closed")]
    ids = [receive(warehouse, {"claim": text}, "api").claim_id for text in (again, *others)]
    assert [held(warehouse, one, "editor_rating, rumour_id") for one in ids] == [
        ("false", port),
        *((None, one) for one in ids[1:]),
    ]
    editing.separate(warehouse, ids[:1], "e")
    editing.submit(warehouse, again, None)
    assert held(warehouse, ids[0], "editor_rating, rumour_id") == (None, ids[0])


def test_a_run_gathers_new_wordings_under_one(cli, warehouse):
    reports = cli("check", PORT, "Port of Marenna closed for 3 days", "Oil rose", "--json").rows
    rumours = [report["rumour_id"] for report in reports]
    assert rumours[0] == rumours[1] != rumours[2]


def test_a_purged_wordings_note_leaves_its_rumour(warehouse):
    kept, gone = submitted(warehouse, "Oil rose", "Crude is dearer")
    editing.rate(warehouse, kept, "false", "Asked the ministry", "e")
    editing.rate(warehouse, gone, None, "A private address", "e")
    editing.merge(warehouse, [kept, gone], "e")
    purging.purge(warehouse, purging.target_of(warehouse, [gone]))
    assert held(warehouse, kept) == ("false", "Asked the ministry", None)
    stored = warehouse.query(f"FROM {warehouse.stored_rows('wordings')}").write_json()
    assert "private" not in stored


def test_ties_whose_undoing_was_lost_make_no_ring():
    ties = [Tie("a", "b", "merged"), Tie("a", "c", "merged"), Tie("c", "a", "merged")]
    rumours = Rumours(tie._replace(row_id=str(at)) for at, tie in enumerate(ties))
    assert [rumours.lead(one) for one in "abc"] == ["b", "b", "b"]


def views(warehouse):
    states = warehouse.query("FROM claim_states WHERE wanted ORDER BY claim_id")
    claim_ids = states["claim_id"].to_list()
    cases = load_cases(warehouse, stored_claims(warehouse, claim_ids))
    return states.rows(), cases, sorted(warehouse.query("FROM truths").rows())


EDITS = st.tuples(st.sampled_from(["reword", "split", "merge"]), *[st.integers(0, 9)] * 2)


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.lists(EDITS, min_size=3, max_size=5))
def test_undoing_any_edits_gives_back_each_earlier_state(edits):
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(Workspace(Path(folder)))
        oil, gas, dam = submitted(warehouse, "Oil rose", "Gas fell", "The dam opened")
        editing.rate(warehouse, oil, "false", "Asked the ministry", "e")
        editing.assign(warehouse, [gas], "night desk", "e")
        editing.attach(warehouse, dam, Article("The dam is still shut."), "e")
        undoing = []
        for number, (kind, one, other) in enumerate(edits):
            listed = "SELECT claim_id FROM claim_statuses WHERE NOT dismissed ORDER BY text"
            leads = warehouse.query(listed)["claim_id"].to_list()
            first, second = leads[one % len(leads)], leads[other % len(leads)]
            before = views(warehouse)
            if kind == "merge" and first != second:
                (first,) = {first, second} - {editing.merge(warehouse, [first, second], "e")}
            else:
                lines = [f"Bread costs {number} more", f"Rice costs {number} less"]
                editing.reword(warehouse, first, lines if kind == "split" else lines[:1], "e")
            assert views(warehouse) != before
            undoing.append((first, before))
        for claim_id, before in reversed(undoing):
            editing.separate(warehouse, [claim_id], "e")
            assert views(warehouse) == before
