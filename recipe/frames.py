"""Small pages built around a statement: a rumour and its denial, a report, an open question."""

import json
import random
from pathlib import Path
from typing import NamedTuple

from stancehouse.text.language import script_language

FRAMES = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))


class Shape(NamedTuple):
    """`parts` name lists in frames.json, or `bare` for the statement alone.

    A part with `*` shows the stance. One with `~` is about another statement.
    """

    weight: int
    stance: str
    parts: str


SHAPES = (
    Shape(10, "disagree", "rumour *deny_back"),
    Shape(3, "disagree", "ask *deny_back"),
    Shape(4, "disagree", "bare *deny_back"),
    Shape(6, "disagree", "bare points_back *deny_back"),
    Shape(2, "disagree", "bare *deny_inline"),
    Shape(8, "disagree", "*deny_inline"),
    Shape(2, "disagree", "~confirm_inline *deny_inline"),
    Shape(6, "agree", "*bare"),
    Shape(5, "agree", "*confirm_inline"),
    Shape(6, "agree", "rumour *confirm_back"),
    Shape(2, "agree", "ask *confirm_back"),
    Shape(2, "agree", "bare points_back *confirm_back"),
    Shape(4, "agree", "*bare other_denial"),
    Shape(2, "agree", "*confirm_inline ~deny_inline"),
    Shape(2, "agree", "~rumour ~deny_back *confirm_inline"),
    Shape(5, "discuss", "rumour"),
    Shape(5, "discuss", "rumour open_back"),
    Shape(2, "discuss", "ask open_back"),
    Shape(3, "discuss", "bare points_back open_back"),
    Shape(2, "discuss", "rumour other_denial"),
    Shape(4, "discuss", "unreal_inline"),
    Shape(7, "unrelated", "~rumour ~deny_back"),
    Shape(5, "unrelated", "~deny_inline"),
    Shape(2, "unrelated", "~rumour ~confirm_back"),
    Shape(4, "unrelated", "~bare"),
)


def framed(kind: str, statement: str, rng: random.Random) -> str:
    if kind == "bare":
        return statement.rstrip(" .") + "."
    frames = FRAMES[script_language(statement)]
    sentence = rng.choice(frames[kind]).replace("{w}", rng.choice(frames["who"]))
    return sentence.replace("{c}", statement.rstrip(" ."))


def framed_page(said: str, other: str, rng: random.Random) -> tuple[list[str], str, list[int]]:
    """A page's sentences, its stance towards what is `said`, and the places that show it."""
    shape = rng.choices(SHAPES, [shape.weight for shape in SHAPES])[0]
    parts = shape.parts.split()
    sentences = [framed(part.lstrip("*~"), other if "~" in part else said, rng) for part in parts]
    return sentences, shape.stance, [at for at, part in enumerate(parts) if "*" in part]
