"""Finds the sentences of a speech, article or long message that evidence could decide."""

import re
from typing import NamedTuple

from stancehouse import limits
from stancehouse.claims import speech_signs as signs
from stancehouse.claims.flags import claim_flags, facts
from stancehouse.claims.non_claims import why_no_claim
from stancehouse.errors import InputError
from stancehouse.text.chatter import without_chatter
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise, words
from stancehouse.text.sentences import split_sentences
from stancehouse.text.stems import stems

MAX_CHARACTERS = 200_000
_FEWEST_WORDS = 3
_FEWEST_STEMS = 2
_QUESTION = re.compile(r"[?؟][\W_]{0,20}$")
_NOT_ASSERTING = (
    signs.ASKING,
    signs.PROMISE,
    signs.PLEA,
    signs.COURTESY,
    signs.PROCEDURE,
    signs.SUPPOSITION,
)


class Utterance(NamedTuple):
    """A sentence as it was written, and whether it asserts a fact of the past or present."""

    text: str
    checkable: bool


def _is_opinion(clause: str) -> bool:
    return "opinion" in claim_flags(clause, clause, script_language(clause))


def _asserts(clause: str) -> bool:
    if len(words(clause)) < _FEWEST_WORDS or len(stems(clause)) < _FEWEST_STEMS:
        return False
    said = normalise(clause).lstrip("\"'(- ")
    # That somebody promised or judged something is a fact.
    if signs.REPORT.search(said):
        return True
    if any(sign.search(said) for sign in _NOT_ASSERTING):
        return False
    if signs.FIGURE.search(said):
        return True
    if signs.JUDGEMENT.search(said) or signs.ABSTRACTION.search(said):
        return False
    return not _is_opinion(clause)


def _is_checkable(sentence: str) -> bool:
    if len(sentence) > limits.CLAIM_CHARACTERS:
        return False
    if _QUESTION.search(sentence) or why_no_claim(sentence):
        return False
    return any(map(_asserts, facts(without_chatter(sentence))))


def checkable_sentences(text: str) -> list[Utterance]:
    """Every sentence of a text, in order. A text of over `MAX_CHARACTERS` is refused."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text is over {MAX_CHARACTERS:,} characters. Split it, and give each part."
        )
    return [Utterance(one.text, _is_checkable(one.text)) for one in split_sentences(text)]
