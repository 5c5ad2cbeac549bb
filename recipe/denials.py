"""Pages that report a claim, and then deny it in other words or deny only a side matter."""

import random
from functools import cache
from typing import NamedTuple

from recipe.stories import written


class Report(NamedTuple):
    """Model-written sentences about a claim.

    `report` states it firmly, and `relayed` as what someone had said. The `denials` come from those
    who would know, and the `contest` from an interested party. The `asides` leave it true.
    """

    claim: str
    report: str
    relayed: str
    context: list[str]
    denials: list[str]
    contest: str
    asides: list[str]


class Shape(NamedTuple):
    """`opening` and `reply` name fields of `Report`."""

    weight: int
    label: str
    opening: str
    reply: str


SHAPES = (
    Shape(6, "disagree", "relayed", "denials"),
    Shape(4, "contested", "report", "denials"),
    Shape(1, "contested", "report", "contest"),
    Shape(1, "discuss", "relayed", "contest"),
    Shape(8, "agree", "report", "asides"),
    Shape(2, "unopposed", "relayed", "asides"),
)
_REPLY_FIRST_SHARE = 0.2
_ASIDE_TOO_SHARE = 0.2


@cache
def reports() -> list[Report]:
    return [Report(**record) for record in written("reports/*.jsonl")]


def reported_page(report: Report, rng: random.Random) -> tuple[list[str], str, list[int]]:
    """A page's sentences, its label, and the place that shows its stance."""
    shape = rng.choices(SHAPES, [shape.weight for shape in SHAPES])[0]
    opening, replies = getattr(report, shape.opening), getattr(report, shape.reply)
    reply = replies if isinstance(replies, str) else rng.choice(replies)
    sentences = [reply, opening] if rng.random() < _REPLY_FIRST_SHARE else [opening, reply]
    others = rng.sample(report.context, rng.choice((0, 0, 1, 2)))
    if shape.reply != "asides" and rng.random() < _ASIDE_TOO_SHARE:
        others.append(rng.choice(report.asides))
    for other in others:
        sentences.insert(rng.randint(1, len(sentences)), other)
    telling = opening if shape.label == "agree" else reply
    return sentences, shape.label, [sentences.index(telling)]
