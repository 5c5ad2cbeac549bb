"""Weighs a claim's evidence into a verdict, under the rules in docs/verdicts.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

from stancehouse.claims.flags import EDITOR_FLAGS
from stancehouse.names import SIDES
from stancehouse.verdict.rule import CREDIBLE_STRENGTH, VerdictRule
from stancehouse.verdict.voices import Evidence, voices


@dataclass(frozen=True)
class Verdict:
    """`shares`, `counted_with` and `notes` are by document id."""

    verdict: str | None
    confidence: float | None
    reason: str
    shares: dict[str, float] = field(default_factory=dict)
    counted_with: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


def _set_aside(item: Evidence, others: Sequence[Evidence], oldest: date | None) -> str | None:
    if not item.quote:
        return "no sentence shows it"
    if oldest and item.published and item.published < oldest:
        return "too old for a claim about today"
    for other in others:
        changed = other.source == item.source and other.stance != item.stance
        later = item.published and other.published and other.published > item.published
        if (
            changed
            and later
            and other.quote
            and other.probability >= max(0.5, item.probability - 0.2)
        ):
            return "its publisher later said otherwise"
    return None


def _sources(count: int, verb: str) -> str:
    return f"1 source {verb}s" if count == 1 else f"{count} independent sources {verb}"


def sides(
    evidence: Sequence[Evidence], oldest: date | None = None
) -> tuple[list[list[Evidence]], list[list[Evidence]], dict[str, str]]:
    """The voices for, the voices against, and why any document was set aside."""
    sided = [item for item in evidence if item.stance in SIDES]
    notes = {item.document_id: note for item in sided if (note := _set_aside(item, sided, oldest))}
    counted = [item for item in sided if item.document_id not in notes]
    agree, disagree = (voices([item for item in counted if item.stance == s]) for s in SIDES)
    return agree, disagree, notes


def strengths(side: Sequence[Sequence[Evidence]]) -> list[float]:
    return [voice[0].strength for voice in side]


def weigh(
    evidence: Sequence[Evidence],
    rule: VerdictRule,
    flags: Sequence[str] = (),
    oldest: date | None = None,
    unbacked_fact: Callable[[list[str]], str | None] = lambda _: None,
) -> Verdict:
    """Evidence from before `oldest` is set aside.

    Before a claim is `supported`, `unbacked_fact` gets the agreeing texts and may name a part of
    the claim that they leave out.
    """
    agree, disagree, notes = sides(evidence, oldest)
    verdict, confidence = rule.decide(strengths(agree), strengths(disagree))
    credible = [voice[0] for voice in agree + disagree if voice[0].strength >= CREDIBLE_STRENGTH]
    tallies = [
        _sources(len(s), verb) for s, verb in zip((agree, disagree), SIDES, strict=True) if s
    ]
    reason = " and ".join(tallies) or "No document that counts agrees or disagrees"
    backers = [item.text for voice in agree for item in voice if item.strength >= CREDIBLE_STRENGTH]
    if verdict == "disputed" and len({item.source for item in credible}) == 1:
        verdict, reason = "unverified", "The only credible source says both"
    elif verdict == "unverified" and tallies:
        reason += ", which is too little to decide"
    elif verdict == "supported" and (fact := unbacked_fact(backers)):
        verdict, confidence = "unverified", 1 - confidence
        reason = f"The claim has several facts, and no source backs “{fact.rstrip('.')}”"
    if aside := sorted(set(notes.values())):
        reason += f" (set aside: {'; '.join(aside)})"
    total = sum(strengths(agree + disagree)) or 1
    shares = {voice[0].document_id: voice[0].strength / total for voice in agree + disagree}
    folded = {item.document_id: v[0].document_id for v in agree + disagree for item in v[1:]}
    if why := [EDITOR_FLAGS[flag] for flag in flags if flag in EDITOR_FLAGS]:
        return Verdict(None, None, " ".join(why), shares, folded, notes)
    return Verdict(verdict, round(confidence, 4), f"{reason}.", shares, folded, notes)
