"""MAP@5 of claim matching on CheckThat! 2020 task 2. `tune` sweeps its weight on train."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from data import matching_table

from stancehouse.claims.comparing import CANDIDATES, compared
from stancehouse.claims.described import Described
from stancehouse.claims.matching import SHOWN_MATCHES, ClaimIndex
from stancehouse.claims.statement import statement
from stancehouse.settings import EncoderSettings


def mean_average_precision(rankings: Iterable[Iterable[int]], answers: list[set[int]]) -> float:
    precisions = []
    for ranking, relevant in zip(rankings, answers, strict=True):
        ranks = [rank for rank, found in enumerate(ranking, 1) if found in relevant]
        precisions.append(sum(hit / rank for hit, rank in enumerate(ranks, 1)) / len(relevant))
    return float(np.mean(precisions))


def known_claims() -> list[tuple[str, str]]:
    """Each fact-checked claim, with its fact-check's headline."""
    return [(claim, title) for _, claim, title in matching_table("verified_claims.docs.tsv")[1:]]


def tweets_and_answers(split: str) -> tuple[list[str], list[set[int]]]:
    """The tweets, and for each the places of its claims among the known ones."""
    places = {row[0]: at for at, row in enumerate(matching_table("verified_claims.docs.tsv")[1:])}
    relevant = defaultdict(set)
    for tweet, _, claim, _ in matching_table(f"{split}/tweet-vclaim-pairs.qrels"):
        relevant[tweet].add(places[claim])
    tweets = dict(matching_table(f"{split}/tweets.queries.tsv"))
    return [tweets[tweet] for tweet in relevant], list(relevant.values())


class Match(NamedTuple):
    """A known claim's place, and what a check would store of it."""

    at: int
    similarity: float
    opposed: bool | None


def matches(index: ClaimIndex, known: list[str], texts: list[str]) -> list[list[Match]]:
    """For each text its five best matches, once the reader has compared them as in a check."""
    rows = [
        (number, text, known[at], at, score)
        for number, (text, found) in enumerate(
            zip(texts, index.nearest(texts, CANDIDATES), strict=True)
        )
        for at, score in found
    ]
    candidates = pl.DataFrame(rows, ["number", "new", "known", "at", "similarity"], orient="row")
    ranked = compared(candidates, EncoderSettings()).sort(
        "number", "similarity", descending=[False, True], maintain_order=True
    )
    return [
        [Match(*row) for row in part.select(Match._fields).head(SHOWN_MATCHES).rows()]
        for part in ranked.partition_by("number")
    ]


def main(split: str) -> None:
    tweets, answers = tweets_and_answers(split)
    queries, known = list(map(statement, tweets)), known_claims()
    index = ClaimIndex([Described.of([f"{claim} {title}" for claim, title in known])])
    if split == "train":
        wording, meaning = index.signals(Described.of(queries))
        for weight in np.arange(0, 1.01, 0.1):
            best = np.argsort(-(weight * meaning + (1 - weight) * wording), kind="stable")[:, :5]
            print(f"meaning {weight:.1f}: {mean_average_precision(best, answers):.3f}")
        return
    results = {
        "the index alone": index.nearest(queries, SHOWN_MATCHES),
        "with the reader": matches(index, [claim for claim, _ in known], queries),
    }
    for name, found in results.items():
        rankings = [[match[0] for match in some] for some in found]
        score = mean_average_precision(rankings, answers)
        print(f"{name}: MAP@5 {score:.3f} on {len(queries)} tweets")


if __name__ == "__main__":
    main("train" if sys.argv[1:] == ["tune"] else "dev")
