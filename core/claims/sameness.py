"""Decides whether two claims are wordings of one rumour.

A wrong join shows a wrong rating, and no score tells "opens" from "closes". So claims are the same
only if every term of each is in the other, in an order that keeps the roles.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from stancehouse.claims.described import LINK
from stancehouse.claims.matching import SHOWN_SIMILARITY
from stancehouse.claims.terms import DAYS, FUTURE, Kind, Term, countries_in, opposites, terms_of
from stancehouse.text.cues import first_denial
from stancehouse.text.language import script_language
from stancehouse.text.stems import is_content, stem, stems
from stancehouse.verdict.other_events import place_and_names

Kinship = Literal["same", "likely", "different"]

_FEWEST_TERMS = 2
# Loose retellings often name different bystanders, so a name counts only between close wordings.
_MOST_OTHER_WORDS = 2
_FIGURES: tuple[Kind, ...] = ("number", "month", *DAYS)
_TOMORROW = Term("day", "tomorrow")
# What stands on either side of these may change sides.
_MUTUAL = frozenset({"and", "or", "with", "و", "او", "مع"})
_SIGNED_QUOTATION = re.compile(r'["“«](?P<words>[^"“”«»]+)["”»] ?[-–—~] ?(?P<speaker>[\w. ]{3,40})')
_SIGNATURE = re.compile(r"—[^—]{1,60}\(@\w+\) \w+ \d\d?, \d{4}\s*$")


def _keys(terms: list[Term], kind: Kind) -> set[str]:
    return {term.key for term in terms if term.kind == kind}


def _each_has_its_own(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours - theirs and theirs - ours)


def _verb_first(terms: list[Term]) -> list[Term]:
    """Arabic puts a verb before or after its subject. This moves the first one to the front."""
    verb = next((at for at, term in enumerate(terms) if term.kind == "event"), 0)
    start = verb
    while start and terms[start - 1].kind in ("negation", "future"):
        start -= 1
    return [*terms[start : verb + 1], *terms[:start], *terms[verb + 1 :]]


def _in_standard_order(terms: list[Term], language: str) -> list[Term]:
    """With a day that opens a statement of one event at its end, and the future told once."""
    if _TOMORROW in terms:
        terms = [term for term in terms if term != FUTURE]
    if terms and terms[0].kind in DAYS and len(_keys(terms, "event")) == 1:
        terms = [*terms[1:], terms[0]]
    return _verb_first(terms) if language == "ar" else terms


def _negated(terms: list[Term]) -> set[str]:
    """The stems that follow a negation."""
    telling = [term for term in terms if term.kind == "negation" or is_content(term.key)]
    return {stem(term.key) for before, term in pairwise(telling) if before.kind == "negation"}


def _negates(ours: list[Term], theirs: list[Term]) -> bool:
    """Whether our statement negates something that theirs, which has no negation, states."""
    stated = {stem(term.key) for term in theirs}
    return not _keys(theirs, "negation") and not _negated(ours).isdisjoint(stated)


def _opposes(ours: list[Term], theirs: list[Term]) -> bool:
    our_keys, their_keys = {term.key for term in ours}, {term.key for term in theirs}
    return any(
        one & (our_keys - their_keys)
        and other & (their_keys - our_keys)
        # A statement with both sides tells of two things, as when oil rises and gold falls.
        and not (other & our_keys or one & their_keys)
        for one, other in opposites()
    )


def _swaps_roles(ours: list[Term], theirs: list[Term]) -> bool:
    """Whether the terms are the same, and two have changed places."""
    if Counter(ours) != Counter(theirs):
        return False
    moved = [at for at, term in enumerate(ours) if term != theirs[at]]
    if len(moved) != 2 or any(ours[at].kind not in ("word", "number") for at in moved):
        return False
    between = {term.key for term in ours[moved[0] + 1 : moved[1]]}
    follows_verb = moved[0] == 1 and ours[0].kind == "event"
    return (bool(between) or follows_verb) and not between & _MUTUAL


def _terms_conflict(ours: list[Term], theirs: list[Term]) -> bool:
    return (
        any(_each_has_its_own(_keys(ours, kind), _keys(theirs, kind)) for kind in _FIGURES)
        or _negates(ours, theirs)
        or _negates(theirs, ours)
        or _opposes(ours, theirs)
        or _opposes(theirs, ours)
        or _swaps_roles(ours, theirs)
    )


def _names_another(claim: str, other: str) -> bool:
    """Whether a claim has a place that the other lacks, or a name and little else."""
    place, names = place_and_names(claim)
    own = set(stems(claim)) - set(stems(other))
    if not own.isdisjoint(place):
        return True
    return not own.isdisjoint(names) and len(own.difference(names)) <= _MOST_OTHER_WORDS


def _texts_conflict(new: str, known: str) -> bool:
    if (first_denial(new) is None) != (first_denial(known) is None):
        return True
    if _each_has_its_own(countries_in(new), countries_in(known)):
        return True
    same_language = script_language(new) == script_language(known)
    return same_language and _names_another(new, known) and _names_another(known, new)


def _prose(statement: str) -> str:
    """Without links or a tweet's signature, and with a quotation's speaker before it."""
    text = LINK.sub("", _SIGNATURE.sub("", statement)).strip()
    quoted = _SIGNED_QUOTATION.fullmatch(text)
    return f"{quoted['speaker']}: {quoted['words']}" if quoted else text


def _point_elsewhere(new: str, known: str) -> bool:
    """Whether each has its own link or author, which "this video" or "I" may stand for."""
    return any(
        _each_has_its_own(set(mark.findall(new)), set(mark.findall(known)))
        for mark in (LINK, _SIGNATURE)
    )


@lru_cache(maxsize=50_000)
def wording_key(claim: str) -> int:
    """Equal for any two claims that are the same, so most others need no closer look."""
    prose = _prose(claim)
    return hash(tuple(_in_standard_order(terms_of(prose), script_language(prose))))


def kinship(new: str, known: str, similarity: float, opposed: bool | None = None) -> Kinship:
    """How two claims' statements are related, given their score from `ClaimIndex.nearest`.

    "same" is sure enough to join them without an editor, and is never said across languages.
    "likely" is worth an editor's look, and is never said of claims that the reader found `opposed`.
    """
    new_prose, known_prose = _prose(new), _prose(known)
    language, known_language = script_language(new_prose), script_language(known_prose)
    ours = _in_standard_order(terms_of(new_prose), language)
    theirs = _in_standard_order(terms_of(known_prose), known_language)
    has_same_terms = ours == theirs and len(ours) >= _FEWEST_TERMS
    if has_same_terms and language == known_language and not _point_elsewhere(new, known):
        return "same"
    if opposed:
        return "different"
    if has_same_terms:
        return "likely"
    if similarity < SHOWN_SIMILARITY:
        return "different"
    if _terms_conflict(ours, theirs) or _texts_conflict(new_prose, known_prose):
        return "different"
    return "likely"
