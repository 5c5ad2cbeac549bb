"""How much of a claim a page covers in meaning, word by word, in either language."""

import numpy as np
import polars as pl
from scipy import sparse

from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import unit_rows, word_vectors
from stancehouse.text.bags import WordCounts

_RANKS = (1, 3, 12)
_COLUMNS = [*(f"aligned_in_{ranks}" for ranks in _RANKS), "unaligned_share"]
# A claim's word with no cosine as high as this has no counterpart on the page.
_ALIGNED = 0.35


def _vectors(words: WordCounts, wanted: np.ndarray) -> np.ndarray:
    """The vectors of the `wanted` words of the vocabulary. Each one's length is its weight."""
    alone = sparse.eye_array(len(wanted), dtype=np.float32, format="csr")
    return word_vectors().sums(WordCounts(alone, [words.vocabulary[at] for at in wanted]))


def _row(counts: sparse.csr_array, at: int) -> np.ndarray:
    return counts.indices[counts.indptr[at] : counts.indptr[at + 1]]


def alignment(reading: Reading) -> pl.DataFrame:
    """For each pair, how well the claim's words find counterparts in its best sentences.

    A mean of word vectors is blurred by a long sentence, and this is not.
    """
    leaders = reading.sentences.filter(pl.col("rank") < max(_RANKS))
    in_leaders = np.unique(reading.sentence_words.counts[leaders["row"].to_numpy()].indices)
    theirs = unit_rows(_vectors(reading.sentence_words, in_leaders))
    sums = _vectors(reading.claim_words, np.arange(len(reading.claim_words.vocabulary)))
    ours, weights = unit_rows(sums), np.linalg.norm(sums, axis=1)
    by_pair = leaders.group_by("pair").agg(pl.col("claim_row").first(), "row")
    result = np.zeros((reading.pairs.height, len(_COLUMNS)), np.float32)
    for pair, claim_row, rows in by_pair.iter_rows():
        claim = _row(reading.claim_words.counts, claim_row)
        sentences = [_row(reading.sentence_words.counts, row) for row in rows]
        cosines = ours[claim] @ theirs[np.searchsorted(in_leaders, np.concatenate(sentences))].T
        shares = weights[claim] / (weights[claim].sum() + 1e-9)
        ends = np.cumsum([len(words) for words in sentences])
        best = [cosines[:, : ends[:ranks][-1]].max(axis=1, initial=0) for ranks in _RANKS]
        result[pair] = np.array([*best, best[-1] < _ALIGNED]) @ shares
    return pl.DataFrame(result, schema=_COLUMNS, orient="row")
