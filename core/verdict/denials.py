"""Finds the texts that deny or debunk something in so many words."""

from collections.abc import Sequence

import polars as pl

from stancehouse.text.cues import cue_counts
from stancehouse.text.normalise import normalise


def carry_denials(texts: Sequence[str]) -> pl.Series:
    """For each text, whether it has a word of denial or debunking."""
    frame = pl.DataFrame({"text": [normalise(text) for text in texts]}, schema={"text": pl.String})
    counts = frame.lazy().select(cue_counts(pl.col("text")))
    return counts.select(pl.col("debunks") + pl.col("denies") > 0).collect().to_series()
