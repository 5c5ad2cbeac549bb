"""Builds the bilingual patterns by which weighing reads a page."""

import re

from stancehouse.text.normalise import normalise

_CLITICS = "[وف]?(?:[بك]?ال|لل|[بلك])?"


def either(english: str, arabic: str) -> re.Pattern[str]:
    """A pattern for whole words of normalised text. The Arabic ones may follow a clitic."""
    # Normalising folds case, so the Arabic expression can't use an upper-case escape.
    return re.compile(rf"(?<!\w)(?:{english}|{_CLITICS}(?:{normalise(arabic)}))(?!\w)")
