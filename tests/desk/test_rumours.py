"""Rumours, through the functions that the pages call."""

import pytest

from stancehouse.claims.rumours import Rumours, Tie
from stancehouse.errors import InputError
from stancehouse.search.documents import make_document
from stancehouse.warehouse import editing, labelling, origins, purging
from stancehouse.warehouse.cases import load_cases, stored_claims
from stancehouse.warehouse.receiving import receive
from stancehouse.web.extraction import Article

PORT = "The port of Marenna closed for three days"


def held(warehouse, claim_id, columns="editor_rating, editor_note, owner"):
    return warehouse.query(f"SELECT {columns} FROM claim_states", claim_id=[claim_id]).row(0)


def submitted(warehouse, *texts):
    return [
        editing.submit(warehouse, text, f"https://s{at}.example/") for at, text in enumerate(texts)
    ]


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


def test_a_ruling_that_is_made_again_outranks_a_later_one_on_another_wording(warehouse):
    kept, other = submitted(warehouse, "Oil rose", "Crude is dearer")
    editing.attach(warehouse, kept, Article("Apricots are ripe."), "e")
    page = warehouse.query("SELECT document_id FROM documents").item()
    editing.merge(warehouse, [kept, other], "e")
    for claim_id, stance in ((kept, "unrelated"), (other, "discuss"), (kept, "unrelated")):
        ruling = labelling.label_row(claim_id, page, stance, ()) | {"gold": False, "editor": "e"}
        labelling.record(warehouse, rulings=[ruling])
        (case,) = load_cases(warehouse, stored_claims(warehouse, [kept]))
        assert case.candidates[0].label.stance == stance


def test_removing_a_short_link_frees_the_page_that_it_led_to_unless_another_origin_names_it(
    warehouse,
):
    short, long = "https://short.example/x", "https://rumour.example/a"
    claim_id = editing.submit(warehouse, PORT, short)
    page = make_document(Article(PORT, url=long), "fetched", "rumour.example")
    ids = {"claim_id": claim_id, "document_id": page["document_id"]}
    warehouse.append(
        documents=[page], fetches=[ids | {"url": short}], candidates=[ids | {"role": "origin"}]
    )

    def origin_pages():
        (case,) = load_cases(warehouse, stored_claims(warehouse, [claim_id]))
        return [one.url for one in case.origin_pages]

    assert origin_pages() == [long]
    origins.set_removed(warehouse, claim_id, short, True, "e")
    assert (origin_pages(), held(warehouse, claim_id, "origin_url")) == ([], (None,))
    editing.submit(warehouse, PORT, long)
    assert (origin_pages(), held(warehouse, claim_id, "origin_url")) == ([long], (long,))
    with pytest.raises(InputError, match="no such origin"):
        origins.set_removed(warehouse, claim_id, "https://other.example/", True, "e")


def test_a_merge_keeps_both_notes_and_refuses_two_ratings(warehouse):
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
