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
_ONLY_ENGLISH = frozenset("the and with from that this have were been their its".split())
_JUDGED_WORDS = 4
# Statistics must be sure, unless a word also gives the language away.
_SURE_PROBABILITY = 0.7
_SURE_ODDS = 20
_LEANING_ODDS = 3
# In lower case, so that names such as São Paulo and De Niro don't count.
_FOREIGN_WORD = re.compile(
    r"(?<!\S)(?:[a-z]*[ßäöüãõçñáàâêíîóôúù][^\W\d]*|der|das|und|ist|nicht|für|mit|von|im|auf|ein"
    r"|eine|zu|zum|bei|nach|wird|com|em|uma|dos|na|ao|que|para|por|los|las|una|les|une|est|dans"
    r"|pour|sur|avec|che|il|het|een|niet|de|da|di|du|des|del|la|le|en|et)(?![\w'’.-])"
)
_LINK_OR_TAG = re.compile(r"(?:https?://|www\.|pic\.twitter|[@#])\S+")
# Arabic in Latin letters has digits for the letters that Latin lacks: 7okoma, ma3a, 2al.
_DIGIT_AS_LETTER = re.compile(
    r"(?=.*[aeiouy])(?:[a-z]+[235-9]{1,2}[a-z]+(?:[2357][a-z]*)?"
    r"|[2357](?!(?:am|pm|yrs?|years?|days?|hours?|mins?|[mb]il\w*|oz|ers|ish|in)$)"
    r"[a-z]{2,}[2357]?[a-z]*|[a-z]+[aeiou][237])"
)
_ARABIZI_WORDS = frozenset(
    "el il elly elli illi eno enno inno mesh mish msh fi fel fil bel bil lel lil wel"
    " min men kol kil ya ana enta ente howa huwe heya hiye bokra bukra boukra ghodwa"
    " lyom lyoum elyom enharda ktir"
    " kteer awi bezaf barcha wala walla leh lesh shu shou keda hek hayda hada dyal wach ghadi kayn"
    " bas yalla wallah walah 3an 3am 3m la2 akid kaman lesa lessa aslan".split()
)
_ARABIZI_SIGNS = 2
_ARABIZI_SHARE = 0.25


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _may_not_be_arabic(text: str) -> bool:
    if _NOT_ARABIC.search(text):
        return True
    return bool(_SHARED_LETTERS.search(text)) and not _ARABIC_GRAMMAR.search(text)


def _is_arabizi(tokens: list[str]) -> bool:
    """Whether words are Arabic in Latin letters, which the identifier doesn't know."""
    with_digits = {
        word for word in tokens if not word.isalpha() and _DIGIT_AS_LETTER.fullmatch(word)
    }
    signs = with_digits | _ARABIZI_WORDS.intersection(tokens)
    # Without a digit, two such words may be a name, as in Ana El Masri.
    needed = _ARABIZI_SIGNS if with_digits else _ARABIZI_SIGNS + 1
    return len(signs) >= max(needed, _ARABIZI_SHARE * len(tokens))


def _is_outranked(text: str, language: str, has_foreign_word: bool = False) -> bool:
    """Whether statistics find another language much likelier than this one."""
    ranking = dict(_identifier().rank(text))
    best, ours = max(ranking.values()), ranking[language]
    if has_foreign_word:
        return bool(best > _LEANING_ODDS * ours)
    return bool(best > _SURE_PROBABILITY and best > _SURE_ODDS * ours)


def _is_arabic(lowered: str, tokens: list[str]) -> bool:
    """Whether a text in Arabic script is Arabic, and not Persian, say."""
    if len(tokens) < _JUDGED_WORDS or not _may_not_be_arabic(lowered):
        return True
    return not _is_outranked(lowered, "ar")


def _is_english(plain: str, tokens: list[str]) -> bool:
    """Whether a text in Latin letters is English."""
    if _ONLY_ENGLISH.intersection(tokens):
        return True
    if _is_arabizi(words(_LINK_OR_TAG.sub("", plain))):
        return False
    has_foreign_word = bool(_FOREIGN_WORD.search(plain))
    if len(tokens) < _JUDGED_WORDS and not has_foreign_word:
        return True
    return not _is_outranked(plain.lower(), "en", has_foreign_word)


def claim_language(text: str) -> str:
    """`ar`, `en` or `other`, which includes Arabic in Latin letters."""
    plain = tidy(text)
    lowered = plain.lower()
    letters = sum(map(str.isalpha, lowered))
    if len(_OURS.findall(lowered)) < letters / 2:
        return "other"
    if script_language(text) == "ar":
        return "ar" if _is_arabic(lowered, words(text)) else "other"
    return "en" if _is_english(plain, words(text)) else "other"
