"""Chooses the sentences of each document that bear on its claim."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stancehouse.encoders.embedder import Embedder
from stancehouse.text.bags import BUCKETS, KINDS, Bags, make_bags
from stancehouse.text.cues import cue_counts
from stancehouse.text.distinct import numbered
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise
from stancehouse.text.sentences import split_sentences

MAX_SENTENCES = 100
_EMBEDDED_SENTENCES = 3
_FOREIGN_WORDS = 6
_CHUNK_CHARACTERS = 8_000_000
_EQUAL = np.ones(BUCKETS, np.float32)


@dataclass(frozen=True)
class Reading:
    """Pairs and their sentences. `claim_row`, `row` and `shared_row` index the three bags.

    The last has the terms that a sentence shares with its pair's claim.

    `pairs` has a row per pair: `pair`, `claim`, `document`, `claim_row`, and the claim's cues.
    `sentences` has up to 100 rows per pair, best first: `pair`, `row`, `position`, `start`,
    `end`, `text`, its cues, `foreign`, `relevance` (by wording), `embedding` (null where not
    computed), `score` and `rank`.
    """

    pairs: pl.DataFrame
    sentences: pl.DataFrame
    claim_bags: Bags
    sentence_bags: Bags
    shared_bags: Bags

    def per_pair(self, values: pl.DataFrame) -> pl.DataFrame:
        """Lines a frame with a `pair` column up with the pairs. A missing pair gets zeros."""
        joined = self.pairs.select("pair").join(
            values, on="pair", how="left", maintain_order="left"
        )
        return joined.drop("pair").fill_null(strategy="zero")

    def overlap(self, kind: str, weights: np.ndarray = _EQUAL) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's weighted cosine with its claim, and its coverage of the claim."""

        def mass(bags: Bags, rows: str) -> np.ndarray:
            return (bags[kind] @ weights)[self.sentences[rows].to_numpy()]

        shared = mass(self.shared_bags, "shared_row")
        claim_mass = mass(self.claim_bags, "claim_row") + 1e-9
        sentence_mass = mass(self.sentence_bags, "row") + 1e-9
        return shared / np.sqrt(claim_mass * sentence_mass), shared / claim_mass


def _described(texts: pl.DataFrame) -> pl.DataFrame:
    raw = texts["text"].to_list()
    return texts.with_columns(
        normalised=pl.Series([normalise(text) for text in raw], dtype=pl.String),
        language=pl.Series([script_language(text) for text in raw], dtype=pl.String),
    ).with_columns(
        *cue_counts(pl.col("normalised")), words=pl.col("normalised").str.count_matches(" ") + 1
    )


def _sentences(documents: list[str]) -> pl.DataFrame:
    rows = [
        (document_row, position, *sentence)
        for document_row, document in enumerate(documents)
        for position, sentence in enumerate(split_sentences(document))
    ]
    numbers = dict.fromkeys(("document_row", "position", "start", "end"), pl.Int64)
    frame = pl.DataFrame(rows, schema={**numbers, "text": pl.String}, orient="row")
    return _described(frame).with_row_index("row")


def _ranked(sentences: pl.DataFrame, by: str) -> pl.DataFrame:
    ordered = sentences.sort("pair", by, "position", descending=[False, True, False])
    return ordered.with_columns(rank=pl.int_range(pl.len()).over("pair"))


def _embedded(sentences: pl.DataFrame, claims: list[str], embedder: Embedder) -> pl.DataFrame:
    """Embeds the best few by wording, and all that wording can't rank: the foreign ones."""
    chosen = sentences.filter((pl.col("rank") < _EMBEDDED_SENTENCES) | pl.col("foreign"))
    if chosen.is_empty():
        return sentences
    texts, rows = numbered(chosen["text"])
    sentence_vectors = pl.Series(embedder.embed(texts)).gather(rows)
    claim_vectors = pl.Series(embedder.embed(claims)).gather(chosen["claim_row"])
    cosines = chosen.select(
        "pair", "row", embedding=pl.lit(sentence_vectors).arr.dot(pl.lit(claim_vectors))
    )
    joined = sentences.drop("embedding").join(cosines, on=["pair", "row"], how="left")
    return joined.with_columns(pl.col("embedding").cast(pl.Float64).clip(-1, 1))


