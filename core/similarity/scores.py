"""Scores pairs, and decides which are worth a stance model's time."""

import polars as pl

from stancehouse.encoders.embedder import Embedder
from stancehouse.ids import content_id
from stancehouse.settings import FilterSettings
from stancehouse.similarity.containment import trigram_containment
from stancehouse.similarity.reading import Reading, in_chunks


def _scores(reading: Reading) -> pl.DataFrame:
    sentences = reading.sentences.with_columns(coverage=pl.Series(reading.overlap("stems")[1]))
    scores = sentences.group_by("pair").agg(
        embedding_similarity=pl.col("embedding").max(),
        word_coverage=pl.col("coverage").max().cast(pl.Float64).clip(0, 1),
        cross_language=pl.col("foreign").first(),
    )
    return reading.per_pair(scores)


def scorer_version(embedder: Embedder) -> str:
    return content_id(embedder.revision, embedder.precision)[:8]


def score_pairs(pairs: pl.DataFrame, embedder: Embedder) -> pl.DataFrame:
    """Adds the similarity columns to a frame of `claim` and `document`."""
    scores = in_chunks(pairs, embedder, _scores)
    return pairs.with_columns(trigram_containment(pairs), *scores)


def drop_reason(settings: FilterSettings) -> pl.Expr:
    """Null for a pair that is kept. Across languages, only the embedding can speak."""
    embedding = pl.col("embedding_similarity")
    if settings.preset == "paper":
        return (
            pl.when((pl.col("trigram_containment") == 0) & ~pl.col("cross_language"))
            .then(pl.lit("no shared trigram"))
            .when(embedding <= 0)
            .then(pl.lit("no embedding similarity"))
        )
    close = (embedding >= settings.min_embedding_similarity) | (
        pl.col("word_coverage") >= settings.min_word_coverage
    )
    return pl.when(~close & (settings.preset == "recall")).then(pl.lit("too little in common"))
