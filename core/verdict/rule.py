"""The thresholds of weighing, and the part of the verdict rule that can be learned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# A page is credible from this stance probability, if its weight leaves it this strength.
CREDIBLE_PROBABILITY = 0.5
CREDIBLE_STRENGTH = 0.45
# A disagreeing page takes more: among twenty results, one is often misread so by a narrow margin.
CREDIBLE_DISSENT = 0.6
# A credible page is sure from this stance probability, if its weight leaves it this strength.
SURE_PROBABILITY = 0.8
SURE_STRENGTH = 0.75
# A rating of this weight or more is high.
HIGH_RATING = 1.25
# The credible voices that a verdict takes, unless one of them can decide alone.
FEWEST_VOICES = 2

# In the logistic model, a debunk's strength is multiplied by this.
DEBUNK_EMPHASIS = 1.2
# In the logistic model, the strength of weak or outweighed dissent is multiplied by this.
DISSENT_DISCOUNT = 0.5

# Conflicting reports are outweighed by this many sure voices with this many times their strength.
OUTWEIGHING_VOICES = 3
OUTWEIGHING_RATIO = 4.0
# Pages that repeat a rumour are outweighed by this many credible debunks for each of them, with
# this many times their strength.
DEBUNKS_PER_RUMOUR = 2
DEBUNKING_RATIO = 1.4

# The most confidence that one, two, three, and more credible voices can give.
CONFIDENCE_CEILINGS = (0.75, 0.85, 0.9, 0.95)

# The credible voices with no word of a picture that make another page's mention of one incidental,
# and those that it takes if that page doubts the picture.
VOICES_OVER_A_PICTURE = 2
VOICES_OVER_A_DOUBTED_PICTURE = 4
# Pages that take no side make a claim one about a picture from this share of the publishers.
PICTURE_PUBLISHER_SHARE = 1 / 3
# A picture is the claim's if this share of the claim's words lie within this many words of it.
PICTURE_CLAIM_SHARE = 1 / 3
PICTURE_REACH_WORDS = 25

# Two quotes of this many words are one story if they share this much. Independent reports of one
# fact share a short sentence, but seldom a long one word for word.
COPIED_QUOTE_WORDS = 20
COPIED_QUOTE_SHARE = 0.8
# A publisher's later page overrides an earlier one unless its probability is this much lower.
OVERRIDING_MARGIN = 0.2
# A page backs one of a claim's several facts from this probability of `agree`.
FACT_PROBABILITY = 0.5

# The model's stance enters a source's record from this probability.
RECORD_PROBABILITY = 0.9
# A record moves a weight slowly: as if every source began with this many claims right and wrong.
RECORD_PRIOR_CLAIMS = 3
# The most weight that a record can earn.
RECORD_MAX_WEIGHT = 1.5

# Of false claims, the share that a learned rule may call supported, and of true ones, refuted.
WRONGLY_SUPPORTED = 0.03
WRONGLY_REFUTED = 0.02
# The lowest threshold and the lowest coefficient that a rule may learn.
LEAST_LEARNED_THRESHOLD = 0.75
LEAST_LEARNED_COEFFICIENT = 0.25
# The true claims, and the false ones, that it takes to learn a rule.
FEWEST_OF_EACH_TRUTH = 50


def side_features(strengths: Sequence[float]) -> tuple[float, float]:
    """The strongest voice, and what the others add. Both are zero for a silent side."""
    strongest = max(strengths, default=0.0)
    return strongest, math.log1p(max(0.0, sum(strengths) - strongest))


@dataclass(frozen=True)
class VerdictRule:
    """A logistic model of a claim's truth, from the voices for and against it alone.

    It can withhold a verdict that `decision.decide` would allow, but never grant another.
    `backing_from` is the stance probability that enough agreeing voices must reach. A learned rule
    asks for less, since its thresholds are set on the errors of its own model.
    """

    agree_weights: Sequence[float] = (1.4, 0.9)
    disagree_weights: Sequence[float] = (1.4, 0.9)
    supported_from: float = 0.8
    refuted_from: float = 0.8
    backing_from: float = SURE_PROBABILITY

    def truth(self, agree: Sequence[float], disagree: Sequence[float]) -> float:
        """The probability that the claim is true, given even odds beforehand."""
        weights = (*self.agree_weights, *(-weight for weight in self.disagree_weights))
        features = (*side_features(agree), *side_features(disagree))
        logit = sum(w * x for w, x in zip(weights, features, strict=True))
        return (1 + math.tanh(logit / 2)) / 2
