"""Tells a page that denies a claim in so many words from one that only conflicts with it."""

from collections.abc import Sequence

import polars as pl

from stancehouse.text.cues import cue_counts
from stancehouse.text.normalise import normalise, words
from stancehouse.verdict.evidence import Evidence


def carry_denials(texts: Sequence[str]) -> pl.Series:
    """For each text, whether it has a word of denial or debunking."""
    frame = pl.DataFrame({"text": [normalise(text) for text in texts]}, schema={"text": pl.String})
    counts = frame.lazy().select(cue_counts(pl.col("text")))
    return counts.select(pl.col("debunks") + pl.col("denies") > 0).collect().to_series()


def _without_words_of(claim: str, quote: str) -> str:
    claim_words = set(words(claim))
    kept = [token for token in quote.split() if not claim_words.issuperset(words(token))]
    return " ".join(kept)


def find_debunks(claim: str, evidence: Sequence[Evidence]) -> set[str]:
    """The ids of the disagreeing pages whose quotes carry a denial, or that people labelled.

    A word of the claim itself, as in "fake medicines were seized", denies nothing.
    """
    against = [page for page in evidence if page.stance == "disagree"]
    if not against:
        return set()
    quotes = [" ".join(page.quotes) for page in against]
    claim_denies, *denying = carry_denials([claim, *quotes])
    if claim_denies:
        denying = list(carry_denials([_without_words_of(claim, quote) for quote in quotes]))
    return {
        page.document_id
        for page, denies in zip(against, denying, strict=True)
        if denies or page.labelled
    }
