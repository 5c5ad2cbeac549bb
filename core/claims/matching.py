"""Finds earlier claims like a new one, in either language."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from stancehouse.claims.described import Described
from stancehouse.text.bags import KINDS, inverse_frequencies

SHOWN_SIMILARITY = 0.45
SHOWN_MATCHES = 5
_MEANING_WEIGHT = 0.3
_CROSS_LANGUAGE_WEIGHT = 0.9
_QUERIES_AT_ONCE = 20
# A cosine favours short known claims. So this share of a known claim's length counts, and the new
# claim's length makes up the rest, which keeps a score of one for the same words and no more.
_KNOWN_LENGTH_SHARE = 0.75
_TWEET_DATE = re.compile(r"\(@\w+\) (\w+) \d\d?, (\d{4})\s*$")


def _lengths(bag: sparse.csr_array, squared_weights: np.ndarray) -> np.ndarray:
    return np.sqrt(bag @ squared_weights) + 1e-9


def _with_month(claim: str) -> str:
    """Keeps the month and year of a tweet's signature, since fact-checks often give them."""
    return _TWEET_DATE.sub(r"\1 \2", claim)


class ClaimIndex:
    """Known claims, in any number of blocks, each with its fact-check's headline if it has one."""

    def __init__(self, blocks: Sequence[Described]) -> None:
        self._blocks = blocks
        self._bags = {k: sparse.vstack([b.bags[k] for b in blocks], format="csr") for k in KINDS}
        self._weights = {k: inverse_frequencies(bag) ** 2 for k, bag in self._bags.items()}
        self._lengths = {
            k: _lengths(bag, self._weights[k]) ** _KNOWN_LENGTH_SHARE
            for k, bag in self._bags.items()
        }
        self.stems = self._bags["stems"]
        self.arabic = np.concatenate([block.arabic for block in blocks])

    def vectors(self) -> np.ndarray:
        return np.concatenate([block.vectors for block in self._blocks])

    def signals(self, claims: Described) -> tuple[np.ndarray, np.ndarray]:
        """Scores by wording and by meaning, a row per claim and a column per known claim."""
        wording = [
            (self._bags[kind] @ claims.bags[kind].multiply(weights).T.tocsr()).toarray().T
            / self._lengths[kind]
            / _lengths(claims.bags[kind], weights)[:, None] ** (2 - _KNOWN_LENGTH_SHARE)
            for kind, weights in self._weights.items()
        ]
        meaning = np.hstack([claims.vectors @ block.vectors.T for block in self._blocks])
        return np.mean(wording, axis=0), meaning

    def nearest(self, claims: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
        """For each claim, the positions and similarities of the closest known ones."""
        result = []
        for start in range(0, len(claims), _QUERIES_AT_ONCE):
            batch = Described.of([_with_month(c) for c in claims[start : start + _QUERIES_AT_ONCE]])
            for arabic, wording, meaning in zip(batch.arabic, *self.signals(batch), strict=True):
                scores = np.where(
                    self.arabic == arabic,
                    _MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * wording,
                    _CROSS_LANGUAGE_WEIGHT * meaning,
                ).clip(0, 1)
                close = np.flatnonzero(scores >= np.sort(scores)[-count:][0])
                best = close[np.argsort(-scores[close], kind="stable")[:count]]
                result.append([(int(at), float(scores[at])) for at in best])
        return result
