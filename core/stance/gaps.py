"""What a user's labels can't teach, and how the starter fills in for it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from stancehouse.names import STANCES
from stancehouse.text.language import script_language


class _Enough(NamedTuple):
    """Something can be learned from this many labels, or from this share of all of them."""

    labels: int
    share: float

    def lacking(self, possible: Sequence[str], found: Sequence[str]) -> tuple[str, ...]:
        counts = Counter(found)
        fewest = min(self.labels, self.share * len(found))
        return tuple(one for one in possible if counts[one] < fewest)


_FOR_A_STANCE = _Enough(10, 0.05)
_FOR_A_LANGUAGE = _Enough(100, 0.2)
_LANGUAGE_PAIRS = ("ar-ar", "ar-en", "en-ar", "en-en")


def _language_pairs(pairs: pl.DataFrame) -> list[str]:
    """The languages of each claim and its document, such as `ar-en`."""
    language = {text: script_language(text) for text in {*pairs["claim"], *pairs["document"]}}
    texts = pairs.select("claim", "document").rows()
    return [f"{language[claim]}-{language[document]}" for claim, document in texts]


def rare_stances(labels: pl.DataFrame) -> tuple[str, ...]:
    """The stances that have no labels, or too few to learn from."""
    return _FOR_A_STANCE.lacking(STANCES, labels["stance"].to_list())


@dataclass(frozen=True)
class Gaps:
    """The stances, and the pairs of languages, that some labels have too few examples of."""

    stances: Sequence[str] = ()
    languages: Sequence[str] = ()

    @classmethod
    def of(cls, labels: pl.DataFrame) -> "Gaps":
        # Examples of `unrelated` can be made from any labels.
        stances = tuple(stance for stance in rare_stances(labels) if stance != "unrelated")
        return cls(stances, _FOR_A_LANGUAGE.lacking(_LANGUAGE_PAIRS, _language_pairs(labels)))

    def in_other_languages(self, pairs: pl.DataFrame) -> np.ndarray:
        """Whether each pair is in languages that the labels lack."""
        return np.isin(_language_pairs(pairs), self.languages)

    def with_every_stance(self, own: np.ndarray, starter: np.ndarray) -> np.ndarray:
        """The starter's probabilities for the missing stances, and the rest in `own`'s ratios."""
        borrowed = np.isin(STANCES, self.stances)
        taught = np.where(borrowed, 0, own + 1e-9)
        left = starter[:, ~borrowed].sum(axis=1, keepdims=True)
        return np.where(borrowed, starter, left * taught / taught.sum(axis=1, keepdims=True))
