"""Joins the lines of a printed paragraph, and the words that their ends broke."""

import re
from functools import cache

from spellchecker import SpellChecker

_SOFT_HYPHEN = "\u00ad"
_BREAK = re.compile(r"\b(\w+) ?([-\u2010\u00ad])\n(?=(\w+))")


@cache
def _english() -> SpellChecker:
    return SpellChecker(language="en")


def _is_one_word(head: str, tail: str) -> bool:
    """Whether the hyphen is the printer's, as in ter-minal, and not the writer's: well-known."""
    joined = head + tail
    if not (joined.isalpha() and joined.isascii()):
        return False
    if joined in _english():
        return True
    are_two_words = head in _english() and tail in _english()
    return tail.islower() and not are_two_words


def _mended(line_break: re.Match[str]) -> str:
    """The end of a line, ready for the next line to follow it."""
    head, hyphen, tail = line_break.groups()
    is_dash = line_break[0].endswith(" -\n")
    if is_dash:
        return f"{head} - "
    if hyphen == _SOFT_HYPHEN or _is_one_word(head, tail):
        return head
    return f"{head}-"


def join_lines(lines: list[str]) -> str:
    return " ".join(_BREAK.sub(_mended, "\n".join(lines)).split())
