"""The few sentences of a document that the NLI model reads."""

import numpy as np
import polars as pl

from stancehouse.similarity.reading import Reading
from stancehouse.text.stems import stems

_BEST_WORDS = 50
_DENIAL_WORDS = 35
_PASSAGE_WORDS = 60
_LEAD_IN_WORDS = 8
_DENIAL_BONUS = 0.25


def denials(sentences: pl.DataFrame) -> pl.DataFrame:
    """For each pair that has one, the sentence most likely to deny the claim.

    "The ministry said that this is false" shares no word with the claim, so similarity alone
    would show the model the rumour and hide its denial.
    """
    after_best = pl.col("position") - pl.col("position").first().over("pair")
    near = after_best.is_between(-1, 2)
    bonus = _DENIAL_BONUS * (near.cast(pl.Int8) + (pl.col("debunks") > 0).cast(pl.Int8))
    return (
        sentences.with_columns(denial=pl.col("relevance") + bonus)
        .filter(pl.col("debunks") + pl.col("denies") > 0, pl.col("denial") >= _DENIAL_BONUS)
        .sort("pair", "denial", "position", descending=[False, True, False])
        .unique("pair", keep="first", maintain_order=True)
    )


def _clipped(sentence: str, claim: str, limit: int) -> str:
    """The stretch of a long sentence that has most of the claim's words."""
    tokens = sentence.split()
    if len(tokens) <= limit:
        return sentence
    wanted = set(stems(claim))
    hits = [wanted.intersection(stems(token)) for token in tokens]
    # What comes just before the match may negate it, so a window's first words don't score.
    found = [
        len(set().union(*hits[start + (_LEAD_IN_WORDS if start else 0) : start + limit]))
        for start in range(len(tokens) - limit + 1)
    ]
    start = int(np.argmax(found))
    return " ".join(tokens[start : start + limit])


def passages(reading: Reading, wanted: np.ndarray) -> list[str]:
    """For each wanted pair: its best sentence, a denial, and the runner-up if there is room."""
    sentences = reading.sentences.filter(pl.col("pair").is_in(wanted.tolist()))
    denial_of = (
        denials(sentences).select("pair", "position", "text").rows_by_key("pair", unique=True)
    )
    leaders = sentences.filter(pl.col("rank") < 4).select("pair", "position", "text")
    leaders_of = leaders.rows_by_key("pair")
    result = []
    for pair, claim in zip(wanted, reading.pairs["claim"].gather(wanted), strict=True):
        (position, best), *others = leaders_of[pair]
        parts = {position: _clipped(best, claim, _BEST_WORDS)}
        if pair in denial_of:
            position, denial = denial_of[pair]
            parts.setdefault(position, _clipped(denial, claim, _DENIAL_WORDS))
        room = _PASSAGE_WORDS - sum(len(part.split()) for part in parts.values())
        for position, other in others:
            if position not in parts and other not in parts.values():
                if len(other.split()) <= room:
                    parts[position] = other
                break
        result.append(" ".join(parts[position] for position in sorted(parts)))
    return result
