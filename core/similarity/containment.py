"""Trigram containment (Lyon et al. 2001), as a hash join."""

import polars as pl

from stancehouse.text.normalise import WORD_PATTERN, normalise


def _trigrams(texts: pl.Series) -> pl.LazyFrame:
    """The distinct word trigrams of each distinct text, both as hashes."""
    distinct = texts.unique()
    normalised = pl.Series([normalise(text) for text in distinct], dtype=pl.String)
    word = pl.col("word")
    return (
        pl.LazyFrame({"text": distinct.hash(), "word": normalised.str.extract_all(WORD_PATTERN)})
        .explode("word")
        .with_columns(word.hash())
        .select(
            "text",
            trigram=pl.struct(a=word, b=word.shift(-1), c=word.shift(-2)).hash(),
            whole=pl.col("text") == pl.col("text").shift(-2),
        )
        .filter("whole")
        .select("text", "trigram")
        .unique()
    )


def trigram_containment(pairs: pl.DataFrame) -> pl.Series:
    """The share of each claim's trigrams that its document has; 0 for a claim under three words."""
    keys = pairs.lazy().select(pl.col("claim", "document").hash())
    claims = _trigrams(pairs["claim"]).rename({"text": "claim"})
    documents = _trigrams(pairs["document"]).rename({"text": "document"})
    shares = (
        keys.unique()
        .join(claims, on="claim")
        .join(documents.with_columns(found=True), on=["document", "trigram"], how="left")
        .group_by("claim", "document")
        .agg(trigram_containment=pl.col("found").fill_null(False).mean())
    )
    joined = keys.join(shares, on=["claim", "document"], how="left", maintain_order="left")
    return joined.collect()["trigram_containment"].fill_null(0.0)
