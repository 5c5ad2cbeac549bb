"""How often claims join a rumour by themselves, and how often rightly. `tune` reads train."""

import sys
from collections import Counter

import polars as pl
from claim_matching import known_claims, matches, tweets_and_answers
from data import data_folder

from stancehouse.claims.comparing import compared
from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex
from stancehouse.claims.sameness import kinship
from stancehouse.claims.statement import statement
from stancehouse.settings import EncoderSettings


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "0 of 0"


def tweets(split: str) -> None:
    """Each tweet is compared with the closest of the fact-checked claims."""
    known = known_claims()
    index = ClaimIndex([Described.of([f"{claim} {title}" for claim, title in known])])
    texts, answers = tweets_and_answers(split)
    statements = [statement(text) for text in texts]
    nearest = matches(index, [claim for claim, _ in known], statements)
    joins, suggested = [], 0
    for text, found, relevant in zip(statements, nearest, answers, strict=True):
        kin = {
            at: kinship(text, statement(known[at][0]), score, opposed)
            for at, score, opposed in found
        }
        if same := [at for at in kin if kin[at] == "same"]:
            joins.append(same[0] in relevant)
        else:
            suggested += any(kin.get(at) == "likely" for at in relevant)
    print(f"tweets that join: {share(len(joins), len(texts))}")
    print(f"joins that are right: {share(sum(joins), len(joins))}")
    print(f"tweets whose claim is suggested: {share(suggested, len(texts))}")


def headlines(split: str) -> None:
    """ANS pairs a headline with a rewording of it, or with one that was changed to disagree."""
    pairs = pl.read_csv(data_folder("ans") / f"{split}.csv")
    known, new = ([statement(text) for text in pairs[side]] for side in ("s1", "s2"))
    nearest = ClaimIndex([Described.of(known)]).nearest(new, len(known))
    scores = [dict(found)[at] for at, found in enumerate(nearest)]
    rows = compared(
        pl.DataFrame({"new": new, "known": known, "similarity": scores}), EncoderSettings()
    )
    counts = Counter(
        (stance, kinship(ours, theirs, score, opposed))
        for stance, (ours, theirs, score, opposed) in zip(pairs["stance"], rows.rows(), strict=True)
    )
    for stance in ("disagree", "agree"):
        total = int((pairs["stance"] == stance).sum())
        joined, suggested = counts[stance, "same"], counts[stance, "likely"]
        print(
            f"ANS pairs that {stance}: {share(joined, total)} join, "
            f"{share(joined + suggested, total)} join or are suggested"
        )


if __name__ == "__main__":
    chosen = "train" if sys.argv[1:] == ["tune"] else "dev"
    tweets(chosen)
    headlines(chosen)
