"""Turns the voices on each side into a verdict, with guarantees that no learned rule can lift."""

from collections.abc import Sequence
from typing import NamedTuple

from stancehouse.verdict.rule import (
    CONFIDENCE_CEILINGS,
    DEBUNK_EMPHASIS,
    DEBUNKING_RATIO,
    DEBUNKS_PER_RUMOUR,
    DISSENT_DISCOUNT,
    FEWEST_VOICES,
    OUTWEIGHING_RATIO,
    OUTWEIGHING_VOICES,
    VerdictRule,
)
from stancehouse.verdict.voices import Voice

TOO_LITTLE = "too_little"
ONE_SOURCE_SAYS_BOTH = "one_source_says_both"
REPORTS_OUTWEIGHED = "reports_outweighed"
RUMOUR_OUTWEIGHED = "rumour_outweighed"


class Decision(NamedTuple):
    """A verdict and its confidence. `remark` is the code of what a count of voices leaves out."""

    verdict: str
    confidence: float | None = None
    remark: str | None = None


_UNDECIDED = Decision("unverified", remark=TOO_LITTLE)


def credible(side: Sequence[Voice]) -> list[Voice]:
    """The voices that can count towards a verdict."""
    return [voice for voice in side if voice.credible]


def forces(side: Sequence[Voice]) -> list[float]:
    """The voices' strengths as the rule takes them, with a debunk's raised."""
    return [voice.strength * (DEBUNK_EMPHASIS if voice.debunks else 1) for voice in side]


def _discounted(dissent: Sequence[Voice]) -> list[float]:
    return [DISSENT_DISCOUNT * force for force in forces(dissent)]


def support(rule: VerdictRule, agree: Sequence[Voice], disagree: Sequence[Voice]) -> float:
    """The probability that `supported_from` is held against. Even weak dissent lowers it."""
    return rule.truth(forces(credible(agree)), _discounted(disagree))


def refutation(rule: VerdictRule, disagree: Sequence[Voice]) -> float:
    """The probability that `refuted_from` is held against. Every rumour has pages repeating it."""
    return 1 - rule.truth([], forces(credible(disagree)))


def _strength(side: Sequence[Voice]) -> float:
    return sum(voice.strength for voice in side)


def _enough(side: Sequence[Voice]) -> bool:
    return len(side) >= FEWEST_VOICES or any(voice.decides_alone for voice in side)


def _capped(confidence: float, side: Sequence[Voice]) -> float:
    ceiling = CONFIDENCE_CEILINGS[min(len(side), len(CONFIDENCE_CEILINGS)) - 1]
    return round(min(confidence, ceiling), 4)


def _outweigh_reports(backers: Sequence[Voice], opponents: Sequence[Voice]) -> bool:
    if any(voice.debunks or voice.rated_high for voice in opponents):
        return False
    sure = [voice for voice in backers if voice.speaker.sure]
    if len(sure) < OUTWEIGHING_VOICES:
        return False
    return _strength(sure) >= OUTWEIGHING_RATIO * _strength(opponents)


def _outweigh_rumour(opponents: Sequence[Voice], backers: Sequence[Voice]) -> bool:
    if any(voice.rated_high for voice in backers):
        return False
    debunks = [voice for voice in opponents if voice.debunks]
    if len(debunks) < DEBUNKS_PER_RUMOUR * len(backers):
        return False
    return _strength(debunks) >= DEBUNKING_RATIO * _strength(backers)


def _supported(rule: VerdictRule, agree: Sequence[Voice], disagree: Sequence[Voice]) -> Decision:
    backers = credible(agree)
    # Reports of like events are often judged to agree, but seldom surely.
    if not _enough([voice for voice in backers if voice.probability >= rule.backing_from]):
        return _UNDECIDED
    probability = support(rule, agree, disagree)
    if probability < rule.supported_from:
        return _UNDECIDED
    remark = REPORTS_OUTWEIGHED if disagree else None
    return Decision("supported", _capped(probability, backers), remark)


def _refuted(rule: VerdictRule, agree: Sequence[Voice], disagree: Sequence[Voice]) -> Decision:
    opponents = credible(disagree)
    if not _enough(opponents):
        return _UNDECIDED
    if refutation(rule, disagree) < rule.refuted_from:
        return _UNDECIDED
    probability = 1 - rule.truth(_discounted(agree), forces(opponents))
    remark = RUMOUR_OUTWEIGHED if credible(agree) else None
    return Decision("refuted", _capped(probability, opponents), remark)


def _disputed(backers: Sequence[Voice], opponents: Sequence[Voice]) -> Decision:
    pages = [page for voice in (*backers, *opponents) for page in voice.pages]
    if len({page.source for page in pages if page.credible}) == 1:
        return Decision("unverified", remark=ONE_SOURCE_SAYS_BOTH)
    weaker = min(max(voice.strength for voice in side) for side in (backers, opponents))
    return Decision("disputed", _capped(weaker, min(backers, opponents, key=len)))


def decide(rule: VerdictRule, agree: Sequence[Voice], disagree: Sequence[Voice]) -> Decision:
    """Gives the verdict that the credible voices allow, if the rule finds it probable enough."""
    backers, opponents = credible(agree), credible(disagree)
    if not opponents:
        return _supported(rule, agree, disagree)
    if not backers:
        return _refuted(rule, agree, disagree)
    if _outweigh_reports(backers, opponents):
        return _supported(rule, agree, disagree)
    if _outweigh_rumour(opponents, backers):
        return _refuted(rule, agree, disagree)
    return _disputed(backers, opponents)
