"""What the trained heads see of a pair, and of each of its sentences."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from scipy import sparse

from stancehouse.similarity.alignment import alignment
from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE
from stancehouse.stance.passages import denials
from stancehouse.text.bags import BUCKETS, KINDS, present
from stancehouse.text.cues import CUES

Weights = Mapping[str, np.ndarray]
_OVERLAPS = [f"{kind}_{measure}" for kind in KINDS for measure in ("cosine", "coverage")]
_NUMBER = r"\d+(?:[.,]\d+)*"


def term_weights(readings: Iterable[Reading]) -> dict[str, np.ndarray]:
    """Each hashed term's IDF over the sentences read, in quarters, so that it fits in a byte."""
    counts = {kind: np.zeros(BUCKETS) for kind in KINDS}
    sentences = 0
    for reading in readings:
        sentences += reading.sentence_bags["stems"].shape[0]
        for kind in KINDS:
            counts[kind] += np.bincount(reading.sentence_bags[kind].indices, minlength=BUCKETS)
    # The cap keeps a word that training never met from outweighing the rest of a claim.
    idf = {kind: 1 + np.log((2 + sentences) / (2 + count)) for kind, count in counts.items()}
    return {
        kind: np.round(4 * np.minimum(value, 9)).astype(np.uint8) for kind, value in idf.items()
    }


def scored_sentences(reading: Reading, weights: Weights) -> pl.DataFrame:
    """The reading's sentences with their IDF-weighted overlaps."""
    values = [
        measure
        for kind in KINDS
        for measure in reading.overlap(reading.sentences, kind, weights[kind].astype(np.float32))
    ]
    return reading.sentences.with_columns(map(pl.Series, _OVERLAPS, values))


def _joint_coverage(reading: Reading, weights: Weights, ranks: int) -> dict[str, np.ndarray]:
    """How much of the claim the best sentences cover together, and the weight that they miss."""
    chosen = reading.sentences.filter(pl.col("rank") < ranks)
    shape = (reading.pairs.height, reading.shared_bags["stems"].shape[0])
    places = (chosen["pair"].to_numpy(), chosen["shared_row"].to_numpy())
    selection = sparse.csr_array((np.ones(chosen.height, np.float32), places), shape)
    result = {}
    for kind in KINDS:
        weight = weights[kind].astype(np.float32)
        claimed = (reading.claim_bags[kind] @ weight)[reading.pairs["claim_row"].to_numpy()]
        found = present(selection @ reading.shared_bags[kind]) @ weight
        result[f"{kind}_in_{ranks}"] = found / (claimed + 1e-9)
        if kind == "stems":
            result[f"missing_in_{ranks}"] = np.log1p((claimed - found).clip(0) / 36)
    return result


def _numbers(reading: Reading) -> pl.DataFrame:
    """Whether the claim has a number that the best sentences lack, and they have another."""
    stated = pl.col("normalised").str.extract_all(_NUMBER).list.explode().drop_nulls()
    best = reading.sentences.filter(pl.col("rank") < 2).group_by("pair").agg(stated=stated)
    claimed = pl.col("claim_normalised").str.extract_all(_NUMBER)
    lacking = claimed.list.set_difference("stated").list.len() > 0
    other = pl.col("stated").list.set_difference(claimed).list.len() > 0
    rows = reading.pairs.join(best, on="pair")
    return reading.per_pair(
        rows.select("pair", number_lacking=lacking, number_other=lacking & other)
    )


