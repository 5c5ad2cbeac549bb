"""Static word vectors: the multilingual encoder's for each word alone, or a word2vec file's."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from stancehouse.encoders.embedder import Embedder
from stancehouse.errors import ModelUnavailableError
from stancehouse.text.distinct import numbered
from stancehouse.text.normalise import normalise
from stancehouse.text.stems import STOP_WORDS

# Such files list the commonest words first. The whole of Google News's would take 3.6 GB.
_FILE_WORDS = 500_000
_WORDS_AT_ONCE = 20_000


class WordVectors:
    """Nothing here is fitted, so a word has the same vector in training and in testing."""

    size: int

    def __init__(self) -> None:
        self._known: dict[str, np.ndarray] = {}

    def learn(self, words: Iterable[str]) -> None:
        """Finds the vectors of those words that are new."""

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """A row per normalised word, of zeros if it has no vector."""
        self.learn(words)
        nothing = np.zeros(self.size)
        rows = [self._known.get(word, nothing) for word in words]
        return np.array(rows, dtype=np.float32).reshape(len(words), self.size)

    def means(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """The direction of each text's mean vector, as a unit vector or zeros."""
        words, columns = numbered(word for text in texts for word in text)
        starts = np.cumsum([0, *map(len, texts)])
        ones = np.ones(len(columns), np.float32)
        counts = sparse.csr_array((ones, columns, starts), shape=(len(texts), len(words)))
        return normalize(counts @ self.rows(words))

    def phrased(self, words: list[str]) -> list[str]:
        """Joins the phrases of three or two words that have a vector of their own."""
        joined, at = [], 0
        while at < len(words):
            length = next((n for n in (3, 2) if "_".join(words[at : at + n]) in self._known), 1)
            joined.append("_".join(words[at : at + length]))
            at += length
        return joined

    def sequences(self, texts: Sequence[list[str]], length: int) -> tuple[np.ndarray, np.ndarray]:
        """Each text cut or padded to `length`, as rows of a table whose row 0 is the padding."""
        padding = [""] * length
        padded = (word for text in texts for word in (text + padding)[:length])
        words, rows = numbered(["", *padded])
        table = np.vstack([np.zeros((1, self.size), np.float32), self.rows(words[1:])])
        return rows[1:].reshape(len(texts), length), table


class EncoderVectors(WordVectors):
    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self._embedder = embedder
        self.size = len(self._common)

    @cached_property
    def _common(self) -> np.ndarray:
        """What all lone words share. Left in, it would make every long text look alike."""
        return self._embedder.embed(sorted(STOP_WORDS)).mean(axis=0)

    def learn(self, words: Iterable[str]) -> None:
        new = sorted({word for word in words if word not in self._known})
        for start in range(0, len(new), _WORDS_AT_ONCE):
            batch = new[start : start + _WORDS_AT_ONCE]
            vectors = normalize(self._embedder.embed(batch) - self._common)
            self._known.update(zip(batch, vectors.astype(np.float16), strict=True))


class FileVectors(WordVectors):
    def __init__(self, gensim_models: Any, path: Path) -> None:
        super().__init__()
        try:
            loaded = gensim_models.KeyedVectors.load_word2vec_format(
                path, binary=".bin" in path.suffixes, limit=_FILE_WORDS, unicode_errors="replace"
            )
        except (OSError, ValueError, EOFError) as error:
            raise ModelUnavailableError(
                f"Can't read the word vectors in {path} ({str(error)[:100]}). They must be in"
                " word2vec's format: text, or binary with .bin in the name."
            ) from None
        self.size = loaded.vector_size
        for word, vector in zip(loaded.index_to_key, loaded.vectors, strict=True):
            self._known.setdefault(normalise(word or ""), vector)


def cosines(left: Any, right: Any) -> np.ndarray:
    """Row by row, as a column. Either both are sparse or neither is."""
    left, right = normalize(left), normalize(right)
    products = left.multiply(right) if sparse.issparse(left) else left * right
    return np.asarray(products.sum(axis=1), dtype=np.float32).reshape(-1, 1)
