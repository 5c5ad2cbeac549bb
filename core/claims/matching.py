"""Finds earlier claims like a new one, in either language."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from stancehouse.encoders.embedder import Embedder
from stancehouse.text.bags import KINDS, inverse_frequencies, make_bags
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise

SHOWN_SIMILARITY = 0.45
SHOWN_MATCHES = 5
_MEANING_WEIGHT = 0.3
_CROSS_LANGUAGE_WEIGHT = 0.75
_QUERIES_AT_ONCE = 100
_LINK = re.compile(r"(?:https?://|pic\.twitter\.com/)\S+")
_TWEET_SIGNATURE = re.compile(r"\(@\w+\) \w+ \d\d?, \d{4}\s*$")
_JOINED_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _cleaned(text: str) -> str:
    """Without links or a tweet's signature, and with #JoinedWords apart."""
    return _JOINED_WORDS.sub(" ", _TWEET_SIGNATURE.sub("", _LINK.sub("", text)))


def _unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    return rows.multiply(1 / (np.sqrt(rows.power(2).sum(axis=1)) + 1e-9)[:, None]).tocsr()


class ClaimIndex:
    """Known claims, each with its fact-check's headline where there is one."""

    def __init__(self, known: Sequence[str], embedder: Embedder) -> None:
        texts = [_cleaned(text) for text in known]
        bags = make_bags([normalise(text) for text in texts])
        self._embedder = embedder
        self._weights = {kind: inverse_frequencies(bags[kind]) for kind in KINDS}
        self._terms = {k: _unit_rows(bags[k].multiply(self._weights[k])).T.tocsr() for k in KINDS}
        self._vectors = embedder.embed(texts)
        self._languages = np.array([script_language(text) for text in texts])

    def signals(self, claims: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Cosines by wording and by meaning, a row per claim and a column per known claim."""
        texts = [_cleaned(claim) for claim in claims]
        bags = make_bags([normalise(text) for text in texts])
        wording = [
            (_unit_rows(bags[kind].multiply(self._weights[kind])) @ self._terms[kind]).toarray()
            for kind in KINDS
        ]
        return np.mean(wording, axis=0), self._embedder.embed(texts) @ self._vectors.T

    def nearest(self, claims: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
        """For each claim, the positions and similarities of the closest known ones."""
        result = []
        for start in range(0, len(claims), _QUERIES_AT_ONCE):
            batch = claims[start : start + _QUERIES_AT_ONCE]
            for claim, wording, meaning in zip(batch, *self.signals(batch), strict=True):
                scores = np.where(
                    self._languages == script_language(claim),
                    _MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * wording,
                    _CROSS_LANGUAGE_WEIGHT * meaning,
                ).clip(0, 1)
                best = np.argsort(-scores, kind="stable")[:count]
                result.append([(int(at), float(scores[at])) for at in best])
        return result
