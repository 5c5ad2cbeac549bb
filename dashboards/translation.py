"""Puts the dashboard's English into Arabic, from a gettext catalogue."""

import re
from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

CATALOGUE = Path(__file__).parent / "locale" / "ar" / "LC_MESSAGES" / "messages.po"
_PLACEHOLDER = re.compile(r"\\\{\d\\\}")
_CODE = re.compile("[a-z_]+")
# Messages come nested, as a fetcher's reason does in an error.
_DEEPEST = 4
_LONGEST_MESSAGE = 600


@cache
def arabic() -> dict[str, str]:
    with CATALOGUE.open("rb") as file:
        return {str(one.id): str(one.string) for one in read_po(file) if one.id and one.string}


def _precedence(template: str) -> tuple[bool, int]:
    """A message's first words are those of its outermost template. Then the longest fits best."""
    return template.startswith("{"), -len(template)


@cache
def _templates() -> list[tuple[re.Pattern[str], str]]:
    """Patterns for the messages that have blanks. One with no words of its own fits too much."""
    worded = [one for one in arabic() if "{0}" in one and re.search("[A-Za-z]", one)]
    return [
        (re.compile(_PLACEHOLDER.sub("(.+?)", re.escape(one))), arabic()[one])
        for one in sorted(worded, key=_precedence)
    ]


def label(text: object, language: str) -> str:
    """A label or a stored code, such as `needs_editor`. One that is not known stays as it is."""
    plain = "" if text is None else str(text)
    plain = plain.replace("_", " ") if _CODE.fullmatch(plain) else plain
    return arabic().get(plain, plain) if language == "ar" else plain


def message(text: str | None, language: str, depth: int = 0) -> str:
    """A message that the library wrote, and perhaps stored, with its blanks already filled."""
    text = text or ""
    if language != "ar" or depth == _DEEPEST or len(text) > _LONGEST_MESSAGE:
        return text
    # A clause is also shown as a sentence of its own.
    for spelling in (text, text[:1].lower() + text[1:].removesuffix(".")):
        if spelling in arabic():
            return arabic()[spelling]
        for pattern, translated in _templates():
            if filled := pattern.fullmatch(spelling):
                blanks = [message(one, language, depth + 1) for one in filled.groups()]
                return translated.format(*blanks)
    return text
