"""Claims as the numbers by which they are matched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from scipy import sparse

from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.text.bags import BUCKETS, KINDS, Bags, bags_of, count_words
from stancehouse.text.dialect import standard_wording
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise

LINK = re.compile(r"(?:https?://|pic\.twitter\.com/)\S+")
_TWEET_SIGNATURE = re.compile(r"\(@\w+\) \w+ \d\d?, \d{4}\s*$")
_JOINED_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _cleaned(text: str) -> str:
    """Without links or a tweet's signature, and with #JoinedWords apart."""
    return _JOINED_WORDS.sub(" ", _TWEET_SIGNATURE.sub("", LINK.sub("", text)))


@dataclass(frozen=True)
class Described:
    """A row per claim. It holds no text."""

    bags: Bags
    vectors: np.ndarray
    arabic: np.ndarray

    @classmethod
    def of(cls, claims: Sequence[str]) -> "Described":
        texts = [_cleaned(claim) for claim in claims]
        arabic = np.array([script_language(text) == "ar" for text in texts])
        words = count_words([normalise(standard_wording(text)) for text in texts])
        return cls(bags_of(words), word_vectors().of_words(words), arabic)

    def to_bytes(self) -> bytes:
        arrays = {"vectors": self.vectors, "arabic": self.arabic}
        for kind, bag in self.bags.items():
            arrays |= {f"{kind}/indices": bag.indices, f"{kind}/starts": bag.indptr}
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Described":
        arrays, bags = safetensors.numpy.load(content), {}
        for kind in KINDS:
            indices, starts = arrays[f"{kind}/indices"], arrays[f"{kind}/starts"]
            ones = np.ones(len(indices), np.float32)
            bags[kind] = sparse.csr_array((ones, indices, starts), (len(starts) - 1, BUCKETS))
        return cls(bags, arrays["vectors"], arrays["arabic"])
