"""A claim's language: Arabic, English or another."""

import re
from functools import cache
from typing import Any

from stancehouse.text.language import script_language
from stancehouse.text.normalise import tidy, words

_OURS = re.compile("[a-zà-ÿ\u0621-\u06d3]")
_NOT_ARABIC = re.compile("[پچژگکیےٹڈڑںەێۆ]")
_ONLY_ENGLISH = frozenset("the and with from that this have were been will their its".split())
_JUDGED_WORDS = 4


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def claim_language(text: str) -> str:
    """Statistics go wrong on short text full of names, so they must be sure to say `other`."""
    lowered = tidy(text).lower()
    if 2 * len(_OURS.findall(lowered)) < sum(map(str.isalpha, lowered)):
        return "other"
    language, tokens = script_language(text), words(text)
    if language == "ar":
        doubtful = bool(_NOT_ARABIC.search(lowered))
    else:
        doubtful = not _ONLY_ENGLISH.intersection(tokens)
    if doubtful and len(tokens) >= _JUDGED_WORDS:
        ranking = dict(_identifier().rank(lowered))
        if max(ranking.values()) > 20 * ranking[language] and max(ranking.values()) > 0.7:
            return "other"
    return language
