"""Weighs a claim's evidence into a verdict, under the rules in docs/verdicts.md."""

from collections.abc import Sequence
from dataclasses import dataclass

from stancehouse.claims.flags import EDITOR_FLAGS
from stancehouse.reasons import Reason, reason, sentences
from stancehouse.verdict.decision import Decision, decide
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.hearing import Hearing, hear
from stancehouse.verdict.pictures import is_about_a_picture
from stancehouse.verdict.rule import VerdictRule
from stancehouse.verdict.voices import Voice


@dataclass(frozen=True)
class Verdict:
    """The outcome of weighing. `verdict` is None for a claim that needs an editor.

    `shares`, `counted_with` and `notes` are by document id. A note is a reason's code.
    """

    verdict: str | None
    confidence: float | None
    reasons: Sequence[Reason]
    shares: dict[str, float]
    counted_with: dict[str, str]
    notes: dict[str, str]

    @property
    def reason(self) -> str:
        """The reasons in English."""
        return sentences(self.reasons)


def _count(side: Sequence[Voice], one: str, several: str) -> list[Reason]:
    if not side:
        return []
    return [reason(one) if len(side) == 1 else reason(several, len(side))]


def _tally(hearing: Hearing, decision: Decision) -> list[Reason]:
    counts = _count(hearing.agree, "one_agrees", "several_agree")
    counts += _count(hearing.disagree, "one_disagrees", "several_disagree")
    if not counts:
        return [reason("no_voice")]
    return [*counts, reason(decision.remark)] if decision.remark else counts


def _set_aside(hearing: Hearing) -> list[Reason]:
    notes = sorted(set(hearing.notes.values()))
    return [reason("set_aside", *notes)] if notes else []


def _unbacked_fact(claim: Claim, agree: Sequence[Voice]) -> str | None:
    """The first of a claim's several facts that no credible, agreeing page backs."""
    backers = [page for voice in agree for page in voice.pages if page.credible]
    backed = {fact for page in backers for fact in page.backs}
    return next((fact for fact in claim.facts if fact not in backed), None)


def _verdict(
    hearing: Hearing, verdict: str | None, confidence: float | None, why: Sequence[Reason]
) -> Verdict:
    voices = hearing.agree + hearing.disagree
    total = sum(voice.strength for voice in voices) or 1
    shares = {voice.speaker.document_id: voice.strength / total for voice in voices}
    counted_with = {
        page.document_id: voice.speaker.document_id for voice in voices for page in voice.pages[1:]
    }
    return Verdict(verdict, confidence, tuple(why), shares, counted_with, hearing.notes)


def weigh(claim: Claim, evidence: Sequence[Evidence], rule: VerdictRule) -> Verdict:
    """Gives a claim its verdict and the reasons, from the pages that relate to it."""
    hearing = hear(claim, evidence)
    editor_reasons = [reason(flag) for flag in claim.flags if flag in EDITOR_FLAGS]
    if editor_reasons:
        return _verdict(hearing, None, None, editor_reasons)
    decision = decide(rule, hearing.agree, hearing.disagree)
    voices = hearing.agree + hearing.disagree
    if decision.verdict != "refuted" and is_about_a_picture(claim.text, evidence, voices):
        return _verdict(hearing, None, None, [reason("about_a_picture"), reason("media")])
    unbacked = _unbacked_fact(claim, hearing.agree) if decision.verdict == "supported" else None
    if unbacked:
        why = [reason("unbacked_fact", unbacked.rstrip(".")), *_set_aside(hearing)]
        return _verdict(hearing, "unverified", None, why)
    why = _tally(hearing, decision) + _set_aside(hearing)
    return _verdict(hearing, decision.verdict, decision.confidence, why)
