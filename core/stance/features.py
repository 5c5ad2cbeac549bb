"""What the trained heads see of a pair, and of each of its sentences."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from scipy.special import expit

from stancehouse.similarity.alignment import alignment
from stancehouse.similarity.pair_runs import PairRuns, matrix
from stancehouse.similarity.reading import MAX_SENTENCES, Reading
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE
from stancehouse.stance.passages import denials
from stancehouse.text.bags import BUCKETS, KINDS, row_masses
from stancehouse.text.cues import CUES

Weights = Mapping[str, np.ndarray]
_OVERLAPS = [f"{kind}_{measure}" for kind in KINDS for measure in ("cosine", "coverage")]
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NEGATES = CUES.index("negates")
_AGAINST = [CUES.index("debunks"), CUES.index("denies")]
# The cap keeps a word that training never met from outweighing the rest of a claim.
_HIGHEST_IDF = 9
_STEPS_PER_IDF = 4
_TOP_SENTENCES = 3
_LEAD_SENTENCES = 2
_SENTENCES_FOR_NUMBERS = 2
_MOST_CUES = 2
# Added to a page's sentences, so that one cue in a very short page is not a high rate.
_PRIOR_SENTENCES = 3
_CLOSE_COVERAGE = 0.35
_GOOD_SHARE = 0.7
_SHORT_WORDS = 8


def term_weights(readings: Iterable[Reading]) -> dict[str, np.ndarray]:
    """Each hashed term's IDF over the sentences read, in quarters, so that it fits in a byte."""
    counts = {kind: np.zeros(BUCKETS) for kind in KINDS}
    sentences = 0
    for reading in readings:
        sentences += reading.sentence_bags["stems"].shape[0]
        for kind in KINDS:
            counts[kind] += np.bincount(reading.sentence_bags[kind].indices, minlength=BUCKETS)
    idf = {kind: 1 + np.log((2 + sentences) / (2 + count)) for kind, count in counts.items()}
    return {
        kind: np.round(_STEPS_PER_IDF * np.minimum(value, _HIGHEST_IDF)).astype(np.uint8)
        for kind, value in idf.items()
    }


def _side_by_side(*parts: np.ndarray) -> np.ndarray:
    """Features as the heads read them. They know each by its position, so the order is fixed."""
    return np.column_stack(parts).astype(np.float32, order="F")


def scored_sentences(reading: Reading, weights: Weights) -> pl.DataFrame:
    """The reading's sentences with their IDF-weighted overlaps."""
    values = [
        measure
        for kind in KINDS
        for measure in reading.overlap(reading.sentences, kind, weights[kind])
    ]
    return reading.sentences.hstack(list(map(pl.Series, _OVERLAPS, values)))


def _shared_mass(reading: Reading, kind: str, weights: np.ndarray, ranks: int) -> np.ndarray:
    """For each pair, the weight of the claim's terms that any of its best sentences has."""
    chosen = reading.sentences["rank"].to_numpy() < ranks
    bag = reading.shared_bags[kind]
    pair_of = np.full(bag.shape[0], -1)
    pair_of[reading.sentences["shared_row"].to_numpy()[chosen]] = reading.runs.pair[chosen]
    owners = np.repeat(pair_of, np.diff(bag.indptr))
    distinct = np.unique((owners * BUCKETS + bag.indices)[owners >= 0])
    pairs, terms = np.divmod(distinct, BUCKETS)
    return np.bincount(pairs, weights[terms], reading.pairs.height).astype(np.float32)


def _joint_coverage(reading: Reading, weights: Weights, ranks: int) -> list[np.ndarray]:
    """How much of the claim the best sentences cover together, and the weight that they miss."""
    result = []
    for kind in KINDS:
        masses = row_masses(reading.claim_bags[kind], weights[kind])
        claimed = masses[reading.pairs["claim_row"].to_numpy()]
        found = _shared_mass(reading, kind, weights[kind], ranks)
        result.append(found / (claimed + 1e-9))
        if kind == "stems":
            result.append(np.log1p((claimed - found).clip(0) / (_STEPS_PER_IDF * _HIGHEST_IDF)))
    return result


def wording_features(reading: Reading, sentences: pl.DataFrame, weights: Weights) -> np.ndarray:
    """How much of each claim's wording its page has. `sentences` are the scored ones."""
    runs, overlaps = reading.runs, matrix(sentences, _OVERLAPS)
    in_lead = matrix(sentences, ["position"]) < _LEAD_SENTENCES
    close = sentences["grams_coverage"].to_numpy() > _CLOSE_COVERAGE
    return _side_by_side(
        runs.max(overlaps),
        runs.top_mean(overlaps, _TOP_SENTENCES),
        runs.max(overlaps * in_lead),
        runs.mean(overlaps),
        np.log1p(runs.sum(close)),
        *_joint_coverage(reading, weights, _TOP_SENTENCES),
        *_joint_coverage(reading, weights, MAX_SENTENCES),
        matrix(reading.pairs, ["unigrams", "bigrams", "trigrams"]),
    )


