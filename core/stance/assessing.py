"""Scores pairs, filters them and judges those that are kept, from one reading of their texts."""

from functools import partial

import polars as pl

from stancehouse.names import PROBABILITIES
from stancehouse.settings import FilterSettings
from stancehouse.similarity.reading import Reading, in_chunks
from stancehouse.similarity.scores import drop_reason, similarity_scores
from stancehouse.stance.model import RATIONALE, ReadingModel

JUDGEMENT = pl.Schema(
    {"stance": pl.String(), **dict.fromkeys(PROBABILITIES, pl.Float64()), "rationale": RATIONALE}
)


def _assess_chunk(
    model: ReadingModel, settings: FilterSettings, pairs: pl.DataFrame, reading: Reading
) -> pl.DataFrame:
    reading = reading.with_meaning()
    scores = similarity_scores(reading)
    close = scores.select(drop_reason(settings).is_null()).to_series()
    wanted = pairs["unjudged"] & (close | pairs["exempt"])
    judged = pl.DataFrame(schema=JUDGEMENT)
    if wanted.any():
        judged = model.judge_reading(reading.only(wanted.to_numpy()))
    placed = judged.with_columns(place=wanted.arg_true())
    return (
        scores.with_row_index("place")
        .join(placed, on="place", how="left", maintain_order="left")
        .drop("place")
    )


def assess(pairs: pl.DataFrame, model: ReadingModel, settings: FilterSettings) -> pl.DataFrame:
    """Each pair's similarity scores, and the judgement of those that are `unjudged`.

    A pair that the filter drops gets no judgement, unless it is `exempt`.
    """
    return in_chunks(pairs, partial(_assess_chunk, model, settings))
