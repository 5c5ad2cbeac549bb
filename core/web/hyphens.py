"""Joins the lines of a printed paragraph, and the words that their ends broke."""

import re
from functools import cache

from spellchecker import SpellChecker

_BREAK = re.compile(r"\b(\w+) ?([-\u2010\u00ad])\n(?=(\w+))")


@cache
def _english() -> SpellChecker:
    return SpellChecker(language="en")


def _is_one_word(head: str, tail: str) -> bool:
    """Whether the hyphen is the printer's, as in ter-minal, and not the writer's: well-known."""
    if not (head + tail).isalpha() or not (head + tail).isascii():
        return False
    if head + tail in _english():
        return True
    return tail.islower() and not (head in _english() and tail in _english())


def _mended(found: re.Match[str]) -> str:
    head, hyphen, tail = found.groups()
    if found[0].endswith(" -\n"):
        return f"{head} - "
    return head if hyphen == "\u00ad" or _is_one_word(head, tail) else f"{head}-"


def join_lines(lines: list[str]) -> str:
    return " ".join(_BREAK.sub(_mended, "\n".join(lines)).split())
