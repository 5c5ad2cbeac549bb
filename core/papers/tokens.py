"""Words as the papers' systems count them."""

from functools import lru_cache

import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from stancehouse.text.language import script_language
from stancehouse.text.normalise import words
from stancehouse.text.stems import is_content, stem

_NEGATIONS = frozenset(words("no not nor never none nothing nobody cannot لا لم لن ليس غير"))
# The Fake News Challenge's fifteen, each with the Arabic words that stand in for it.
_REFUTING = {
    "fake": "مزيف مفبرك",
    "fraud": "احتيال تزوير",
    "hoax": "خدعة أكذوبة",
    "false": "كاذب زائف",
    "deny": "نفى نفت",
    "denies": "ينفي تنفي",
    "not": "لا لم لن ليس",
    "despite": "رغم",
    "nope": "كلا",
    "doubt": "شك",
    "doubts": "شكوك",
    "bogus": "ملفق وهمي",
    "debunk": "يفند تفند دحض",
    "pranks": "مقلب مزحة",
    "retract": "تراجع يتراجع",
}


@lru_cache(maxsize=200_000)
def _segmented(word: str) -> str:
    return stem(word) if script_language(word) == "ar" and is_content(word) else word


def tokens(text: str) -> list[str]:
    """English words whole, and Arabic ones without their clitics and endings."""
    return [_segmented(word) for word in words(text)]


@lru_cache(maxsize=200_000)
def is_kept(word: str) -> bool:
    """False for a stop word. A negation is kept."""
    if word in _NEGATIONS:
        return True
    return is_content(word) if script_language(word) == "ar" else word not in ENGLISH_STOP_WORDS


@lru_cache(maxsize=10_000)
def content_tokens(text: str) -> list[str]:
    """Remembered for the next fold, so the list must not be changed."""
    return [_segmented(word) for word in words(text) if is_kept(word)]


def content_words(text: str) -> list[str]:
    """Unsegmented, as word vectors know them."""
    return [word for word in words(text) if is_kept(word)]


def grams(sequence: list[str], length: int) -> list[str]:
    return [" ".join(sequence[at : at + length]) for at in range(len(sequence) - length + 1)]


def character_grams(text: str, length: int) -> list[str]:
    return [text[at : at + length] for at in range(len(text) - length + 1)]


def arabic_share(pairs: pl.DataFrame) -> float:
    """The share of the distinct claims, or of the documents if that is more, that is Arabic."""
    sides = (pairs[side].unique() for side in ("claim", "document"))
    return max(sum(script_language(text) == "ar" for text in side) / len(side) for side in sides)


REFUTING = [frozenset(tokens(f"{english} {arabic}")) for english, arabic in _REFUTING.items()]
