"""Weighs a claim's evidence into a verdict, under the rules in docs/verdicts.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stancehouse.claims.flags import EDITOR_FLAGS
from stancehouse.verdict.decision import Decision, decide
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.hearing import Hearing, hear
from stancehouse.verdict.pictures import is_about_a_picture
from stancehouse.verdict.rule import VerdictRule

ABOUT_A_PICTURE = "Its evidence says that it is about a picture or video."


@dataclass(frozen=True)
class Verdict:
    """The outcome of weighing. `verdict` is None for a claim that needs an editor.

    `shares`, `counted_with` and `notes` are by document id.
    """

    verdict: str | None
    confidence: float | None
    reason: str
    shares: dict[str, float]
    counted_with: dict[str, str]
    notes: dict[str, str]


def _sources(count: int, verb: str) -> str:
    return f"1 source {verb}s" if count == 1 else f"{count} independent sources {verb}"


def _tally(hearing: Hearing, decision: Decision) -> str:
    sides = {"agree": hearing.agree, "disagree": hearing.disagree}
    counts = [_sources(len(side), verb) for verb, side in sides.items() if side]
    if not counts:
        return "No document that counts agrees or disagrees"
    tally = " and ".join(counts)
    return f"{tally}, {decision.remark}" if decision.remark else tally


def _with_notes(reason: str, hearing: Hearing) -> str:
    if not hearing.notes:
        return f"{reason}."
    return f"{reason} (set aside: {'; '.join(sorted(set(hearing.notes.values())))})."


def _verdict(hearing: Hearing, verdict: str | None, confidence: float | None, why: str) -> Verdict:
    voices = hearing.agree + hearing.disagree
    total = sum(voice.strength for voice in voices) or 1
    shares = {voice.speaker.document_id: voice.strength / total for voice in voices}
    counted_with = {
        page.document_id: voice.speaker.document_id for voice in voices for page in voice.pages[1:]
    }
    return Verdict(verdict, confidence, why, shares, counted_with, hearing.notes)


def weigh(
    claim: Claim,
    evidence: Sequence[Evidence],
    rule: VerdictRule,
    unbacked_fact: Callable[[list[str]], str | None] = lambda _: None,
) -> Verdict:
    """Gives a claim its verdict and the reason, from the pages that relate to it.

    Before a claim is `supported`, `unbacked_fact` gets the agreeing texts and may name a part of
    the claim that they leave out.
    """
    hearing = hear(claim, evidence)
    editor_reasons = [EDITOR_FLAGS[flag] for flag in claim.flags if flag in EDITOR_FLAGS]
    if editor_reasons:
        return _verdict(hearing, None, None, " ".join(editor_reasons))
    decision = decide(rule, hearing.agree, hearing.disagree)
    voices = hearing.agree + hearing.disagree
    if decision.verdict != "refuted" and is_about_a_picture(evidence, voices):
        return _verdict(hearing, None, None, f"{ABOUT_A_PICTURE} {EDITOR_FLAGS['media']}")
    if decision.verdict == "supported":
        backers = [page.text for voice in hearing.agree for page in voice.pages if page.credible]
        fact = unbacked_fact(backers)
        if fact:
            reason = f"The claim has several facts, and no source backs “{fact.rstrip('.')}”"
            return _verdict(hearing, "unverified", None, _with_notes(reason, hearing))
    reason = _with_notes(_tally(hearing, decision), hearing)
    return _verdict(hearing, decision.verdict, decision.confidence, reason)
