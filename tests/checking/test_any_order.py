"""Whatever happens in whatever order, a scheduled run leaves the verdicts of weighing afresh."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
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
SITES = ["one.example", "two.example", "three.example"]
TEXTS = [AGREES, ALSO_AGREES, DEBUNK, ALSO_DISAGREES, UNRELATED]
DERIVED = {"verdicts", "checks", "weighings"}
STATES = """
    SELECT text, status, verdict, confidence, partial, reason, problem, evidence
    FROM claim_states ORDER BY text
"""
picks = st.integers(0, 11)
sites = st.sampled_from(SITES)
outcomes = Counter()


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


class Desk(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.warehouse = Warehouse(Workspace(Path(self.folder.name) / "desk"))
        self.exclude(None)

    def teardown(self):
        try:
            self.scheduled_run()
        finally:
            self.folder.cleanup()

    def pick(self, sql, number):
        rows = self.warehouse.query(f"{sql} ORDER BY ALL").rows()
        return rows[number % len(rows)] if rows else None

    @initialize()
    def open_with_supported_claims(self):
        for site, text in zip(SITES, TEXTS[:2], strict=False):
            self.archive(site, "a", text)
        for claim in CLAIMS[:2]:
            self.sighting(claim, "", None)
        self.scheduled_run()

    @rule(
        claim=st.sampled_from(CLAIMS),
        framing=st.sampled_from(["", "", "A video claims that "]),
        origin=st.none() | sites,
    )
    def sighting(self, claim, framing, origin):
        editing.submit(self.warehouse, framing + claim, origin and f"https://{origin}/a")

    @rule(site=sites, page=st.sampled_from("ab"), text=st.sampled_from(TEXTS))
    def archive(self, site, page, text):
        document = make_document(Article(text, url=f"https://{site}/{page}"), "added", "")
        new = self.warehouse.unseen("documents", TABLES["documents"].frame([document]))
        corrected = corrected_by(self.warehouse, new, [document["document_id"]])
        replacements = replacement_rows(self.warehouse, corrected)
        self.warehouse.commit({"documents": new, "replacements": replacements})

    @rule(number=picks, stance=st.sampled_from([*STANCES, None]))
    def label(self, number, stance):
        if pair := self.pick("SELECT claim_id, document_id FROM pairs", number):
            ruling = labelling.label_row(*pair, stance, [(0, 20)])
            labelling.record(self.warehouse, rulings=[ruling | {"gold": False, "editor": "e"}])

    @rule(number=picks, rating=st.sampled_from(["true", "false", None]))
    def rate_claim(self, number, rating):
        if claim := self.pick("SELECT claim_id FROM claims", number):
            editing.rate(self.warehouse, *claim, rating, "", "e")

    @rule(site=sites, rated=st.sampled_from([("high", 1.25), ("low", 0.25), ("satire", 0.0)]))
    def rate_source(self, site, rated):
        self.warehouse.append(
            source_ratings=[{"source": site, "rating": rated[0], "weight": rated[1]}]
        )

    @rule(site=st.none() | sites)
    def exclude(self, site):
        sources = [site] if site else []
        self.warehouse.workspace.settings_file.write_text(f"search.excluded_sources = {sources}")
        self.warehouse = Warehouse(Workspace(self.warehouse.workspace.root))

    @rule(number=picks, attached=st.booleans())
    def attach(self, number, attached):
        if claim := self.pick("SELECT claim_id FROM claims", number):
            editing.attach(self.warehouse, *claim, Article(DEBUNK), "e")
            if not attached:
                (document_id,) = self.pick("SELECT document_id FROM attachments", 0)
                editing.detach(self.warehouse, *claim, document_id, "e")

    @rule(number=picks)
    def purge(self, number):
        ids = "SELECT document_id FROM documents UNION ALL SELECT claim_id FROM claims"
        if target := self.pick(ids, number):
            purging.purge(self.warehouse, purging.target_of(self.warehouse, target))

    @rule()
    def scheduled_run(self):
        from stancehouse.flows.checking import collect_and_check

        collect_and_check(str(self.warehouse.workspace.root))
        states = self.warehouse.query(STATES).to_dicts()
        with tempfile.TemporaryDirectory() as scratch:
            assert states == weighed_afresh(self.warehouse, Path(scratch) / "afresh")
        assert not [state["problem"] for state in states if state["status"] == "failed"]
        outcomes.update(state["verdict"] or state["status"] for state in states)


def test_every_verdict_equals_that_of_weighing_afresh(prefect_api, short_grace):
    few = settings(max_examples=5, stateful_step_count=14, phases=[Phase.generate])
    run_state_machine_as_test(Desk, settings=few)
    assert len(outcomes) >= 4, "the sequences must reach several kinds of verdict"
