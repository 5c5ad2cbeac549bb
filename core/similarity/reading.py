"""Reads claims and documents once, for both similarity and stance."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from stancehouse.claims.statement import QUESTION_MARKS, statement
from stancehouse.similarity.containment import containment
from stancehouse.similarity.pair_runs import PairRuns
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.text.bags import KINDS, Bags, WordCounts, bags_of, count_words, row_masses
from stancehouse.text.chatter import without_chatter
from stancehouse.text.cues import cue_counts
from stancehouse.text.dialect import standard_wording
from stancehouse.text.distinct import numbered
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise
from stancehouse.text.sentences import split_sentences

MAX_SENTENCES = 100
_FOREIGN_WORDS = 6
_FOREIGN_SHARE = 0.5
# A foreign sentence shares no wording, so this share of its meaning stands in for that.
_MEANING_AS_WORDING = 0.6
_CHUNK_CHARACTERS = 8_000_000
# What a pair costs however short it is.
_PAIR_CHARACTERS = 1_000
_COST = pl.col("document").str.len_chars().cast(pl.Int64) + _PAIR_CHARACTERS
_COSINES_AT_ONCE = 20_000
_GRAM_LENGTHS = {"unigrams": 1, "bigrams": 2, "trigrams": 3}
_PLACES = ("document_row", "position", "start", "end")
_MEASURES = [
    *cue_counts(pl.col("normalised")),
    (pl.col("normalised").str.count_matches(" ") + 1).alias("words"),
    pl.col("normalised").str.contains("?", literal=True).alias("asks"),
]


@dataclass(frozen=True)
class Reading:
    """Pairs and their sentences.

    `pairs` has a row per pair: `pair`, `claim` (in plain wording), `document`, `title`,
    `claim_row`, the claim's cues, and its containment in `unigrams`, `bigrams` and `trigrams`.

    `every_sentence` has a row per sentence of each pair: `pair`, `row`, `shared_row`, `position`,
    `start`, `end`, `text`, its cues, `foreign`, `relevance` (by wording) and `embedding`, which is
    null until `with_meaning`.

    `claim_row` and `row` index the words and bags of claims and of sentences. `shared_row` indexes
    the bags of the terms that a sentence shares with its pair's claim.
    """

    pairs: pl.DataFrame
    every_sentence: pl.DataFrame
    claim_words: WordCounts
    sentence_words: WordCounts
    claim_bags: Bags
    sentence_bags: Bags
    shared_bags: Bags
    has_meaning: bool = False

    @cached_property
    def ranked(self) -> pl.DataFrame:
        """Every sentence with its `score` and `rank`, each pair's best first."""
        meaning = pl.col("embedding").fill_null(0).clip(0)
        foreign_wording = pl.max_horizontal("relevance", meaning * _MEANING_AS_WORDING)
        wording = pl.when("foreign").then(foreign_wording).otherwise("relevance")
        return (
            self.every_sentence.lazy()
            .with_columns(score=meaning + wording)
            .sort("pair", "score", "position", descending=[False, True, False])
            .with_columns(rank=pl.int_range(pl.len()).over("pair"))
            .collect(engine="in-memory")
        )

    @cached_property
    def sentences(self) -> pl.DataFrame:
        """The best hundred of each pair's ranked sentences."""
        return self.ranked.filter(pl.col("rank") < MAX_SENTENCES)

    @cached_property
    def runs(self) -> PairRuns:
        """Where each pair's `sentences` lie."""
        return PairRuns(self.sentences, self.pairs.height)

    def with_meaning(self) -> "Reading":
        """The same reading, with every sentence's embedding similarity to its claim."""
        if self.has_meaning:
            return self
        claims = pl.Series(word_vectors().of_words(self.claim_words))
        sentences = pl.Series(word_vectors().of_words(self.sentence_words))
        cosine = pl.lit(sentences).gather("row").arr.dot(pl.lit(claims).gather("claim_row"))
        embedding = cosine.cast(pl.Float64).clip(-1, 1).round(5)
        slices = self.every_sentence.iter_slices(_COSINES_AT_ONCE)
        embedded = [part.with_columns(embedding=embedding) for part in slices]
        every_sentence = pl.concat([self.every_sentence.clear(), *embedded])
        return replace(self, every_sentence=every_sentence, has_meaning=True)

    def without_meaning(self) -> "Reading":
        """The same reading, with its sentences ranked by wording alone."""
        if not self.has_meaning:
            return self
        every_sentence = self.every_sentence.with_columns(embedding=pl.lit(None, pl.Float64))
        return replace(self, every_sentence=every_sentence, has_meaning=False)

    def per_pair(self, values: pl.DataFrame) -> pl.DataFrame:
        """Lines a frame with a `pair` column up with the pairs. A missing pair gets zeros."""
        joined = self.pairs.select("pair").join(
            values, on="pair", how="left", maintain_order="left"
        )
        return joined.drop("pair").fill_null(strategy="zero")

    def only(self, chosen: np.ndarray) -> "Reading":
        """The reading of the pairs that a mask chooses, numbered afresh."""
        renumbered = pl.Series(np.cumsum(chosen) - chosen, dtype=self.pairs["pair"].dtype)
        pair = pl.lit(renumbered).gather("pair").alias("pair")
        sentences = self.every_sentence.filter(chosen[self.every_sentence["pair"].to_numpy()])
        pairs = self.pairs.filter(chosen).with_columns(pair)
        return replace(self, pairs=pairs, every_sentence=sentences.with_columns(pair))

    def overlap(
        self, sentences: pl.DataFrame, kind: str, weights: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's weighted cosine with its claim, and its coverage of the claim."""

        def mass(bags: Bags, rows: str) -> np.ndarray:
            return row_masses(bags[kind], weights)[sentences[rows].to_numpy()]

        shared = mass(self.shared_bags, "shared_row")
        claim_mass = mass(self.claim_bags, "claim_row") + 1e-9
        sentence_mass = mass(self.sentence_bags, "row") + 1e-9
        return shared / np.sqrt(claim_mass * sentence_mass), shared / claim_mass


def _description(texts: list[str]) -> list[pl.Series]:
    """The texts, with their normalised wording, language, cues, length, and whether they ask."""
    normalised = pl.Series("normalised", [normalise(text) for text in texts], dtype=pl.String)
    return [
        pl.Series("text", texts, dtype=pl.String),
        normalised,
        pl.Series("language", [script_language(text) for text in texts], dtype=pl.String),
        *normalised.to_frame().select(_MEASURES),
    ]


def _sentences(documents: list[str]) -> pl.DataFrame:
    places, texts = [], []
    for document_row, document in enumerate(documents):
        for position, (start, end, text) in enumerate(split_sentences(document)):
            places.append((document_row, position, start, end))
            texts.append(text)
    numbers = np.array(places, dtype=np.int64).reshape(-1, len(_PLACES)).T
    columns = [*map(pl.Series, _PLACES, numbers), *_description(texts)]
    return pl.DataFrame(columns).with_row_index("row")


def plain_wording(claim: str) -> str:
    """A claim as the press would word it: stated, with no chatter, and in standard Arabic."""
    plain = without_chatter(claim)
    asks = plain.endswith(tuple(QUESTION_MARKS))
    return standard_wording(statement(plain) if asks else plain)


def _described_pairs(
    pairs: pl.DataFrame, claims: pl.DataFrame, claim_rows: np.ndarray, document_rows: np.ndarray
) -> pl.DataFrame:
    names = {name: f"claim_{name}" for name in claims.columns} | {"text": "claim"}
    untitled = pl.Series("title", [None] * pairs.height, dtype=pl.String)
    described = pl.DataFrame(
        [
            *(column.alias(names[column.name]) for column in claims[claim_rows]),
            pairs["document"],
            pairs.get_column("title", default=untitled),
            pl.Series("claim_row", claim_rows),
            pl.Series("document_row", document_rows),
        ]
    )
    return described.hstack(containment(described, _GRAM_LENGTHS)).with_row_index("pair")


def _sentences_of_pairs(pairs: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    other = pl.col("language") != pl.col("claim_language")
    # A stray menu item in another script doesn't count.
    no_stray = (pl.col("words") >= _FOREIGN_WORDS) | (other.mean().over("pair") > _FOREIGN_SHARE)
    return (
        pairs.lazy()
        .select("pair", "claim_row", "document_row", "claim_language")
        .join(sentences.lazy(), on="document_row")
        .with_columns(foreign=other & no_stray, embedding=pl.lit(None, dtype=pl.Float64))
        .with_row_index("shared_row")
        .collect(engine="in-memory")
    )


def read(pairs: pl.DataFrame) -> Reading:
    """Reads a frame of `claim`, `document` and perhaps `title`. Each distinct text is read once."""
    claim_texts, claim_rows = numbered(pairs["claim"])
    documents, document_rows = numbered(pairs["document"])
    claims = pl.DataFrame(_description([plain_wording(claim) for claim in claim_texts]))
    sentences = _sentences(documents)
    described = _described_pairs(pairs, claims, claim_rows, document_rows)
    rows = _sentences_of_pairs(described, sentences)
    claim_words = count_words(claims["normalised"].to_list())
    sentence_words = count_words(sentences["normalised"].to_list())
    ours, theirs = bags_of(claim_words), bags_of(sentence_words)
    claim_of, sentence_of = rows["claim_row"].to_numpy(), rows["row"].to_numpy()
    shared = {kind: ours[kind][claim_of].multiply(theirs[kind][sentence_of]) for kind in KINDS}
    reading = Reading(described, rows, claim_words, sentence_words, ours, theirs, shared)
    overlaps = [*reading.overlap(rows, "grams"), *reading.overlap(rows, "stems")]
    relevance = pl.Series("relevance", np.mean(overlaps, axis=0)).round(5)
    return replace(reading, every_sentence=rows.hstack([relevance]))


def _chunks(pairs: pl.DataFrame) -> list[pl.DataFrame]:
    """Frames of bounded size, where `at` is a pair's position in the whole."""
    ordered = pairs.with_columns(at=pl.int_range(pl.len())).sort(pl.col("document").hash(), "at")
    return ordered.with_columns(chunk=_COST.cum_sum() // _CHUNK_CHARACTERS).partition_by("chunk")


def readings(pairs: pl.DataFrame) -> Iterator[tuple[np.ndarray, Reading]]:
    """Readings of bounded size, each with the positions of its pairs in the frame."""
    for chunk in _chunks(pairs):
        yield chunk["at"].to_numpy(), read(chunk)


def in_chunks(
    pairs: pl.DataFrame, work: Callable[[pl.DataFrame, Reading], pl.DataFrame]
) -> pl.DataFrame:
    """Runs `work` on one or more pairs, a chunk at a time, and keeps their order.

    `work` gets a chunk's rows and their reading, and gives a row per pair.
    """

    def done(chunk: pl.DataFrame) -> pl.DataFrame:
        return work(chunk, read(chunk)).with_columns(chunk["at"])

    if pairs.select(_COST.sum()).item() < _CHUNK_CHARACTERS:
        return work(pairs, read(pairs))
    # One chunk's Python runs beside another's arithmetic.
    with ThreadPoolExecutor(2) as pool:
        parts = list(pool.map(done, _chunks(pairs)))
    return pl.concat(parts).sort("at").drop("at")
