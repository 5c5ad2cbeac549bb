"""Whatever happens in whatever order, a scheduled run leaves the verdicts of weighing afresh."""

import random
import tempfile
from pathlib import Path

from stories import AGREES, ALSO_AGREES, ALSO_DISAGREES, CLAIM, DEBUNK, UNRELATED

from stancehouse.names import STANCES
from stancehouse.search.documents import make_document
from stancehouse.warehouse import editing, labelling, purging
from stancehouse.warehouse.pages import corrected_by, replacement_rows
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.weighing import weigh_claims
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

CLAIMS = [CLAIM, f"{CLAIM} after repairs", "Apricot growers formed a cooperative"]
CITED = ["one.example", "two.example"]
SITES = [*CITED, "three.example"]
TEXTS = [AGREES, ALSO_AGREES, DEBUNK, ALSO_DISAGREES, UNRELATED]
DERIVED = {"verdicts", "checks", "weighings"}
STATES = """
    SELECT text, status, verdict, confidence, partial, reason, problem, evidence
    FROM claim_states ORDER BY text
"""
SEED = 13


def weighed_afresh(warehouse, folder):
    """The states in a copy that has all the inputs, and has never been weighed."""
    copy = Workspace(folder)
    folder.mkdir()
    copy.settings_file.write_bytes(warehouse.workspace.settings_file.read_bytes())
    fresh = Warehouse(copy)
    inputs = [name for name in TABLES if name not in DERIVED]
    fresh.commit({name: warehouse.query(f"FROM {name} ORDER BY row_id") for name in inputs})
    claim_ids = fresh.query("FROM claims")["claim_id"].to_list()
    # The first pass gives the sources their records.
    for _ in range(2):
        weigh_claims(fresh, claim_ids, fresh.commit)
    return fresh.query(STATES).to_dicts()


class Desk:
    """Starts with two supported claims. Each change chooses its details at random."""

    def __init__(self, warehouse, rng):
        self.warehouse, self.choose, self.excluded, self.outcomes = warehouse, rng.choice, [], set()
        warehouse.workspace.settings_file.touch()
        for site, text in zip(CITED, TEXTS[:2], strict=True):
            self.add_page(f"https://{site}/a", text)
        for claim in CLAIMS[:2]:
            editing.submit(warehouse, claim, None)
        self.scheduled_run()

    def pick(self, sql):
        """One of the rows. Ids are made from content, so each run picks the same."""
        return self.choose(self.warehouse.query(f"{sql} ORDER BY ALL").rows())

    def add_page(self, url, text):
        document = make_document(Article(text, url=url), "added", "")
        new = self.warehouse.unseen("documents", TABLES["documents"].frame([document]))
        corrected = corrected_by(self.warehouse, new, [document["document_id"]])
        replacements = replacement_rows(self.warehouse, corrected)
        self.warehouse.commit({"documents": new, "replacements": replacements})

    def sighting(self):
        text = self.choose(["", "A video claims that "]) + self.choose(CLAIMS)
        origin = self.choose([None, *(f"https://{site}/a" for site in SITES)])
        editing.submit(self.warehouse, text, origin)

    def archive(self):
        self.add_page(f"https://{self.choose(SITES)}/{self.choose('ab')}", self.choose(TEXTS))

    def label(self):
        pair = self.pick("SELECT claim_id, document_id FROM pairs")
        ruling = labelling.label_row(*pair, self.choose([*STANCES, None]), [(0, 20)])
        labelling.record(self.warehouse, rulings=[ruling | {"gold": False, "editor": "e"}])

    def rate_claim(self):
        claim = self.pick("SELECT claim_id FROM claims")
        editing.rate(self.warehouse, *claim, self.choose(["true", "false", None]), "", "e")

    def rate_source(self):
        rating, weight = self.choose([("high", 1.25), ("low", 0.25), ("satire", 0.0)])
        rated = {"source": self.choose(CITED), "rating": rating, "weight": weight}
        self.warehouse.append(source_ratings=[rated])

    def exclude_or_readmit(self):
        self.excluded = [] if self.excluded else [self.choose(CITED)]
        workspace = self.warehouse.workspace
        workspace.settings_file.write_text(f"search.excluded_sources = {self.excluded}")
        self.warehouse = Warehouse(Workspace(workspace.root))

    def attach_or_detach(self):
        attached = "SELECT claim_id, document_id FROM attachments"
        if self.warehouse.query(attached).is_empty():
            claim = self.pick("SELECT claim_id FROM claims")
            editing.attach(self.warehouse, *claim, Article(DEBUNK), "e")
        else:
            editing.detach(self.warehouse, *self.pick(attached), "e")

    def purge(self):
        ids = "SELECT document_id FROM documents UNION ALL SELECT claim_id FROM claims"
        purging.purge(self.warehouse, purging.target_of(self.warehouse, self.pick(ids)))

    def scheduled_run(self):
        from stancehouse.flows.checking import collect_and_check

        collect_and_check(str(self.warehouse.workspace.root))
        states = self.warehouse.query(STATES).to_dicts()
        with tempfile.TemporaryDirectory() as scratch:
            assert states == weighed_afresh(self.warehouse, Path(scratch) / "afresh")
        assert not [state["problem"] for state in states if state["status"] == "failed"]
        self.outcomes.update(state["verdict"] or state["status"] for state in states)


CHANGES = (
    *(Desk.sighting, Desk.archive, Desk.label, Desk.rate_claim, Desk.rate_source),
    *(Desk.exclude_or_readmit, Desk.attach_or_detach, Desk.purge),
)


def test_every_verdict_equals_that_of_weighing_afresh(warehouse, prefect_api, short_grace):
    """A run follows each kind of change alone, since one change can hide that another was missed.

    Then they all come again, with a run after each half.
    """
    rng = random.Random(SEED)
    desk = Desk(warehouse, rng)
    alone, together = (rng.sample(CHANGES, k=len(CHANGES)) for _ in range(2))
    half = len(CHANGES) // 2
    for changes in (*([one] for one in alone), together[:half], together[half:]):
        for change in changes:
            change(desk)
        desk.scheduled_run()
    assert len(desk.outcomes) >= 4, f"too few kinds of verdict were reached: {desk.outcomes}"
