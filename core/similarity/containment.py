"""Trigram containment (Lyon et al. 2001), as a hash join."""

import polars as pl

from stancehouse.text.normalise import WORD_PATTERN, normalise


def _words(texts: pl.Series) -> pl.DataFrame:
    """The words of each distinct text in order, both as hashes."""
    distinct = texts.unique()
    normalised = pl.Series([normalise(text) for text in distinct], dtype=pl.String)
    frame = pl.DataFrame(
        {"text": distinct.hash(), "word": normalised.str.extract_all(WORD_PATTERN)}
    )
    return frame.explode("word").with_columns(pl.col("word").hash())


def _grams(words: pl.DataFrame, length: int, side: str) -> pl.LazyFrame:
    gram = pl.struct(pl.col("word").shift(-at).alias(str(at)) for at in range(length)).hash()
    whole = pl.col("text") == pl.col("text").shift(1 - length)
    grams = words.lazy().select(pl.col("text").alias(side), gram=gram, whole=whole)
    return grams.filter("whole").drop("whole").unique()


def containment(pairs: pl.DataFrame, lengths: dict[str, int]) -> pl.DataFrame:
    """For each named length, the share of a claim's word n-grams that its document has.

    It is 0 for a claim too short to have one.
    """
    keys = pairs.lazy().select(pl.col("claim", "document").hash())
    claims, documents = _words(pairs["claim"]), _words(pairs["document"])
    result = keys
    for name, length in lengths.items():
        present = _grams(documents, length, "document").with_columns(found=True)
        shares = (
            keys.unique()
            .join(_grams(claims, length, "claim"), on="claim")
            .join(present, on=["document", "gram"], how="left")
            .group_by("claim", "document")
            .agg(pl.col("found").fill_null(False).mean().alias(name))
        )
        result = result.join(shares, on=["claim", "document"], how="left", maintain_order="left")
    return result.select(list(lengths)).fill_null(0.0).collect()


def trigram_containment(pairs: pl.DataFrame) -> pl.Series:
    return containment(pairs, {"trigram_containment": 3}).to_series()