def read(pairs: pl.DataFrame, embedder: Embedder | None) -> Reading:
    """Reads a frame of `claim` and `document`. Each distinct text is processed once."""
    claim_texts, claim_rows = numbered(pairs["claim"])
    documents, document_rows = numbered(pairs["document"])
    claims = _described(pl.DataFrame({"text": claim_texts}, schema={"text": pl.String}))
    sentences = _sentences(documents)
    described = pl.concat(
        [
            pairs.select("claim", "document").with_row_index("pair"),
            claims.drop("text")[claim_rows].select(pl.all().name.prefix("claim_")),
        ],
        how="horizontal",
    ).with_columns(claim_row=pl.Series(claim_rows), document_row=pl.Series(document_rows))
    other = pl.col("language") != pl.col("claim_language")
    rows = (
        described.select("pair", "claim_row", "document_row", "claim_language")
        .join(sentences, on="document_row")
        .with_columns(
            # A stray menu item in another script doesn't count.
            foreign=other
            & ((pl.col("words") >= _FOREIGN_WORDS) | (other.mean().over("pair") > 0.5)),
            embedding=pl.lit(None, dtype=pl.Float64),
        )
        .with_row_index("shared_row")
    )
    ours, theirs = (make_bags(part["normalised"].to_list()) for part in (claims, sentences))
    at = rows["claim_row"].to_numpy(), rows["row"].to_numpy()
    shared = {kind: ours[kind][at[0]].multiply(theirs[kind][at[1]]) for kind in KINDS}
    reading = Reading(described, rows, ours, theirs, shared)
    relevance = np.mean([*reading.overlap("grams"), *reading.overlap("stems")], axis=0)
    rows = _ranked(rows.with_columns(relevance=pl.Series(relevance).round(5)), "relevance")
    if embedder:
        rows = _embedded(rows, claim_texts, embedder)
    meaning = pl.col("embedding").fill_null(0).clip(0)
    # A foreign sentence shares no wording, so its meaning counts for both halves.
    wording = pl.when("foreign").then(pl.max_horizontal("relevance", meaning * 0.6))
    rows = rows.with_columns(score=meaning + wording.otherwise("relevance"))
    return replace(reading, sentences=_ranked(rows, "score").filter(pl.col("rank") < MAX_SENTENCES))


def _chunks(pairs: pl.DataFrame) -> list[pl.DataFrame]:
    """Frames of bounded size, where `at` is a pair's position in the whole."""
    ordered = pairs.select("claim", "document").with_row_index("at").sort(pl.col("document").hash())
    # The constant stands for what a pair costs however short it is.
    cost = pl.col("document").str.len_chars().cast(pl.Int64) + 1_000
    return ordered.with_columns(chunk=cost.cum_sum() // _CHUNK_CHARACTERS).partition_by("chunk")


def readings(
    pairs: pl.DataFrame, embedder: Embedder | None
) -> Iterator[tuple[np.ndarray, Reading]]:
    """Readings of bounded size, each with the positions of its pairs in the frame."""
    for chunk in _chunks(pairs):
        yield chunk["at"].to_numpy(), read(chunk, embedder)


def in_chunks(
    pairs: pl.DataFrame, embedder: Embedder | None, work: Callable[[Reading], pl.DataFrame]
) -> pl.DataFrame:
    """Runs `work`, which gives a row per pair, on one or more pairs, and keeps their order."""

    def done(chunk: pl.DataFrame) -> pl.DataFrame:
        return work(read(chunk, embedder)).with_columns(chunk["at"])

    if embedder:
        parts = list(map(done, _chunks(pairs)))
    else:
        # With no encoder to fill the cores, one chunk's Python runs beside another's arithmetic.
        with ThreadPoolExecutor(2) as pool:
            parts = list(pool.map(done, _chunks(pairs)))
    return pl.concat(parts).sort("at").drop("at")
