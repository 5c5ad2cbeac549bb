"""Every edit that a desk can make, in any order, and then undone from the last to the first."""

import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from stancehouse.warehouse import editing, labelling, origins, publishing
from stancehouse.warehouse.cases import load_cases, stored_claims
from stancehouse.warehouse.rumours import read_rumours
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

# These say who wrote last and when, which an undoing changes too.
STAMPS = ("editor", "rated_at", "last_seen_at", "sighting_count")


def views(warehouse):
    """By claim id, all that the desk can see of each claim."""
    states = warehouse.query("FROM claim_states WHERE wanted").drop(STAMPS)
    seen = states.rows_by_key("claim_id", named=True, unique=True, include_key=True)
    rumours = read_rumours(warehouse)
    pictures = warehouse.query("FROM pictures ORDER BY row_id")
    summaries = {one["claim_id"]: one["summary"] for one in publishing.rated_rumours(warehouse)}
    for case in load_cases(warehouse, stored_claims(warehouse, list(seen))):
        claim_id = case.claim.claim_id
        own_pictures = pictures.filter(pl.col("claim_id").is_in(rumours.family(claim_id)))
        seen[claim_id] |= {
            "claim": replace(case.claim, truth=None),
            "truth": case.claim.truth,
            "pages": {one.document.document_id: one for one in case.candidates if one.attached},
            "picture": own_pictures["url"].last(),
            "summary": summaries.get(claim_id),
        }
    return seen


class Desk:
    """Each edit takes a rumour's lead as `views` shows it, and returns what undoes the edit.

    A rating, a note, an owner, a picture and a summary are undone by typing them back. What is
    typed stays with the claim that led, so `retyped` names the fields that this may leave on it
    once a merge is undone, and the truth that it confirms on a part of a split claim.
    """

    def __init__(self, warehouse):
        self.warehouse, self.retyped, self.merged_into, self.parts = warehouse, [], set(), set()

    def _retyping(self, lead, *fields):
        if lead["claim_id"] in self.merged_into:
            self.retyped += [(lead["claim_id"], field) for field in fields]

    def _rewrite(self, lead, lines):
        made = editing.reword(self.warehouse, lead["claim_id"], lines, "e")
        if len(made) > 1 or lead["claim_id"] in self.parts:
            self.parts.update(made)
        return lambda: editing.separate(self.warehouse, [lead["claim_id"]], "e")

    def reword(self, lead, _):
        return self._rewrite(lead, ["Bread costs more"])

    def split(self, lead, _):
        return self._rewrite(lead, ["Rice costs less", "Tea sold out"])

    def respell(self, lead, _):
        editing.reword(self.warehouse, lead["claim_id"], [lead["text"].upper()], "e")
        return lambda: editing.reword(self.warehouse, lead["claim_id"], [lead["text"]], "e")

    def merge(self, lead, others):
        other = next(one for one in others if one["editor_rating"] is None)
        both = {lead["claim_id"], other["claim_id"]}
        kept = editing.merge(self.warehouse, list(both), "e")
        self.merged_into.add(kept)
        if both & self.parts:
            self.parts.add(kept)
        return lambda: editing.restore(self.warehouse, list(both - {kept}), "e")

    def dismiss(self, lead, _):
        editing.dismiss(self.warehouse, [lead["claim_id"]], "e")
        return lambda: editing.restore(self.warehouse, [lead["claim_id"]], "e")

    def _rate(self, lead, rating, note):
        editing.rate(self.warehouse, lead["claim_id"], rating, note, "e")
        self._retyping(lead, "editor_note")
        if lead["claim_id"] in self.parts:
            self.retyped.append((lead["claim_id"], "truth"))
        before = (lead["editor_rating"], lead["editor_note"] or "")
        return lambda: editing.rate(self.warehouse, lead["claim_id"], *before, "e")

    def rate(self, lead, _):
        return self._rate(lead, "true", lead["editor_note"] or "")

    def note(self, lead, _):
        return self._rate(lead, lead["editor_rating"], "Call back")

    def assign(self, lead, _):
        editing.assign(self.warehouse, [lead["claim_id"]], "day desk", "e")
        self._retyping(lead, "owner")
        return lambda: editing.assign(self.warehouse, [lead["claim_id"]], lead["owner"], "e")

    def attach(self, lead, _):
        editing.attach(self.warehouse, lead["claim_id"], Article("Nobody saw it."), "e")
        page = self.warehouse.query("SELECT arg_max(document_id, row_id) FROM documents").item()
        return lambda: editing.detach(self.warehouse, lead["claim_id"], page, "e")

    def rule(self, lead, _):
        ruling = labelling.label_row(lead["claim_id"], min(lead["pages"]), "unrelated", ())
        ruling |= {"gold": False, "editor": "e"}
        labelling.record(self.warehouse, rulings=[ruling])
        return lambda: labelling.record(self.warehouse, rulings=[ruling | {"stance": None}])

    def remove_origin(self, lead, _):
        origin = (self.warehouse, lead["claim_id"], lead["claim"].origins[0])
        origins.set_removed(*origin, True, "e")
        return lambda: origins.set_removed(*origin, False, "e")

    def picture(self, lead, _):
        row = {"claim_id": lead["claim_id"], "editor": "e"}
        self.warehouse.append(pictures=[row | {"url": "https://img.example/a.jpg"}])
        return lambda: self.warehouse.append(pictures=[row | {"url": lead["picture"]}])

    def publish(self, lead, others):
        rated = next(one for one in (lead, *others) if one["editor_rating"])
        publishing.publish(self.warehouse, rated["claim_id"], "It did not.", [], "e")
        return lambda: publishing.publish(self.warehouse, rated["claim_id"], "", [], "e")

    def comparable(self, seen):
        return {
            claim_id: {
                field: value
                for field, value in claim.items()
                if (claim["rumour_id"], field) not in self.retyped
            }
            for claim_id, claim in seen.items()
        }


