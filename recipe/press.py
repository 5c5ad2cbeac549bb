"""Pages made of the many ways in which the press words a claim, hedges it and contradicts it."""

import random
from functools import cache
from typing import NamedTuple

from recipe.stories import written


class Coverage(NamedTuple):
    """Model-written headlines and sentences about a claim, by what each does to it.

    `lines` has those that `states` it, `hedges` it, `denies` it or `rules_out` it with no denial,
    those `around` it or from `earlier` in its story, and those on `others`.
    """

    claim: str
    lines: dict[str, list[str]]


class Shape(NamedTuple):
    """A line of the kind `telling` has the page's label, whatever lines of `company` are by it."""

    telling: str
    label: str
    company: tuple[str, ...]


SHAPES = (
    Shape("states", "agree", ("around", "earlier", "others")),
    Shape("hedges", "discuss", ("around", "earlier", "others")),
    Shape("denies", "disagree", ("hedges", "around", "others")),
    Shape("rules_out", "disagree", ("hedges", "around", "others")),
    Shape("around", "discuss", ()),
    Shape("earlier", "neutral", ("others",)),
    Shape("others", "unrelated", ()),
)
_COMPANIONS = (0, 0, 0, 1, 1, 2)


class Line(NamedTuple):
    """One line of a claim's coverage, and the shape of the pages that it decides."""

    coverage: Coverage
    shape: Shape
    text: str


def _listed(lines: str | list[str]) -> list[str]:
    return [lines] if isinstance(lines, str) else lines


@cache
def coverage_lines() -> list[Line]:
    lines = []
    for record in written("coverage/*.jsonl"):
        by_kind = {shape.telling: _listed(record[shape.telling]) for shape in SHAPES}
        coverage = Coverage(record["claim"], by_kind)
        for shape in SHAPES:
            lines += [Line(coverage, shape, text) for text in by_kind[shape.telling]]
    return lines


def covering_page(line: Line, rng: random.Random) -> tuple[list[str], str, list[int]]:
    """A page's sentences, its label, and the place that shows its stance."""
    company = [text for kind in line.shape.company for text in line.coverage.lines[kind]]
    sentences = rng.sample(company, min(len(company), rng.choice(_COMPANIONS)))
    place = rng.randint(0, len(sentences))
    sentences.insert(place, line.text)
    return sentences, line.shape.label, [place]
