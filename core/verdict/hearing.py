"""Sorts a claim's pages into the voices for it, the voices against it, and those set aside."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from stancehouse.names import SIDES
from stancehouse.verdict.denials import find_debunks
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.other_events import lacks_place_or_name, predates_event
from stancehouse.verdict.rule import OVERRIDING_MARGIN
from stancehouse.verdict.satire import declares_satire_aside, find_satire, is_satire_source
from stancehouse.verdict.voices import Voice, voices

NO_QUOTE = "no_quote"
TOO_OLD = "too_old"
UNDATED = "undated_today"
ONLY_EDIT_DATE = "only_edit_date"
SATIRE = "satire"
BEFORE_THE_EVENT = "before_the_event"
ELSEWHERE = "elsewhere"
OVERRIDDEN = "overridden"
# An old article there looks new after any small edit.
_DATED_BY_EDITS = ("wikipedia.org",)


class Hearing(NamedTuple):
    """The voices on each side, and by document id, the code of why any page was set aside."""

    agree: list[Voice]
    disagree: list[Voice]
    notes: dict[str, str]


def _objection(claim: Claim, page: Evidence, debunks: bool, satirical: bool) -> str | None:
    """Why a page that takes a side does not count."""
    if not any(page.quotes):
        return NO_QUOTE
    if claim.oldest and page.published and page.published < claim.oldest:
        return TOO_OLD
    if claim.oldest and page.source in _DATED_BY_EDITS:
        return ONLY_EDIT_DATE
    if debunks:
        # A debunk of satire names it and quotes it, so only its own source can discredit it.
        return SATIRE if is_satire_source(page) else None
    if satirical:
        return SATIRE
    if page.stance == "agree":
        return UNDATED if claim.oldest and not page.published else None
    if predates_event(claim, page):
        return BEFORE_THE_EVENT
    if lacks_place_or_name(claim, page):
        return ELSEWHERE
    return None


def _overrides(later: Evidence, page: Evidence, debunk_ids: Collection[str]) -> bool:
    """Whether a publisher has taken back what it said in `page`."""
    if later.source != page.source or later.stance == page.stance:
        return False
    if not (later.published and page.published and later.published > page.published):
        return False
    # A follow-up to a debunk repeats the rumour, and the model may take that for agreement.
    if page.labelled or page.document_id in debunk_ids:
        return later.labelled
    return later.credible and later.probability >= page.probability - OVERRIDING_MARGIN


def _satirical_denials(claim: Claim, admitted: Sequence[Evidence]) -> dict[str, str]:
    """Notes for the denials that may be jokes themselves, and so must not refute a claim.

    Such a page may also be a debunk of satire, so it is kept where it stands against support.
    """
    if any(page.stance == "agree" and page.credible for page in admitted):
        return {}
    denials = [page for page in admitted if page.stance == "disagree" and not page.labelled]
    return {page.document_id: SATIRE for page in denials if declares_satire_aside(page, claim.text)}


def hear(claim: Claim, evidence: Sequence[Evidence]) -> Hearing:
    """Sets aside the pages that can't count, and folds the rest into voices."""
    sided = [page for page in evidence if page.stance in SIDES]
    if not sided:
        return Hearing([], [], {})
    debunk_ids = find_debunks(claim.text, sided)
    satire_ids = find_satire(claim.text, evidence)
    notes = {}
    for page in sided:
        debunks, satirical = page.document_id in debunk_ids, page.document_id in satire_ids
        objection = _objection(claim, page, debunks, satirical)
        if objection:
            notes[page.document_id] = objection
    admitted = [page for page in sided if page.document_id not in notes]
    notes |= _satirical_denials(claim, admitted)
    for page in admitted:
        if any(_overrides(later, page, debunk_ids) for later in admitted):
            notes[page.document_id] = OVERRIDDEN
    counted = [page for page in admitted if page.document_id not in notes]
    return Hearing(
        agree=voices([page for page in counted if page.stance == "agree"], debunk_ids),
        disagree=voices([page for page in counted if page.stance == "disagree"], debunk_ids),
        notes=notes,
    )
