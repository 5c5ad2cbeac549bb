"""Stems and stop words of both languages."""

import re
from functools import lru_cache

import Stemmer

from stancehouse.text.normalise import words

STOP_WORDS = frozenset(
    words("""
    a about after again all also am an and any are as at be because been before being between both
    but by can could d did do does during each for from had has have having he her here him his how
    i if in into is it its just ll m may me might more most my no nor not of on once only or other
    our out over re s she should so some such t than that the their them then there these they this
    those through to too until ve very was we were what when where which while who whom why will
    with would you your
    في فى من إلى على عن مع أن إن أنه أنها بأن لأن كان كانت يكون تكون هذا هذه ذلك تلك هؤلاء هو هي هم
    نحن أنا الذي التي الذين ما ماذا لا لم لن ليس قد لقد ثم أو أم بل لكن حتى إذا إذ لو كل بعض أي غير
    بين بعد قبل عند منذ خلال حول نحو لدى حيث كما بما مما فيما له لها لهم به بها فيه فيها منه منها
    عليه عليها عنه إليه هناك هنا هل كيف تم يتم أيضا و ف ب ل ال
    """)
)

_ARTICLE = re.compile("^(?:[وف]?(?:[بكل]?ال|لل))+(?=...)|^[وف]?(?:[بك]?ال|لل)(?=..$)")
_SUFFIXES = ("هما", "ها", "هم", "ان", "ات", "ون", "ين", "يا", "ه", "ت", "ي", "ا")
_ROOT_LETTERS = 3


def _arabic_stem(word: str) -> str:
    # Snowball's Arabic stemmer keeps the clitics of والحكومة and the plural of حكومات.
    word = _ARTICLE.sub("", word)
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= _ROOT_LETTERS:
            word = word.removesuffix(suffix)
    # A leading و, ب or ل may be a clitic or a root letter. Dropping it either way gives
    # بغداد and ببغداد the same stem, which is all that matching needs.
    while word[0] in "وبل" and len(word) > _ROOT_LETTERS:
        word = word[1:]
    return word


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The stem of one normalised word."""
    if "\u0621" <= word[0] <= "\u064a":
        return _arabic_stem(word)
    # A Stemmer must not be shared by threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def is_content(word: str) -> bool:
    """False for a normalised stop word, with or without an Arabic conjunction."""
    return word not in STOP_WORDS and not (word[0] in "وف" and word[1:] in STOP_WORDS)


def stems(text: str) -> list[str]:
    """The stems of a text's content words, in order."""
    return [stem(word) for word in words(text) if is_content(word)]
