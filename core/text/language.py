"""Whether a text is in Arabic or in English."""

import re

_ARABIC = re.compile("[\u0621-\u064a\u066e-\u06d3\ufb50-\ufdff\ufe70-\ufefc]+")
_LATIN = re.compile("[A-Za-z]+")
_LINK = re.compile(r"https?://\S+")


def script_language(text: str) -> str:
    """`ar` or `en`, by script alone.

    Arabic text often quotes Latin names, and English text seldom quotes Arabic, so a
    third of the letters is enough for Arabic.
    """
    if text.isascii():
        return "en"
    prose = _LINK.sub("", text)
    arabic = sum(map(len, _ARABIC.findall(prose)))
    return "ar" if 2 * arabic > sum(map(len, _LATIN.findall(prose))) else "en"
