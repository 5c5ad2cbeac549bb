"""A statement as a row of terms, in which spelling, dialect and plain synonyms are gone.

Stems would be too coarse here: سلمان and سلمى have one, and so have طفل and طفلين.
"""

import re
import tomllib
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl

from stancehouse.files.calendars import ANY_MONTH, month_named, weekday_in
from stancehouse.text.cues import CUES, cue_counts
from stancehouse.text.dialect import standard_wording
from stancehouse.text.normalise import normalise
from stancehouse.text.stems import stems

Kind = Literal[
    "word",
    "event",
    "number",
    "spelled",
    "scale",
    "scales",
    "day",
    "weekday",
    "month",
    "negation",
    "future",
]
DAYS: tuple[Kind, ...] = ("day", "weekday")

_TABLE = Path(__file__).with_name("terms.toml")
_SECTIONS: dict[str, Kind] = {
    "events": "event",
    "words": "word",
    "days": "day",
    "numbers": "spelled",
    "scales": "scale",
    "plural_scales": "scales",
}
_TOKEN = re.compile(
    r"(?:(?<!\S)-)?\d+(?:[.,]\d+)*"
    rf"|\b(?:{ANY_MONTH})\b"
    # "No, ministers resigned" is not "No ministers resigned".
    r"|\b(?:no|لا)[,.!]"
    r"|[^\W\d_]+(?:'t\b)?"
    r"|[%$€£¥₪+<>=≠:?]"
)
# Shorter names of weekdays are also words: sun, sat, wed.
_SHORTEST_WEEKDAY = 4
_MONTH = re.compile(ANY_MONTH)
_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,2})?")
_ARTICLE = re.compile("^ال(?=...)")
# A capital A inside a sentence is a name: vitamin A.
_INDEFINITE = re.compile(r"^A (?=[a-z])|(?<= )a (?=\w)")
_SPELLED_OUT = {
    r"\bwon't\b": "will not",
    r"\b(is|are|was|were|has|have|do|does|did)n't\b": r"\1 not",
    r"\bلن\b": "سوف لا",
    r"\b(said|says|قال|قالت|يقول|تقول) ?:": r"\1 ",
    r"\bسيتم\b": "سوف",
    r"\bper cent\b|\b(?:في |ب)الما?ئه\b": "%",
    r"([$€])(\d[\d,.]{0,24}(?<=\d)(?: [mb]illion)?)": r"\2 \1",
    r"\bcovid[ -]?19\b": "covid",
    r"\bministry of (?:the )?(\w+)": r"\1 ministry",
    r"\bminister of (?:the )?(\w+)": r"\1 minister",
    r"\bprices? of (?:the )?(\w+)": r"\1 price",
}


class Term(NamedTuple):
    kind: Kind
    key: str


FUTURE = Term("future", "will")
NEGATION = Term("negation", "not")
_PAST_NEGATION = Term("negation", "لم")
_PLAIN_NEGATIONS = frozenset({"not", "لا", "ليس", "ليست"})


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(_TABLE.read_text(encoding="utf-8"))


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(normalise(_table()[name]).split())


@cache
def _known() -> dict[str, Term]:
    known = {
        form: Term(kind, key)
        for section, kind in _SECTIONS.items()
        for key, forms in _table()[section].items()
        for form in normalise(forms).split()
    }
    known |= dict.fromkeys(_listed("future"), FUTURE)
    return known | dict.fromkeys(_PLAIN_NEGATIONS, NEGATION)


@cache
def opposites() -> list[tuple[set[str], set[str]]]:
    """Pairs of sets of keys."""
    return [
        ({_bare(word) for word in one.split()}, {_bare(word) for word in other.split()})
        for one, other in _table()["opposites"]
    ]


@cache
def _countries() -> dict[str, str]:
    return {part: names for names in _table()["countries"] for part in stems(names)}


def countries_in(statement: str) -> set[str]:
    """A key for each country that a statement names, the same in both languages."""
    return {_countries()[part] for part in stems(statement) if part in _countries()}


def _bare(word: str) -> str:
    return _ARTICLE.sub("", normalise(word))


def _negating(tokens: list[str]) -> list[int]:
    counts = cue_counts(pl.lit(pl.Series(tokens, dtype=pl.String)))[CUES.index("negates")]
    return pl.select(counts).to_series().to_list()


def _number(value: Decimal) -> Term:
    return Term("number", f"{value.normalize():f}")


def _read(token: str, negates: bool) -> list[Term]:
    bare = _bare(token)
    if token in _known():
        return [_known()[token]]
    if negates:
        return [Term("negation", token)]
    if _NUMBER.fullmatch(token):
        return [_number(Decimal(token.replace(",", "")))]
    weekday = weekday_in(token)
    if weekday is not None and len(token) >= _SHORTEST_WEEKDAY:
        return [Term("weekday", f"weekday {weekday}")]
    if _MONTH.fullmatch(token):
        return [Term("month", repr(month_named(token)))]
    if token.startswith(("سي", "ست")) and token[1:] in _known():
        return [FUTURE, _known()[token[1:]]]
    return [_known().get(bare, Term("word", bare))]


def _compound(first: Term, second: Term) -> Term | None:
    """The one number that two terms make: "5 million", "twenty five", خمسة عشر."""
    if first.kind not in ("number", "spelled", "scale"):
        return None
    if second.kind in ("scale", "scales"):
        return _number(Decimal(first.key) * int(second.key))
    if first.kind == second.kind == "spelled" and len(first.key) != len(second.key):
        return _number(Decimal(first.key) + int(second.key))
    return None


def _with_whole_numbers(terms: list[Term]) -> list[Term]:
    joined: list[Term] = []
    for term in terms:
        compound = _compound(joined[-1], term) if joined else None
        if compound:
            joined[-1] = compound
        else:
            joined.append(term)
    return [Term("number", t.key) if t.kind in ("spelled", "scale") else t for t in joined]


def _is_idle(term: Term, following: Term) -> bool:
    if term.key in _listed("auxiliaries"):
        return following.kind in ("event", "negation")
    return term.key in _listed("before_days") and following.kind in DAYS


def terms_of(statement: str) -> list[Term]:
    """Every word of a statement that could change what it says, in order."""
    text = normalise(standard_wording(_INDEFINITE.sub("", statement)))
    for pattern, spelled in _SPELLED_OUT.items():
        text = re.sub(pattern, spelled, text)
    tokens = [found[0] for found in _TOKEN.finditer(text) if found[0] not in _listed("idle")]
    read = [
        term
        for token, negations in zip(tokens, _negating(tokens), strict=True)
        for term in _read(token, negations > 0)
    ]
    kept: list[Term] = []
    for term in reversed(_with_whole_numbers(read)):
        if kept and term.key == "ما" and kept[-1].kind == "event":
            kept.append(_PAST_NEGATION)
        elif not kept or not _is_idle(term, kept[-1]):
            kept.append(term)
    return kept[::-1]
