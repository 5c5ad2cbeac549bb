"""Has the reader compare new claims with the earlier ones that the index finds closest.

A retelling shares few words with its rumour, so by the index alone it would seldom be shown.
"""

import polars as pl
from scipy.special import softmax

from stancehouse.encoders import shared
from stancehouse.encoders.base_model import Passage
from stancehouse.settings import EncoderSettings

CANDIDATES = 10
# An earlier claim is worth reading from this similarity, and this far behind the closest.
_READ_FROM = 0.15
_READ_BEHIND = 0.15
# A claim that is surely on the same matter gains this share of the similarity that it lacks.
_READER_SHARE = 0.3
_OPPOSED_FROM = 0.8


def worth_reading() -> pl.Expr:
    """Whether the reader compares a row of the candidates that `compared` is given."""
    similarity = pl.col("similarity")
    is_close = similarity >= similarity.max().over("new") - _READ_BEHIND
    return is_close & (similarity >= _READ_FROM)


def compared(candidates: pl.DataFrame, encoders: EncoderSettings) -> pl.DataFrame:
    """The candidates with their `similarity` raised as the reader sees fit, and with `opposed`.

    A row has the texts of a `new` claim and of a `known` one, and their similarity by the index.
    """
    similarity = pl.col("similarity")
    numbered = candidates.with_row_index("row").with_columns(opposed=pl.lit(None, pl.Boolean))
    chosen = numbered.filter(worth_reading())
    if chosen.is_empty():
        return numbered.drop("row")
    # Two copies of a claim that differ only in their quotation marks must score alike.
    texts = chosen.select(pl.col("known", "new").str.replace_all('["“”‘’«»]', "'"))
    opinions = shared.reader(encoders).read([Passage(known, (new,)) for known, new in texts.rows()])
    _, disagree, _, unrelated = softmax(opinions.logits, axis=1).T
    read = chosen.select(
        "row",
        similarity=similarity + (1 - similarity) * _READER_SHARE * pl.Series(1 - unrelated),
        opposed=pl.Series(disagree >= _OPPOSED_FROM),
    )
    return numbered.update(read, on="row").drop("row")
