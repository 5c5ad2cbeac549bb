"""Texts as sparse bags of hashed stems and character 4-grams."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stancehouse.text.normalise import WORD_PATTERN
from stancehouse.text.stems import is_content, stem

# Hashing needs no vocabulary, so a trained model holds none of its corpus's words.
BUCKETS = 2**18
KINDS = ("stems", "grams")
Bags = dict[str, sparse.csr_array]
_WORD = re.compile(WORD_PATTERN)


@lru_cache(maxsize=200_000)
def _buckets(word: str) -> tuple[list[int], list[int]]:
    if not is_content(word):
        return [], []
    padded = f" {word[:40]} "
    grams = [padded[at : at + 4] for at in range(max(1, len(padded) - 3))]
    hashed = [zlib.crc32(term.encode()) % BUCKETS for term in (stem(word), *grams)]
    return hashed[:1], hashed[1:]


def incidence(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    """A matrix that counts the column numbers in each row."""
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), dtype=np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(rows), width))


def row_masses(bag: sparse.csr_array, weights: np.ndarray | None = None) -> np.ndarray:
    """The weight of each row's terms. Without `weights`, each term weighs 1."""
    sizes = np.diff(bag.indptr)
    if weights is None:
        return sizes.astype(np.float32)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return np.bincount(rows, weights[bag.indices], len(sizes)).astype(np.float32)


class WordCounts(NamedTuple):
    """`counts` has a row per text, and a column for each word of `vocabulary`."""

    counts: sparse.csr_array
    vocabulary: list[str]


def count_words(normalised: Sequence[str]) -> WordCounts:
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    rows = [list(map(vocabulary.__getitem__, _WORD.findall(text))) for text in normalised]
    return WordCounts(incidence(rows, len(vocabulary)), list(vocabulary))


def _bag(counts: sparse.csr_array, buckets: list[list[int]]) -> sparse.csr_array:
    """The bag of some word counts, given the buckets of each word."""
    by_word = incidence(buckets, BUCKETS)
    # A product sets aside room for every column, so it gets only the buckets that are used.
    used, places = np.unique(by_word.indices, return_inverse=True)
    narrow = (by_word.data, places.astype(np.int32), by_word.indptr)
    found = counts @ sparse.csr_array(narrow, shape=(len(buckets), len(used)))
    found.sort_indices()
    present = (np.ones_like(found.data), used[found.indices], found.indptr)
    return sparse.csr_array(present, shape=(counts.shape[0], BUCKETS))


def bags_of(words: WordCounts) -> Bags:
    """For each kind of term, a row per text with a one for each term that it has."""
    terms = [_buckets(word) for word in words.vocabulary]
    return {kind: _bag(words.counts, [term[at] for term in terms]) for at, kind in enumerate(KINDS)}


def make_bags(normalised: Sequence[str]) -> Bags:
    return bags_of(count_words(normalised))


def inverse_frequencies(bag: sparse.csr_array) -> np.ndarray:
    """Each term's smoothed IDF over the bag's rows."""
    counts = np.bincount(bag.indices, minlength=BUCKETS)
    return (1 + np.log((1 + bag.shape[0]) / (1 + counts))).astype(np.float32)