def cue_features(reading: Reading) -> pl.DataFrame:
    """Cues and shape, which mean the same whether or not claim and document share a language."""
    rank, position = pl.col("rank"), pl.col("position")
    cues = pl.col(CUES)
    found = reading.sentences.group_by("pair").agg(
        cues.first().clip(0, 2).name.prefix("best_"),
        cues.filter(rank < 3).sum().log1p().name.prefix("top_"),
        cues.filter(position < 2).sum().log1p().name.prefix("lead_"),
        (cues.sum() / (pl.len() + 3)).sqrt().name.prefix("all_"),
        (cues * pl.col("score")).max().clip(0, 2).name.prefix("near_"),
        sentence_count=pl.len().log1p(),
        best_position=position.first().log1p(),
        best_words=pl.col("words").first().log1p(),
        best_asks=pl.col("normalised").first().str.contains("?", literal=True),
    )
    claim = reading.pairs.select(
        *(pl.col(f"claim_{cue}").clip(0, 1) for cue in CUES),
        claim_asks=pl.col("claim_normalised").str.contains("?", literal=True),
    )
    denial = denials(reading.sentences).select("pair", "denial")
    frame = claim.with_columns(
        *reading.per_pair(found), *reading.per_pair(denial), *_numbers(reading)
    )

    def against(prefix: str) -> pl.Expr:
        return pl.col(f"{prefix}_debunks") + pl.col(f"{prefix}_denies") > 0

    return frame.with_columns(
        negation_differs=(pl.col("claim_negates") > 0) != (pl.col("best_negates") > 0),
        denial_differs=against("claim") != against("top"),
        both_deny=against("claim") & against("all"),
    )


def wording_features(reading: Reading, sentences: pl.DataFrame, weights: Weights) -> pl.DataFrame:
    overlaps = pl.col(_OVERLAPS)
    found = sentences.group_by("pair").agg(
        overlaps.max().name.suffix("_best"),
        overlaps.top_k(3).mean().name.suffix("_top"),
        overlaps.filter(pl.col("position") < 2).max().name.suffix("_lead"),
        overlaps.mean().name.suffix("_mean"),
        close_sentences=(pl.col("grams_coverage") > 0.35).sum().log1p(),
    )
    joint = _joint_coverage(reading, weights, 3) | _joint_coverage(reading, weights, 100)
    shares = reading.pairs.select("unigrams", "bigrams", "trigrams")
    return reading.per_pair(found).with_columns(*pl.DataFrame(joint), *shares)


def meaning_features(reading: Reading) -> pl.DataFrame:
    discount = pl.when("foreign").then(TRANSLATION_COSINE).otherwise(1)
    embedding = (pl.col("embedding") / discount).clip(-1, 1).drop_nulls()
    found = reading.sentences.group_by("pair").agg(
        embedding_best=embedding.max(), embedding_top=embedding.top_k(3).mean()
    )
    cosines = reading.per_pair(found)
    return cosines.hstack(alignment(reading)) if reading.has_meaning else cosines


def chance(log_odds: pl.Expr) -> pl.Expr:
    return 1 / (1 + (-log_odds).exp())


def _reader_marks(sentences: pl.DataFrame) -> pl.DataFrame:
    shows = chance(pl.col("shows")).fill_null(0)
    return sentences.select(
        shows,
        was_read=pl.col("shows").is_not_null(),
        shows_behind=shows - shows.max().over("pair"),
    )


def sentence_features(sentences: pl.DataFrame) -> np.ndarray:
    """For the rationale ranker. `sentences` are scored, and may have the reader's marks."""
    measures = pl.col(*_OVERLAPS, "score")
    position, score = pl.col("position"), pl.col("score")
    marks = _reader_marks(sentences) if "shows" in sentences.columns else pl.DataFrame()
    return (
        sentences.select(
            measures,
            (measures - measures.max().over("pair")).name.suffix("_behind"),
            pl.col(CUES).clip(0, 1),
            embedding=pl.col("embedding").fill_null(0),
            rank=pl.col("rank").log1p(),
            position=position.log1p(),
            first=position == 0,
            first_score=(position == 0) * score,
            length=pl.col("words").log1p(),
            short=pl.col("words") < 8,
            earliest_good=position
            == position.filter(score >= 0.7 * score.max()).min().over("pair"),
        )
        .with_columns(marks)
        .cast(pl.Float32)
        .to_numpy()
    )
