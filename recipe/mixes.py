"""How many examples of each kind the reader and the starter heads learn from."""

from typing import NamedTuple


class Share(NamedTuple):
    """How many examples of a kind are drawn, and how often each comes round in a pass.

    While the reader trains, it is scored on held-out examples of the kinds that are `watched`.
    """

    count: int
    repeats: int = 1
    watched: bool = False


READER = {
    "story": Share(24_000, 2, watched=True),
    "wording": Share(7_000, watched=True),
    "stranger": Share(2_000),
    "written": Share(2_000),
    "frame": Share(22_000, watched=True),
    "edit": Share(9_000, watched=True),
    "ans": Share(2_200, 6, watched=True),
    "fnc agree": Share(3_000, 3, watched=True),
    "fnc disagree": Share(700, 6, watched=True),
    "fnc discuss": Share(7_000, 2, watched=True),
    "fnc unrelated": Share(3_000, watched=True),
    "own_article": Share(5_000, watched=True),
    "edited_title": Share(4_000, watched=True),
    "near_article": Share(9_000, watched=True),
    "far_article": Share(1_500),
    # Nearly every long, real page that repeats a claim agrees with it. These are the others.
    "long_story disagree": Share(4_000, 2, watched=True),
    "long_story agree": Share(2_500, 2),
    "long_story discuss": Share(1_200, 2),
    "long_story unrelated": Share(1_500, 2),
    "real_denial": Share(300, 5),
    "framed_article": Share(9_000),
    "buried_review": Share(2_500),
    "denying_article": Share(2_500),
    "xnli": Share(18_000, watched=True),
    "translation": Share(8_000),
    "tweet": Share(5_000, 2, watched=True),
    "public arentail": Share(5_000, 3, watched=True),
    "public arbteds": Share(500, 3),
    "public claimreview-ar": Share(870, 3),
    "public vitaminc": Share(30_000, watched=True),
    "public mnli-taxi": Share(8_000),
    "public nyu-nli-wiki": Share(2_400),
    "public fever-adversarial": Share(600),
    "public fever-symmetric": Share(1_100),
    "public fever-vitaminc-sufficient": Share(2_500),
    "public feverous": Share(2_400),
    "public fm2": Share(2_100, 2, watched=True),
    "public healthver": Share(2_800, watched=True),
    "public factcheck-bench": Share(2_500, 2, watched=True),
    "public scifact": Share(600),
    "public paws": Share(1_600),
    "public wice": Share(250),
    "public politihop": Share(340, 2),
    "contrast": Share(8_000, 3, watched=True),
}
# The short, finishing stages teach these, among the lessons of the first.
FINISH = {
    "reported": Share(6_000, watched=True),
    "denied_inference": Share(1_000, watched=True),
    "coverage": Share(17_000, watched=True),
}

ACCURATE_HEADS = {
    "story": 1_400,
    "contrast": 500,
    "reported": 300,
    "coverage": 800,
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