EDITS = (
    *(Desk.reword, Desk.rule, Desk.remove_origin, Desk.merge, Desk.note, Desk.assign, Desk.picture),
    *(Desk.publish, Desk.split, Desk.rate, Desk.attach, Desk.respell, Desk.dismiss),
)
# Enough that a rated rumour and two unrated ones are left, whatever is dismissed or rated.
RATINGS = {"Oil rose": "false", "Tin sank": "false", "Gas fell": None}
RATINGS |= dict.fromkeys(("The dam opened", "The ferry sailed", "The mill burned"))


def busy_warehouse(folder):
    warehouse = Warehouse(Workspace(Path(folder)))
    for number, (text, rating) in enumerate(RATINGS.items()):
        claim_id = editing.submit(warehouse, text, f"https://s{number}.example/")
        editing.attach(warehouse, claim_id, Article(f"A report says: {text}."), "e")
        if number % 2 == 0 or rating:
            editing.rate(warehouse, claim_id, rating, f"Note {number}", "e")
        if number == 2:
            editing.assign(warehouse, [claim_id], "night desk", "e")
    return warehouse


@settings(max_examples=2)
@given(st.permutations(EDITS), st.data())
def test_undoing_edits_of_every_kind_gives_back_each_earlier_state(edits, data):
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(busy_warehouse(folder))
        now, undoing = views(desk.warehouse), []
        for edit in edits:
            # The editor's wordings come first, so that edits pile up on one rumour.
            leads = [claim for claim in now.values() if not claim["dismissed"]]
            leads.sort(key=lambda one: (one["channel"] != "editor", one["first_seen_at"]))
            lead = leads.pop(data.draw(st.integers(0, 1)))
            undoing.append((edit(desk, lead, leads), now))
            now = views(desk.warehouse)
            assert now != undoing[-1][1], edit.__name__
        for edit, (undo, before) in zip(reversed(edits), reversed(undoing), strict=True):
            undo()
            assert desk.comparable(views(desk.warehouse)) == desk.comparable(before), edit.__name__
