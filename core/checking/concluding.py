"""A claim's verdict and status, as a pure function of its case and the settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from stancehouse.checking.admission import Admission, admit, is_unread, several_facts
from stancehouse.checking.progress import Coverage, Progress, status_of
from stancehouse.checking.records import Case, Judgement, StoredClaim
from stancehouse.ids import code_id, content_id
from stancehouse.reasons import Reason, reason
from stancehouse.settings import Settings
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.reliability import Reliability, Standing
from stancehouse.verdict.rule import FACT_PROBABILITY, VerdictRule
from stancehouse.verdict.weighing import Verdict, weigh

_WEIGHING_CODE = (
    "checking/*.py",
    "verdict/*.py",
    "text/*.py",
    "similarity/copies.py",
    "similarity/scores.py",
    "search/exclusions.py",
    "claims/flags.py",
    "reasons.py",
    "sources.py",
    "addresses.py",
    "wrappers.py",
    "page_keys.py",
)


class Heard(NamedTuple):
    """A related page as it was weighed, with its quotes' offsets and its source's standing."""

    page: Evidence
    judgement: Judgement
    standing: Standing


@dataclass(frozen=True)
class Conclusion:
    """What weighing a claim's case comes to.

    `verdict` is what the evidence gives. It is published only if `status` allows.
    """

    status: str
    verdict: Verdict
    partial: bool
    problems: Sequence[Reason]
    admissions: Sequence[Admission]
    heard: Sequence[Heard]
    unread: bool

    @property
    def is_published(self) -> bool:
        return self.status in ("checked", "needs_editor")


def weighing_basis(settings: Settings) -> str:
    """Changes with any setting or code under which the same case could get another verdict."""
    return content_id(
        code_id(*_WEIGHING_CODE),
        settings.search.model_dump(exclude={"results", "subqueries"}),
        settings.filter.model_dump(),
        settings.verdict.stale_days,
    )


def _claim(claim: StoredClaim, stale_days: int) -> Claim:
    made_on = min(claim.made_on, claim.as_of or claim.made_on)
    oldest = made_on - timedelta(days=stale_days) if "recent" in claim.flags else None
    return Claim(claim.text, claim.flags, made_on, oldest, several_facts(claim.text))


def _heard(claim_id: str, admissions: Sequence[Admission], reliability: Reliability) -> list[Heard]:
    heard = []
    for admission in admissions:
        judgement, document = admission.judgement, admission.candidate.document
        if judgement is None or judgement.stance == "unrelated":
            continue
        standing = reliability.standing(document.source, document.url, claim_id)
        facts = admission.candidate.facts
        page = Evidence(
            document_id=document.document_id,
            source=document.source,
            stance=judgement.stance,
            probability=judgement.probability,
            text=document.text,
            quotes=[quote.text for quote in judgement.quotes],
            title=document.title,
            url=document.url,
            published=document.published,
            weight=standing.weight,
            labelled=admission.label is not None,
            rated_high=standing.rated == "high",
            rated_satire=standing.rated == "satire",
            backs=[fact for fact, agrees in facts.items() if agrees >= FACT_PROBABILITY],
        )
        heard.append(Heard(page, judgement, standing))
    return heard


def _while_unread(claim: StoredClaim) -> Progress:
    """A claim's progress, less what the documents that no model has read might add."""
    progress = claim.progress
    problems = progress.problems or (reason("documents_unjudged"),)
    if progress.coverage in (Coverage.NONE, Coverage.INCOMPLETE):
        return replace(progress, problems=problems)
    coverage = Coverage.PARTIAL if claim.reader else Coverage.INCOMPLETE
    return replace(progress, coverage=coverage, problems=problems)


def conclude(case: Case, settings: Settings, reliability: Reliability) -> Conclusion:
    claim = case.claim
    admissions = admit(case, settings.search)
    # A source's record on a rumour must not add to its weight on any wording of it.
    heard = _heard(claim.rumour_id or claim.claim_id, admissions, reliability)
    rule = claim.reader.rule if claim.reader else VerdictRule()
    verdict = weigh(_claim(claim, settings.verdict.stale_days), [one.page for one in heard], rule)
    if claim.as_of:
        verdict = replace(verdict, reasons=(*verdict.reasons, reason("as_of", claim.as_of)))
    unread = claim.reader is None or is_unread(claim.text, admissions)
    progress = _while_unread(claim) if unread else claim.progress
    return Conclusion(
        status=status_of(verdict.verdict, bool(heard and claim.reader), progress),
        verdict=verdict,
        partial=progress.coverage != Coverage.COMPLETE,
        problems=progress.problems,
        admissions=admissions,
        heard=heard,
        unread=unread,
    )