def _number_features(reading: Reading) -> np.ndarray:
    """Whether the claim has a number that the best sentences lack, and they have another."""
    claimed = [set(_NUMBER.findall(claim)) for claim in reading.pairs["claim_normalised"]]
    has_number = np.array(list(map(bool, claimed)), dtype=bool)
    best = reading.sentences["rank"].to_numpy() < _SENTENCES_FOR_NUMBERS
    rows = np.flatnonzero(best & has_number[reading.runs.pair])
    texts = reading.sentences["normalised"]
    stated: dict[int, set[str]] = defaultdict(set)
    for row in rows.tolist():
        stated[reading.runs.pair[row]].update(_NUMBER.findall(texts[row]))
    result = np.zeros((len(claimed), 2), dtype=bool)
    for pair, numbers in stated.items():
        if claimed[pair] - numbers:
            result[pair] = True, bool(numbers - claimed[pair])
    return result


def _is_against(cues: np.ndarray) -> np.ndarray:
    return cues[:, _AGAINST].sum(axis=1) > 0


def cue_features(reading: Reading) -> np.ndarray:
    """Cues and shape, which mean the same whether or not claim and document share a language."""
    sentences, runs = reading.sentences, reading.runs
    cues, position = matrix(sentences, CUES), matrix(sentences, ["position"])
    in_claim = matrix(reading.pairs, [f"claim_{cue}" for cue in CUES])
    in_best = runs.first(cues)
    in_top = runs.sum(cues * (matrix(sentences, ["rank"]) < _TOP_SENTENCES))
    in_lead = runs.sum(cues * (position < _LEAD_SENTENCES))
    in_all = runs.sum(cues)
    near_claim = runs.max(cues * matrix(sentences, ["score"]))
    denial, found = np.zeros(reading.pairs.height), denials(sentences)
    denial[runs.pair[found.rows]] = found.merits
    return _side_by_side(
        in_claim > 0,
        reading.pairs["claim_asks"].to_numpy(),
        np.minimum(in_best, _MOST_CUES),
        np.log1p(in_top),
        np.log1p(in_lead),
        np.sqrt(in_all / (runs.sizes[:, None] + _PRIOR_SENTENCES)),
        np.minimum(near_claim, _MOST_CUES),
        np.log1p(runs.sizes),
        np.log1p(runs.first(position)),
        np.log1p(runs.first(sentences["words"].to_numpy())),
        runs.first(sentences["asks"].to_numpy()),
        denial,
        _number_features(reading),
        (in_claim[:, _NEGATES] > 0) != (in_best[:, _NEGATES] > 0),
        _is_against(in_claim) != _is_against(in_top),
        _is_against(in_claim) & _is_against(in_all),
    )


def meaning_features(reading: Reading) -> np.ndarray:
    """The best sentences' cosines, which are zero with no meaning, and else the words' too."""
    if not reading.has_meaning:
        return np.zeros((reading.pairs.height, 2), np.float32)
    discount = np.where(matrix(reading.sentences, ["foreign"]), TRANSLATION_COSINE, 1)
    cosines = (matrix(reading.sentences, ["embedding"]) / discount).clip(-1, 1)
    return _side_by_side(
        reading.runs.max(cosines),
        reading.runs.top_mean(cosines, _TOP_SENTENCES),
        alignment(reading).to_numpy(),
    )


def chance_of_showing(sentences: pl.DataFrame) -> np.ndarray:
    """The reader's probability that each sentence shows the stance, or zero if it was not read."""
    return np.nan_to_num(expit(sentences["shows"].to_numpy()))


def _reader_marks(sentences: pl.DataFrame, runs: PairRuns) -> list[np.ndarray]:
    if "shows" not in sentences.columns:
        return []
    shows = chance_of_showing(sentences)
    was_read = sentences["shows"].is_not_null().to_numpy()
    return [shows, was_read, shows - runs.max(shows)[runs.pair]]


def sentence_features(sentences: pl.DataFrame) -> np.ndarray:
    """What the rationale ranker sees of scored sentences, which may have the reader's marks."""
    runs, overlaps = PairRuns(sentences), matrix(sentences, _OVERLAPS)
    score, position = sentences["score"].to_numpy(), sentences["position"].to_numpy()
    words, best_score = sentences["words"].to_numpy(), runs.max(score)[runs.pair]
    is_first, is_good = position == 0, score >= _GOOD_SHARE * best_score
    earliest_good = runs.min(np.where(is_good, position, np.inf))[runs.pair]
    return _side_by_side(
        overlaps,
        score,
        overlaps - runs.max(overlaps)[runs.pair],
        score - best_score,
        matrix(sentences, CUES) > 0,
        np.nan_to_num(sentences["embedding"].to_numpy()),
        np.log1p(sentences["rank"].to_numpy()),
        np.log1p(position),
        is_first,
        is_first * score,
        np.log1p(words),
        words < _SHORT_WORDS,
        position == earliest_good,
        *_reader_marks(sentences, runs),
    )
