"""Whether a text is in Arabic or in English."""

import re
from itertools import accumulate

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
    latin = sum(map(len, _LATIN.findall(prose)))
    arabic_so_far = accumulate(len(word[0]) for word in _ARABIC.finditer(prose))
    return "ar" if any(2 * arabic > latin for arabic in arabic_so_far) else "en"
