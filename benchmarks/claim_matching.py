"""MAP@5 of claim matching on CheckThat! 2020 task 2. `tune` sweeps its weight on train."""

import sys
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from data import matching_table

from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex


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


def main(split: str) -> None:
    queries, answers = tweets_and_answers(split)
    described = Described.of([f"{claim} {title}" for claim, title in known_claims()])
    index = ClaimIndex([described])
    if split == "train":
        wording, meaning = index.signals(Described.of(queries))
        for weight in np.arange(0, 1.01, 0.1):
            best = np.argsort(-(weight * meaning + (1 - weight) * wording), kind="stable")[:, :5]
            print(f"meaning {weight:.1f}: {mean_average_precision(best, answers):.3f}")
    rankings = [[at for at, _ in found] for found in index.nearest(queries, 5)]
    print(
        f"{split}: MAP@5 {mean_average_precision(rankings, answers):.3f} on {len(queries)} tweets"
    )


if __name__ == "__main__":
    main("train" if sys.argv[1:] == ["tune"] else "dev")
