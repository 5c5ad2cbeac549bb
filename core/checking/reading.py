"""What a model has yet to read of some cases, and those cases with what it found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from stancehouse.checking.admission import admit, unjudged_facts
from stancehouse.checking.records import Candidate, Case, Judgement, Reader, Scores
from stancehouse.ids import content_id
from stancehouse.settings import Settings
from stancehouse.similarity.scores import SCORES, drop_reason, scorer_version
from stancehouse.stance.assessing import assess
from stancehouse.stance.model import ReadingModel
from stancehouse.text.sentences import Sentence

PAIR_IDS = ("pair_id", "claim_id", "document_id", "language")
# The columns that `assess` reads.
TO_ASSESS = {
    **dict.fromkeys(("claim", "title", "document"), pl.String),
    **dict.fromkeys(("unjudged", "exempt"), pl.Boolean),
}
_FACT_PAIRS = dict.fromkeys(("claim_id", "document_id", "fact", "document"), pl.String)


def _is_scored(candidate: Candidate) -> bool:
    scores = candidate.scores
    return scores is not None and scores.filter_version.startswith(scorer_version())


def unread_pairs(cases: Sequence[Case], settings: Settings) -> pl.DataFrame:
    """The `PAIR_IDS` and `TO_ASSESS` of each candidate that lacks its scores or its stance."""
    rows = []
    for case in cases:
        claim = case.claim
        for admission in admit(case, settings.search):
            candidate, document = admission.candidate, admission.candidate.document
            if admission.needs_model or not _is_scored(candidate):
                pair = (claim.claim_id, document.document_id)
                unjudged = candidate.judgement is None and not admission.excluded
                about = (content_id(*pair), *pair, claim.language)
                texts = (claim.text, document.title, document.text)
                rows.append((*about, *texts, unjudged, admission.is_exempt))
    return pl.DataFrame(rows, dict.fromkeys(PAIR_IDS, pl.String) | TO_ASSESS, orient="row")


def _with_finding(candidate: Candidate, row: dict[str, Any] | None) -> Candidate:
    if row is None:
        return candidate
    if "filtered" in row:
        scores = Scores(*(row[name] for name in (*SCORES, "filter_version", "filtered")))
        candidate = replace(candidate, scores=scores)
    if row["stance"] is None:
        return candidate
    quotes = [Sentence(**quote) for quote in row["rationale"]]
    return replace(candidate, judgement=Judgement(row["stance"], row[f"p_{row['stance']}"], quotes))


def with_findings(cases: Sequence[Case], assessed: pl.DataFrame, settings: Settings) -> list[Case]:
    """The cases with what `assessed` has for each `claim_id` and `document_id`.

    That is a judgement, unless `stance` is null, and the `SCORES` if it has them.
    """
    if set(SCORES) <= set(assessed.columns):
        version = pl.lit(scorer_version())
        assessed = assessed.with_columns(
            filter_version=version, filtered=drop_reason(settings.filter)
        )
    findings = assessed.rows_by_key(["claim_id", "document_id"], named=True, unique=True)

    def completed(case: Case) -> Case:
        candidates = [
            _with_finding(one, findings.get((case.claim.claim_id, one.document.document_id)))
            for one in case.candidates
        ]
        return replace(case, candidates=candidates)

    return list(map(completed, cases))


def fact_pairs(cases: Sequence[Case], settings: Settings) -> pl.DataFrame:
    """Each agreeing `document` with each `fact` of its claim that it was not yet compared with."""
    rows = [
        (case.claim.claim_id, candidate.document.document_id, fact, candidate.document.text)
        for case in cases
        for candidate, fact in unjudged_facts(case.claim.text, admit(case, settings.search))
    ]
    return pl.DataFrame(rows, _FACT_PAIRS, orient="row")


def _with_facts(cases: Sequence[Case], judged: pl.DataFrame) -> list[Case]:
    found = judged.select("claim_id", "document_id", "fact", "p_agree")
    facts = found.rows_by_key(["claim_id", "document_id"])

    def completed(case: Case) -> Case:
        candidates = [
            replace(one, facts=dict(facts.get((case.claim.claim_id, one.document.document_id), ())))
            for one in case.candidates
        ]
        return replace(case, candidates=candidates)

    return list(map(completed, cases))


def read_unstored(cases: Sequence[Case], model: ReadingModel, settings: Settings) -> list[Case]:
    """The cases once the model has read, in this process, whatever they lack."""
    reader = Reader(model.version, model.verdict_rule)
    cases = [replace(case, claim=replace(case.claim, reader=reader)) for case in cases]
    pairs = unread_pairs(cases, settings)
    if not pairs.is_empty():
        cases = with_findings(cases, pairs.hstack(assess(pairs, model, settings.filter)), settings)
    facts = fact_pairs(cases, settings)
    if facts.is_empty():
        return cases
    return _with_facts(cases, facts.hstack(model.judge(facts.select("document", claim="fact"))))
