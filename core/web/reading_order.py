"""Turns a line of glyphs, as drawn from the left, into the text that was typed.

This undoes Unicode's bidirectional algorithm. Libraries only apply it, and applying it a second
time is no inverse: it turns the score in "فاز 3-1" round.
"""

import re
import unicodedata

# The patterns below run over one letter for each glyph: R is Arabic, L Latin, E a Western digit,
# A an Arabic digit, and a comma any separator inside a number.
_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "E", "AN": "A", "CS": ",", "ES": "-", "ET": "$"}
_LATIN = r"L(?:[^RLEA()]*(?:[LEA]|\([^R()]*\)))*"
_NUMBER = r"[EA](?:,?[EA])*%?"
# After an Arabic letter a hyphen parts two numbers, which then run from the right.
_LEFT_TO_RIGHT = re.compile(rf"{_NUMBER}(?:{_LATIN})?|{_LATIN}")
# Before a paragraph's first letter, it joins them into one.
_OPENING_LEFT_TO_RIGHT = re.compile(rf"\$?E(?:[,-]?E)*[$%]?(?:{_LATIN})?|{_LEFT_TO_RIGHT.pattern}")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")
_MIRRORED = str.maketrans("()[]{}«»<>", ")(][}{»«><")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|«[^«»]*»")
_HUGGING = re.compile(r"(?<!\w)[(\[«]\w|\w[)\]»](?!\w)")


def _kind(glyph: str) -> str:
    if glyph in ("(", ")", "%"):
        return glyph
    return _KINDS.get(unicodedata.bidirectional(glyph[:1] or " "), " ")


def _bracket_fit(text: str) -> int:
    return len(_BRACKETED.findall(text)) + len(_HUGGING.findall(text))


def reading_order(glyphs: list[str], continues: bool = False) -> str:
    """The text of an Arabic line. `continues` says that its paragraph began on an earlier line."""
    kinds = "".join(map(_kind, glyphs))
    opening = len(kinds) if continues else kinds.rfind("R") + 1
    runs = [*_LEFT_TO_RIGHT.finditer(kinds, 0, opening)]
    runs += _OPENING_LEFT_TO_RIGHT.finditer(kinds, opening)
    as_drawn = list(glyphs)
    mirrored = [glyph.translate(_MIRRORED) for glyph in glyphs]
    for run in runs:
        span = slice(*run.span())
        as_drawn[span] = mirrored[span] = glyphs[span][::-1]
    # Some programs record a bracket as it looks, and others as it was typed.
    return max("".join(reversed(mirrored)), "".join(reversed(as_drawn)), key=_bracket_fit)


def with_arabic_turned(glyphs: list[str]) -> str:
    """The text of an English line that quotes Arabic."""
    pieces = list(glyphs)
    for run in reversed(list(_RIGHT_TO_LEFT.finditer("".join(map(_kind, glyphs))))):
        span = slice(*run.span())
        pieces[span] = [reading_order(glyphs[span])]
    return "".join(pieces)
