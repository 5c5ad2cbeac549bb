"""Corrects the one mistake that every stance model makes: taking a repeated rumour for a report.

An NLI model reads "Posts say that the port has closed. Officials called this false" as saying
that the port has closed. The corpora have too few such pages to teach it otherwise.
"""

import numpy as np
import polars as pl

from stancehouse.similarity.reading import Reading
from stancehouse.text.normalise import normalise

_AGREE, _DISAGREE, _DISCUSS = range(3)
_ON_THE_CLAIM = 0.75
# Patterns can misread what a denial points at, so some doubt stays with `discuss`.
_SURE = 0.8
_WHOLE_CLAIM = 0.6
_REFERENT = (
    r"(?:claims?|reports?|rumou?rs?|stor(?:y|ies)|posts?|messages?|news|allegations?|information)"
)
_ARABIC_REFERENT = (
    "(?:صحة )?(?:ال|لل)(?:خبر|أخبار|أنباء|نبأ|ادعاء|ادعاءات|شائعة|شائعات|إشاعة|مزاعم|معلومات|كلام"
    "|منشور|منشورات|تقارير|رواية|أمر)(?: المتداولة?)?"
)
# A denial that points back ("denied the report"), and one that names its own object ("denied
# reports that the port is for sale"), which says nothing of the sentence before it.
_POINTS_BACK = normalise(
    rf"\b{_REFERENT}\b|\b(?:this|that|it|these|they)(?:'s| is| are| was| were| never| did not)\b"
    rf"|\b(?:denied|denies|dismissed) (?:this|it|that[.,])|{_ARABIC_REFERENT}"
    r"|\b[ول]?(?:ذلك|هذا غير)\b"
    "|صحته|صحتها|نفته|نفاه|تداوله"
)
_OWN_OBJECT = normalise(
    rf"\b{_REFERENT} (?:that|of|about|on) |\b(?:denied|denies) (?:that |any |\w+ing )"
    rf"|\bnot true that\b|{_ARABIC_REFERENT} (?:عن|حول|بشأن|ب?أن|التي|الذي|القائلة) "
)


def _denied_statements(reading: Reading) -> pl.DataFrame:
    """Per pair, a sentence on the claim that the page itself goes on to deny."""
    denies = pl.col("debunks") + pl.col("denies") > 0
    text = pl.col("normalised")
    framed = (pl.col("rumours") > 0) | text.str.contains(r"\bclaim(?:s|ed|ing)?\b")
    points_back = denies & text.str.contains(_POINTS_BACK) & ~text.str.contains(_OWN_OBJECT)
    rows = reading.sentences.filter(denies.any().over("pair")).sort("pair", "position")
    position = pl.col("position")
    last_rumour = pl.when(framed & ~denies).then(position).forward_fill().over("pair")
    target = pl.when(points_back).then(pl.coalesce(last_rumour, position - 1))
    targets = rows.select("pair", position=target).drop_nulls()
    on_the_claim = pl.col("score") >= _ON_THE_CLAIM * pl.col("score").max().over("pair")
    rows = rows.with_columns(framed=framed).filter(on_the_claim)
    pointed_at = rows.join(targets, on=["pair", "position"], how="semi").filter(~denies)
    # "The rumour that the port has closed is false" denies itself.
    self_denied = rows.filter(pl.col("rank") == 0, pl.col("rumours") > 0, denies)
    return pl.concat([pointed_at, self_denied]).sort("pair", "rank").unique("pair", keep="first")


def _move(
    probabilities: np.ndarray, rows: np.ndarray, source: int, target: int, share: float = 1
) -> None:
    moved = share * probabilities[rows, source]
    probabilities[rows, target] += moved
    probabilities[rows, source] -= moved


def correct_rumours(reading: Reading, probabilities: np.ndarray) -> np.ndarray:
    """A page that denies the claim disagrees, and one that only passes it on discusses it."""
    pairs, result = reading.pairs, probabilities.copy()
    # A claim that is itself about a rumour or a denial is backed by a page that reports one.
    plain = (
        pairs["claim_debunks"] + pairs["claim_denies"] + pairs["claim_rumours"] == 0
    ).to_numpy()
    found = _denied_statements(reading).select(
        "pair",
        denied=pl.lit(True),
        framed="framed",
        negates=(pl.col("negates") > 0) & (pl.col("debunks") + pl.col("denies") == 0),
        whole=(pl.col("relevance") >= _WHOLE_CLAIM) | (pl.col("embedding").fill_null(0) >= 0.7),
    )
    denied, framed, negates, whole = (column.to_numpy() for column in reading.per_pair(found))
    same = negates == (pairs["claim_negates"] > 0).to_numpy()
    _move(result, plain & denied & same & framed & whole, _DISCUSS, _DISAGREE, _SURE)
    _move(result, plain & denied & same, _AGREE, _DISAGREE, _SURE)
    _move(result, plain & denied & same, _AGREE, _DISCUSS)

    leading = pl.col("score") >= _ON_THE_CLAIM * pl.col("score").max()
    hearsay = (pl.col("rumours") > 0) & (pl.col("confirms") == 0)
    only = reading.sentences.group_by("pair").agg(hearsay.filter(leading).all())
    _move(result, plain & reading.per_pair(only).to_series().to_numpy(), _AGREE, _DISCUSS)
    return result
