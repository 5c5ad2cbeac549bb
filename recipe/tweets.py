"""Real tweets with the claims that fact-checkers matched them to, from CheckThat! 2020."""

import csv
from collections import defaultdict

from recipe import public
from recipe.example import Example
from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex
from stancehouse.claims.statement import statement

_CLOSEST = 7
_RIGHT_REPEATS = 2
# Another claim this near the top may be a second copy of the right one.
_SURELY_OTHER = 0.85


def _table(name: str) -> list[list[str]]:
    with (public.corpus_path("claim-matching") / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def matching_examples() -> list[Example]:
    """The training tweets, each with its claim and the closest others.

    The claims of the dev set, which matching is scored on, are left out.
    """
    scored_on = {claim for _, _, claim, _ in _table("dev/tweet-vclaim-pairs.qrels")}
    known = [row for row in _table("verified_claims.docs.tsv")[1:] if row[0] not in scored_on]
    matched = defaultdict(set)
    for tweet, _, claim, _ in _table("train/tweet-vclaim-pairs.qrels"):
        matched[tweet].add(claim)
    tweets = [row for row in _table("train/tweets.queries.tsv") if row[0] in matched]
    index = ClaimIndex([Described.of([f"{claim} {title}" for _, claim, title in known])])
    nearest = index.nearest([text for _, text in tweets], _CLOSEST)
    examples = []
    for (tweet, text), found in zip(tweets, nearest, strict=True):
        best = max((score for at, score in found if known[at][0] in matched[tweet]), default=0)
        for at, score in found:
            number, claim, _ = known[at]
            if number in matched[tweet]:
                examples += [Example(claim, statement(text), "related")] * _RIGHT_REPEATS
            elif score < _SURELY_OTHER * best:
                examples.append(Example(claim, statement(text), "unrelated"))
    return examples
