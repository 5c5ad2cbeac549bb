"""A claim's language: Arabic, English or another."""

import re
from functools import cache
from typing import Any

from stancehouse.text.language import script_language
from stancehouse.text.normalise import tidy, words

_OURS = re.compile("[a-zà-ÿ\u0621-\u06d3]")
_NOT_ARABIC = re.compile("[ژکیےٹڈڑںەێۆ]")
# Persian has these letters, and so have the dialects of Iraq, the Gulf and the Maghreb.
_SHARED_LETTERS = re.compile("[پچگ]")
_ARABIC_GRAMMAR = re.compile(r"ة|\b[وبف]?ال\w{3}")
_ONLY_ENGLISH = frozenset("the and with from that this have were been will their its".split())
_JUDGED_WORDS = 4


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _may_not_be_arabic(text: str) -> bool:
    if _NOT_ARABIC.search(text):
        return True
    return bool(_SHARED_LETTERS.search(text)) and not _ARABIC_GRAMMAR.search(text)


def claim_language(text: str) -> str:
    """`ar`, `en` or `other`.

    Statistics go wrong on short text full of names, so they must be sure to say `other`.
    """
    lowered = tidy(text).lower()
    if 2 * len(_OURS.findall(lowered)) < sum(map(str.isalpha, lowered)):
        return "other"
    language, tokens = script_language(text), words(text)
    if language == "ar":
        doubtful = _may_not_be_arabic(lowered)
    else:
        doubtful = not _ONLY_ENGLISH.intersection(tokens)
    if doubtful and len(tokens) >= _JUDGED_WORDS:
        ranking = dict(_identifier().rank(lowered))
        if max(ranking.values()) > 20 * ranking[language] and max(ranking.values()) > 0.7:
            return "other"
    return language
