"""How many examples of each kind the reader and the starter heads learn from."""

from typing import NamedTuple


class Round(NamedTuple):
    """Its examples by kind, and its first and last share of the learning rate."""

    mix: dict[str, int]
    first_rate: float
    last_rate: float


_REAL = {
    "ans": 900,
    "fnc agree": 400,
    "fnc disagree": 170,
    "fnc discuss": 560,
    "fnc unrelated": 70,
    "own_article": 150,
    "edited_title": 60,
    "near_article": 230,
    "public vitaminc": 350,
    "public arentail": 350,
    "public claimreview-ar": 80,
    "public politihop": 40,
    "public factcheck-bench": 130,
    "public healthver": 100,
    "public fm2": 100,
    "public arbteds": 50,
}
_GROUNDING = _REAL | {"frame": 1_500, "edit": 400, "written": 350, "xnli_across": 150}
_DESK = _REAL | {
    "story": 3_500,
    "stranger": 80,
    "denying_article": 200,
    "frame": 450,
    "edit": 150,
    "written": 120,
}
# Nearly every long, real page that repeats a claim agrees with it. These are the others.
_LONG_DEBUNKS = {
    "long_story disagree": 650,
    "long_story agree": 300,
    "long_story discuss": 150,
    "long_story unrelated": 180,
    "real_denial": 150,
    "framed_article": 600,
    "buried_review": 150,
    "denying_article": 150,
}
_FINISH = _REAL | _LONG_DEBUNKS | {"story": 1_000, "frame": 200, "edit": 100}
ROUNDS = (
    Round(_GROUNDING, 1, 1),
    Round(_GROUNDING, 1, 1),
    Round(_DESK, 1, 1),
    Round(_DESK, 1, 0.75),
    Round(_DESK, 0.75, 0.5),
    Round(_DESK, 0.5, 0.25),
    Round(_DESK, 0.25, 0),
    Round(_FINISH, 0.6, 0),
)

ACCURATE_HEADS = {
    "story": 1_700,
    "stranger": 400,
    "frame": 200,
    "edit": 150,
    "written": 100,
    "ans": 450,
    "fnc agree": 150,
    "fnc disagree": 70,
    "fnc discuss": 150,
    "fnc unrelated": 100,
    "own_article": 60,
    "near_article": 140,
    "denying_article": 100,
    "long_story disagree": 120,
    "real_denial": 10,
    "framed_article": 200,
    "buried_review": 40,
    "far_article": 400,
    "public vitaminc": 100,
    "public claimreview-ar": 40,
    "public politihop": 30,
    "public factcheck-bench": 80,
    "public healthver": 80,
}
# `fast` can't see one changed word, so to it the edits would be noise.
FAST_HEADS = {
    "story": 4_000,
    "stranger": 800,
    "frame": 3_000,
    "restatement": 2_500,
    "written": 300,
    "ans": 2_200,
    "fnc agree": 1_000,
    "fnc disagree": 300,
    "fnc discuss": 1_200,
    "fnc unrelated": 600,
    "own_article": 300,
    "near_article": 600,
    "far_article": 1_200,
    "public claimreview-ar": 200,
    "public politihop": 150,
}
