"""How the voices on each side become a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# Raise this when the same evidence could get another verdict, so that claims are weighed again.
WEIGHING_VERSION = 2

CREDIBLE_STRENGTH = 0.45
# A rating of this weight or more is high.
HIGH_RATING = 1.25
# The model's stance enters a source's record from this probability.
RECORD_PROBABILITY = 0.9


def side_features(strengths: Sequence[float]) -> tuple[float, float]:
    """The strongest voice, and what the others add. Both are zero for a silent side."""
    strongest = max(strengths, default=0.0)
    return strongest, math.log1p(max(0.0, sum(strengths) - strongest))


@dataclass(frozen=True)
class VerdictRule:
    """A logistic model of a claim's truth, from the voices for and against it alone.

    The defaults, for a model that has not learned a rule, ask for two voices or one trusted one.
    """

    agree_weights: Sequence[float] = (1.3, 1.0)
    disagree_weights: Sequence[float] = (1.3, 1.0)
    supported_from: float = 0.8
    refuted_from: float = 0.8

    def truth(self, agree: Sequence[float], disagree: Sequence[float]) -> float:
        weights = (*self.agree_weights, *(-weight for weight in self.disagree_weights))
        features = (*side_features(agree), *side_features(disagree))
        logit = sum(w * x for w, x in zip(weights, features, strict=True))
        return 1 / (1 + math.exp(-logit))

    def decide(self, agree: Sequence[float], disagree: Sequence[float]) -> tuple[str, float]:
        """The verdict and its confidence. No verdict rests on the other side's silence alone."""
        best_for, best_against = max(agree, default=0.0), max(disagree, default=0.0)
        truth = self.truth(agree, disagree)
        if min(best_for, best_against) >= CREDIBLE_STRENGTH:
            return "disputed", min(best_for, best_against, 1.0)
        if best_for >= CREDIBLE_STRENGTH and truth >= self.supported_from:
            return "supported", truth
        if best_against >= CREDIBLE_STRENGTH and 1 - truth >= self.refuted_from:
            return "refuted", 1 - truth
        return "unverified", max(0.0, 1 - max(best_for, best_against))
