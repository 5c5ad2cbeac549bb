"""A claim's queries: the claim itself, and sub-queries of its names and content words."""

import re
from collections.abc import Mapping
from datetime import date

from stancehouse.search.engine import Query
from stancehouse.text.dialect import standard_wording
from stancehouse.text.language import script_language
from stancehouse.text.normalise import WORD_PATTERN, normalise, tidy
from stancehouse.text.stems import is_content, stem, stems

_SUBQUERY_WORDS = (7, 4, 3)
# Sub-queries widen the search, and must not outvote the claim.
_SUBQUERY_WEIGHT = 0.1
# Arabic has no capitals, but a name tends to follow one of these.
_BEFORE_NAME = frozenset(
    stems(
        "الرئيس الملك الأمير الشيخ اللواء الدكتور السيد الوزير مدينة بلدة قرية محافظة ولاية ريف حي"
        " جزيرة نهر مطار ميناء جسر سد شركة جامعة حزب حركة تنظيم نادي قناة صحيفة بن أبو عبد"
    )
)


def _terms(claim: str) -> dict[str, tuple[str, bool]]:
    """Each content word's stem, with its spelling and whether it looks like a name or number."""
    tokens = re.findall(WORD_PATTERN, tidy(claim))
    title_case = sum(token[0].isupper() for token in tokens) > 0.7 * len(tokens)
    terms: dict[str, tuple[str, bool]] = {}
    previous = ""
    for token in tokens:
        word = normalise(token)
        if word and is_content(word):
            capital = token[0].isupper() and not title_case
            is_name_or_number = capital or word.isdigit() or previous in _BEFORE_NAME
            terms.setdefault(stem(word), (token, is_name_or_number))
        previous = stem(word) if word else ""
    return terms


def _queries(
    claim: str, tf_df: Mapping[str, int], subqueries: int, until: date | None
) -> list[Query]:
    """One wording and its sub-queries.

    Names come first, then the words of highest TF.DF, as in Baly et al.
    """
    terms, language = _terms(claim), script_language(claim)
    ranked = sorted(terms, key=lambda term: (not terms[term][1], -tf_df.get(term, 0)))
    keywords = [
        " ".join(spelling for term, (spelling, _) in terms.items() if term in ranked[:size])
        for size in _SUBQUERY_WORDS
    ]
    shorter = [text for text in dict.fromkeys(keywords[:subqueries]) if text and text != claim]
    return [
        Query(claim, keywords[0] or claim, language, 1.0, until),
        *(Query(text, text, language, _SUBQUERY_WEIGHT, until) for text in shorter),
    ]


def make_queries(
    claim: str, tf_df: Mapping[str, int], subqueries: int, until: date | None = None
) -> list[Query]:
    """A claim's queries, the claim itself first.

    News is written in standard Arabic, so a claim in dialect is also searched in that wording,
    which takes the place of one sub-query and gives the words of the others.
    """
    standard = standard_wording(claim)
    if standard == claim:
        return _queries(claim, tf_df, subqueries, until)
    as_written = _queries(claim, tf_df, 0, until)
    return as_written + _queries(standard, tf_df, max(subqueries - 1, 0), until)
