"""Scores pairs, and decides which are worth a stance model's time."""

import polars as pl

from stancehouse.ids import code_id, content_id
from stancehouse.settings import FilterSettings
from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE, word_vectors

SCORES = ("trigram_containment", "embedding_similarity", "word_coverage", "cross_language")
READING_CODE = (
    "text/*.py",
    "text/*.toml",
    "similarity/*.py",
    "claims/statement.py",
    "claims/questions.py",
)


def scorer_version() -> str:
    return content_id(word_vectors().revision, code_id(*READING_CODE))[:8]


def similarity_scores(reading: Reading) -> pl.DataFrame:
    """The `SCORES` of each pair."""
    sentences = reading.with_meaning().ranked
    _, coverage = reading.overlap(sentences, "stems")
    scores = (
        sentences.with_columns(coverage=coverage)
        .group_by("pair")
        .agg(
            embedding_similarity=pl.col("embedding").max(),
            word_coverage=pl.col("coverage").max().cast(pl.Float64).clip(0, 1),
            cross_language=pl.col("foreign").first(),
        )
    )
    return reading.pairs.select(trigram_containment="trigrams").hstack(reading.per_pair(scores))


def drop_reason(settings: FilterSettings) -> pl.Expr:
    """The code of the reason to drop a pair, or null.

    Across languages, only the embedding can speak.
    """
    embedding = pl.col("embedding_similarity")
    if settings.preset == "paper":
        return (
            pl.when((pl.col("trigram_containment") == 0) & ~pl.col("cross_language"))
            .then(pl.lit("no_shared_trigram"))
            .when(embedding <= 0)
            .then(pl.lit("no_similarity"))
        )
    allowance = pl.when("cross_language").then(TRANSLATION_COSINE).otherwise(1)
    close = (embedding >= settings.min_embedding_similarity * allowance) | (
        pl.col("word_coverage") >= settings.min_word_coverage
    )
    return pl.when(~close & (settings.preset == "recall")).then(pl.lit("too_little_in_common"))
