"""The model-written stories: a claim, its forwarded form, a look-alike claim, and short pages."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recipe.public import Record, is_for_heads

FOLDER = Path(__file__).parent
LANGUAGES = ("ar", "en")


@dataclass(frozen=True)
class Page:
    """`rationale` has the places of the sentences that show `stance`."""

    language: str
    sentences: list[str]
    stance: str
    twin_stance: str | None
    rationale: list[int]


@dataclass(frozen=True)
class Story:
    """The three wordings are by language. `twin` is another claim that looks like `claim`."""

    claim: dict[str, str]
    forward: dict[str, str]
    twin: dict[str, str] | None
    pages: list[Page]
    translations: list[tuple[str, str]]

    @property
    def for_heads(self) -> bool:
        return is_for_heads(self.claim["en"])


class Contrast(NamedTuple):
    """One of a page's many claims. `rationale` has the places of the sentences that show it."""

    claim: str
    sentences: list[str]
    stance: str
    rationale: list[int]


def written(pattern: str) -> list[Record]:
    """The records of the model-written files that match, in the order of the files' names."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob(pattern))]
    return [json.loads(line) for text in texts for line in text.splitlines() if line]


def _story(record: Record) -> Story:
    pages = [
        Page(language, page[language], page["stance"], page.get("twin"), page.get("rationale", []))
        for page in record["docs"]
        for language in LANGUAGES
        if language in page
    ]
    translations = [
        pair
        for page in record["docs"]
        if len(page.get("ar", ())) == len(page.get("en", ()))
        for pair in zip(page["ar"], page["en"], strict=True)
    ]
    return Story(record["claim"], record["forward"], record.get("twin"), pages, translations)


@cache
def stories() -> list[Story]:
    return [_story(record) for record in written("written/*.jsonl")]


@cache
def contrasts() -> list[Contrast]:
    return [
        Contrast(claim, record["page"], stance, rationale)
        for record in written("contrasts/*.jsonl")
        for claim, stance, rationale in record["claims"]
    ]


@cache
def statements() -> list[Record]:
    """Claims, each with a sentence that agrees, disagrees, reports another event or is silent."""
    return written("statements.jsonl")
