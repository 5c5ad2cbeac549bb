"""Trigram containment (Lyon et al. 2001), as a hash join."""

import numpy as np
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
    together = pl.lit(normalise(_APART.join(distinct["token"].to_list())))
    words = together.str.split(_APART).explode().str.extract_all(WORD_PATTERN)
    known = distinct.select("key", word=words).explode("word").with_columns(pl.col("word").hash())
    return tokens.drop("token").join(known, on="key", maintain_order="left_right")


def _grams(words: pl.DataFrame, lengths: list[int]) -> pl.DataFrame:
    """Each `text`'s n-grams as hashes. `kind` is the place of a gram's length among the lengths."""
    parts = []
    for kind, length in enumerate(lengths):
        gram = pl.struct(pl.col("word").shift(-at).alias(str(at)) for at in range(length)).hash()
        whole = pl.col("text") == pl.col("text").shift(1 - length)
        grams = words.lazy().select("text", gram=gram, kind=pl.lit(kind, pl.UInt8), whole=whole)
        parts.append(grams.filter("whole").drop("whole"))
    # The streaming engine takes milliseconds to start, which is most of a single pair's time.
    return pl.concat(parts).collect(engine="in-memory")


def containment(pairs: pl.DataFrame, lengths: dict[str, int]) -> pl.DataFrame:
    """For each named length, the share of a claim's word n-grams that its document has.

    It is 0 for a claim too short to have one.
    """
    keys = pairs.select(pl.col("claim", "document").hash()).with_row_index("pair")
    grams = _grams(_words(pl.concat([pairs["claim"], pairs["document"]])), list(lengths.values()))
    wanted = grams.filter(grams["text"].is_in(keys["claim"].implode())).unique()
    # Few of a document's grams are in any claim, and the rest need no place in the join.
    present = grams.filter(grams["gram"].is_in(wanted["gram"].implode()))
    claimed = keys.join(wanted, left_on="claim", right_on="text")
    found = claimed.join(
        present, left_on=["document", "gram"], right_on=["text", "gram"], how="semi"
    )

    def counts(rows: pl.DataFrame) -> np.ndarray:
        cells = rows["pair"].to_numpy().astype(np.intp) * len(lengths) + rows["kind"].to_numpy()
        return np.bincount(cells, minlength=pairs.height * len(lengths)).reshape(-1, len(lengths))

    shares = counts(found) / np.maximum(counts(claimed), 1)
    return pl.DataFrame(dict(zip(lengths, shares.T, strict=True)))


def trigram_containment(pairs: pl.DataFrame) -> pl.Series:
    return containment(pairs, {"trigram_containment": 3}).to_series()
