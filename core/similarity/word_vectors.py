"""Word vectors that Arabic and English share. A text's vector is the mean of its words'."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy import sparse
from tokenizers.models import Unigram

from stancehouse.text.bags import WordCounts, count_words, incidence
from stancehouse.text.normalise import normalise

WORD_VECTORS_PATH = Path(__file__).with_name("word_vectors.safetensors")
WORD_START = "▁"
# A translation's cosine is about this share of the same text's in the claim's own language.
TRANSLATION_COSINE = 0.75
_LONGEST_WORD = 40
_REMEMBERED_WORDS = 200_000


class Pieces:
    """Cuts normalised words into known pieces, so that a word never seen still has a vector."""

    def __init__(self, scored: Sequence[tuple[str, float]]) -> None:
        """`scored` has each piece with its log-probability. The first stands for the unknown."""
        self.scored = [(piece, score) for piece, score in scored]
        self._model = Unigram(self.scored, unk_id=0)
        self._cut = lru_cache(_REMEMBERED_WORDS)(self._cut_afresh)

    def _cut_afresh(self, word: str) -> tuple[int, ...]:
        return tuple(piece.id for piece in self._model.tokenize(WORD_START + word[:_LONGEST_WORD]))

    def counts(self, words: WordCounts) -> sparse.csr_array:
        """A row per text, and a column per piece."""
        cut = list(map(self._cut, words.vocabulary))
        return words.counts @ incidence(cut, len(self.scored))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


class WordVectors:
    """A vector's length is its word's weight, so common words count for little."""

    def __init__(self, content: bytes) -> None:
        arrays = safetensors.numpy.load(content)
        self.revision = hashlib.blake2b(content, digest_size=8).hexdigest()
        self._pieces = Pieces(json.loads(arrays["pieces"].tobytes()))
        self._table = arrays["table"] * arrays["scales"]
        self.width: int = self._table.shape[1]

    def sums(self, words: WordCounts) -> np.ndarray:
        """The sum of each text's word vectors."""
        return self._pieces.counts(words) @ self._table

    def of_words(self, words: WordCounts) -> np.ndarray:
        """A unit vector per text, or zeros if none of its words is Arabic, Latin or a number."""
        return unit_rows(self.sums(words))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self.of_words(count_words([normalise(text) for text in texts]))


def packed_vectors(pieces: Pieces, table: np.ndarray) -> bytes:
    """The file that `WordVectors` reads, with a byte for each number."""
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-9) / 127
    listed = json.dumps(pieces.scored, ensure_ascii=False).encode()
    return safetensors.numpy.save(
        {
            "pieces": np.frombuffer(listed, np.uint8),
            "table": np.round(table / scales).astype(np.int8),
            "scales": scales.astype(np.float32),
        }
    )


@cache
def word_vectors() -> WordVectors:
    """The vectors that ship with the package."""
    return WordVectors(WORD_VECTORS_PATH.read_bytes())
