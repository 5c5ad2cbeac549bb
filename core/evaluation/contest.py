"""Scores the candidates of a training on the same folds, and chooses one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stancehouse.evaluation import metrics, promotion
from stancehouse.evaluation.folds import Split
from stancehouse.names import STANCES
from stancehouse.stance.candidates import Candidates, title
from stancehouse.stance.gaps import Gaps
from stancehouse.stance.seen import near_seen
from stancehouse.stance.trained import Trained, judge_together
from stancehouse.verdict.learning import cases, source_record


class Showing(NamedTuple):
    """One model's judgements of held-out labels, and the false claims that it calls `supported`.

    `judged` has each row's place in the labels (`at`) and its `fold`.
    """

    judged: pl.DataFrame
    wrongly_supported: frozenset[str]

    @classmethod
    def pooled(cls, folds: Sequence["Showing"]) -> "Showing":
        judged = pl.concat([one.judged for one in folds]).sort("at")
        return cls(judged, frozenset().union(*(one.wrongly_supported for one in folds)))


class Standing(NamedTuple):
    """How a candidate did. It has no scores if the shipped weights had seen every claim."""

    share: float
    judged: pl.DataFrame
    macro_f1: float | None
    disagree_f1: float | None
    false_claims: int
    false_claims_supported: int
    decision: promotion.Decision

    def as_row(self) -> dict[str, Any]:
        return {
            "candidate": title(self.share),
            "pair_count": self.judged.height,
            "macro_f1": self.macro_f1,
            "disagree_f1": self.disagree_f1,
            "false_claims": self.false_claims,
            "false_claims_supported": self.false_claims_supported,
            "passes": self.decision.promote,
        }


def _false_claims(labels: pl.DataFrame) -> set[str]:
    return set(labels.filter(~pl.col("truth"))["claim_key"])


@dataclass(frozen=True)
class Contest:
    """The candidates against the model in use, which is None if it can't be loaded."""

    candidates: Candidates
    champion: Trained | None
    labels: pl.DataFrame

    def run_fold(self, split: Split, fold: int) -> list[Showing]:
        """A showing for each candidate, and last the champion's. One classifier is fitted."""
        train, test = self.labels[split[0]], self.labels[split[1]]
        models = self.candidates.fit(train, self.candidates.shares)
        if self.champion:
            models.append(self.champion)
        # The models get the two texts, and no label, rationale, truth or id.
        judgements = judge_together(models, test.select("claim", "document"))
        record, is_false = source_record(train), ~test["truth"]
        showings = []
        for model, judged in zip(models, judgements, strict=True):
            false = cases(test.filter(is_false), judged.filter(is_false), record)
            wrong = [case for case in false if case.outcome(model.verdict_rule) == "supported"]
            placed = judged.with_columns(at=pl.Series(split[1]), fold=pl.lit(fold))
            showings.append(Showing(placed, frozenset(case.claim_key for case in wrong)))
        return showings

    @cached_property
    def _fair(self) -> np.ndarray:
        """The labels that the shipped weights under the candidates have not seen."""
        return ~near_seen(self.labels, self.candidates.shipped_seen)

    @cached_property
    def _fresh(self) -> np.ndarray:
        """Those of them that the champion has not seen either."""
        if self.champion is None:
            return self._fair
        return self._fair & ~near_seen(self.labels, self.champion.seen)

    @cached_property
    def _compared(self) -> np.ndarray:
        """The fresh labels that were drawn at random, if they are enough, and else all fresh ones.

        Pairs that were queued for being hard on the champion would bias the contest against it.
        """
        unbiased = self._fresh & self.labels["random_sample"].to_numpy()
        return self._fresh if promotion.too_few(self.labels.filter(unbiased)) else unbiased

    def _refusal(self) -> promotion.Decision | None:
        """Why no candidate can be promoted, whatever its scores."""
        if self.champion is None:
            reason = "Not promoted: the model in use can't be loaded to compare."
            return promotion.Decision(False, reason)
        missing = Gaps.of(self.labels).stances
        if missing and self.candidates.starter is None:
            reason = f"Not promoted: from these labels alone it can't learn {', '.join(missing)}."
            return promotion.Decision(False, reason)
        return promotion.too_few(self.labels.filter(self._compared))

    def _against_champion(self, challenger: Showing, champion: Showing) -> promotion.Decision:
        false = _false_claims(self.labels.filter(self._fresh))
        wrong = promotion.WrongSupport(
            len(false),
            len(false & challenger.wrongly_supported),
            len(false & champion.wrongly_supported),
        )
        return promotion.compare(
            self.labels.filter(self._compared),
            challenger.judged["stance"].filter(self._compared),
            champion.judged["stance"].filter(self._compared),
            wrong,
        )

    def _standing(self, share: float, showing: Showing, decision: promotion.Decision) -> Standing:
        labels, judged = self.labels.filter(self._fair), showing.judged.filter(self._fair)
        matrix = metrics.confusion(
            metrics.stance_codes(labels["stance"]), metrics.stance_codes(judged["stance"])
        )
        macro_f1 = disagree_f1 = None
        if labels.height:
            macro_f1 = round(float(metrics.macro_f1(matrix)), 2)
        if "disagree" in labels["stance"]:
            disagree_f1 = round(float(metrics.f1(matrix)[STANCES.index("disagree")]), 2)
        false = _false_claims(labels)
        supported = len(false & showing.wrongly_supported)
        return Standing(share, judged, macro_f1, disagree_f1, len(false), supported, decision)

    def standings(self, folds: Sequence[Sequence[Showing]]) -> list[Standing]:
        """Each candidate's standing, from what `run_fold` gave for every fold."""
        showings = [Showing.pooled(by_fold) for by_fold in zip(*folds, strict=True)]
        refusal = self._refusal()
        return [
            self._standing(share, showing, refusal or self._against_champion(showing, showings[-1]))
            for share, showing in zip(self.candidates.shares, showings, strict=False)
        ]

    def chosen(self, standings: Sequence[Standing]) -> Standing:
        """The best candidate that passes, or else the best. A tie goes to more of the starter.

        Scores on a few labels are mostly chance, so then it is the one nearest the starter.
        """
        if promotion.too_few(self.labels.filter(self._fair)):
            return standings[0]
        return max(standings, key=lambda one: (one.decision.promote, one.macro_f1))
