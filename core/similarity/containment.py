"""Trigram containment (Lyon et al. 2001), as a hash join."""

import polars as pl

from stancehouse.text.normalise import WORD_PATTERN, normalise

# Parts tokens while they are normalised together. It is in no word, and normalising leaves it.
_APART = "\0"


def _words(texts: pl.Series) -> pl.DataFrame:
    """The words of each distinct text in order, both as hashes.

    Normalising is the slow step, and never looks past a space, so each token has it once.
    """
    tokens = (
        texts.unique()
        .to_frame("text")
        .select(
            pl.col("text").hash(),
            token=pl.col("text").str.replace_all(_APART, " ", literal=True).str.split(" "),
        )
        .explode("token")
        .with_columns(key=pl.col("token").hash())
    )
    distinct = tokens.unique("key")
    together = normalise(distinct["token"].str.join(_APART).item())
    normalised = pl.Series([together]).str.split(_APART)[0]
    hashed = normalised.str.extract_all(WORD_PATTERN).list.eval(pl.element().hash())
    known = distinct.select("key", word=hashed).explode("word")
    return tokens.drop("token").join(known, on="key", maintain_order="left_right")


def _grams(words: pl.DataFrame, length: int) -> pl.LazyFrame:
    gram = pl.struct(pl.col("word").shift(-at).alias(str(at)) for at in range(length)).hash()
    whole = pl.col("text") == pl.col("text").shift(1 - length)
    return words.lazy().select("text", gram=gram, whole=whole).filter("whole").drop("whole")


def containment(pairs: pl.DataFrame, lengths: dict[str, int]) -> pl.DataFrame:
    """For each named length, the share of a claim's word n-grams that its document has.

    It is 0 for a claim too short to have one.
    """
    keys = pairs.select(pl.col("claim", "document").hash()).with_row_index("pair")
    claims, documents = _words(pairs["claim"]), _words(pairs["document"])
    result = keys.lazy()
    for name, length in lengths.items():
        wanted = _grams(claims, length).unique().collect().lazy()
        # Few of a document's grams are in any claim, and the rest need no place in the join.
        present = _grams(documents, length).join(wanted, on="gram", how="semi")
        found = (
            keys.lazy()
            .join(wanted, left_on="claim", right_on="text")
            .join(present, left_on=["document", "gram"], right_on=["text", "gram"], how="semi")
            .group_by("pair")
            .len(name)
        )
        sizes = wanted.group_by(claim="text").len()
        result = (
            result.join(found, on="pair", how="left", maintain_order="left")
            .join(sizes, on="claim", how="left", maintain_order="left")
            .with_columns(pl.col(name) / pl.col("len"))
            .drop("len")
        )
    return result.select(list(lengths)).fill_null(0.0).collect()


def trigram_containment(pairs: pl.DataFrame) -> pl.Series:
    return containment(pairs, {"trigram_containment": 3}).to_series()
