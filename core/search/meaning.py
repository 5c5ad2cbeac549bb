"""Finds documents by the word vectors of their openings, whichever language they are in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stancehouse.search.engine import Hit, Query
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE, word_vectors

# Overlapping windows cover a document's first hundred words, which hold its title and its news.
_WINDOWS = 6
_WINDOW_WORDS = 25
_WINDOW_STEP = 15
_OPENING_WORDS = (_WINDOWS - 1) * _WINDOW_STEP + _WINDOW_WORDS
_LEAST_COSINE = 0.35
_BYTE_SCALE = 127
_ROWS_AT_ONCE = 2_000


def _windows(text: str) -> list[str]:
    tokens = text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]
    starts = range(0, max(1, len(tokens) - _WINDOW_WORDS + _WINDOW_STEP), _WINDOW_STEP)
    return [" ".join(tokens[start : start + _WINDOW_WORDS]) for start in starts]


def window_vectors(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of all the texts' windows, and the row at which each text's begin."""
    windows = [_windows(text) for text in texts]
    vectors = word_vectors().embed([window for some in windows for window in some])
    return vectors, np.cumsum([0, *map(len, windows[:-1])])


def opening_vectors(texts: Sequence[str]) -> list[bytes]:
    """For each text, its windows' vectors, at a byte a number."""
    vectors, starts = window_vectors(texts)
    rounded = np.rint(vectors * _BYTE_SCALE).astype(np.int8)
    return [part.tobytes() for part in np.split(rounded, starts[1:])]


class Opening(NamedTuple):
    """A document as the index keeps it. `published` is an ISO date."""

    url: str | None
    document_id: str
    published: str | None
    language: str
    vectors: bytes


class Nearest(NamedTuple):
    """The closest documents in the query's own language, and in the other."""

    same: list[Hit]
    other: list[Hit]


@dataclass(frozen=True)
class Openings:
    """The openings of one or more documents. Those of document `n` begin at row `starts[n]`."""

    hits: list[Hit]
    published: np.ndarray
    languages: np.ndarray
    starts: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Opening]) -> "Openings":
        width = word_vectors().width
        packed = np.frombuffer(b"".join(row.vectors for row in rows), np.int8)
        return cls(
            [Hit(row.url, row.document_id) for row in rows],
            np.array([row.published for row in rows], "datetime64[D]"),
            np.array([row.language for row in rows]),
            np.cumsum([0, *(len(row.vectors) // width for row in rows[:-1])]),
            packed.reshape(-1, width),
        )

    def __add__(self, later: "Openings") -> "Openings":
        return Openings(
            self.hits + later.hits,
            np.concatenate([self.published, later.published]),
            np.concatenate([self.languages, later.languages]),
            np.concatenate([self.starts, later.starts + len(self.vectors)]),
            np.concatenate([self.vectors, later.vectors]),
        )

    def _cosines(self, text: str) -> np.ndarray:
        vector = word_vectors().embed([text])[0] / _BYTE_SCALE
        starts = range(0, len(self.vectors), _ROWS_AT_ONCE)
        by_window = [self.vectors[at : at + _ROWS_AT_ONCE] @ vector for at in starts]
        return np.maximum.reduceat(np.concatenate(by_window), self.starts)

    def _closest(self, cosines: np.ndarray, allowed: np.ndarray, limit: int) -> list[Hit]:
        """Ties go by id, so that the order in which documents were indexed plays no part."""
        least = np.sort(cosines[allowed])[-limit:].min(initial=np.inf)
        places = np.flatnonzero(allowed & (cosines >= least))
        ranked = sorted(places, key=lambda at: (-cosines[at], self.hits[at].document_id))
        return [self.hits[at] for at in ranked[:limit]]

    def nearest(self, query: Query, limit: int, keep_undated: bool) -> Nearest:
        cosines, own = self._cosines(query.text), self.languages == query.language
        allowed = cosines >= _LEAST_COSINE * np.where(own, 1, TRANSLATION_COSINE)
        if query.until:
            in_time = self.published <= np.datetime64(query.until)
            allowed &= np.where(np.isnat(self.published), keep_undated, in_time)
        return Nearest(*(self._closest(cosines, allowed & side, limit) for side in (own, ~own)))
