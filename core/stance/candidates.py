"""The models that `train` chooses between: one classifier of the labels, with more or less say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stancehouse.evaluation.folds import claim_groups
from stancehouse.settings import EncoderSettings
from stancehouse.stance import fitting
from stancehouse.stance.catalogue import encoder_seen
from stancehouse.stance.gaps import Gaps, rare_stances
from stancehouse.stance.seen import near_seen
from stancehouse.stance.trained import Trained

# The say of the labels' own classifier in each candidate. The starter has the rest.
LABEL_SHARES = (0.25, 0.5, 0.75, 0.9, 1.0)
# From this share, the labels can outvote the starter.
_DECIDING_SHARE = 0.5
# Where `unrelated` is too rare, this many such pairs are made for each label.
_MADE_PER_LABEL = 0.5


def title(share: float) -> str:
    """What a candidate is called."""
    return "from scratch" if share == 1 else f"{share:.0%} your labels"


def _with_unrelated(labels: pl.DataFrame) -> pl.DataFrame:
    """Adds pairs of a claim and an unconnected claim's document, as the Fake News Challenge did.

    Without them, a classifier would find a side in every page that a search brings.
    """
    groups = claim_groups(labels)
    count = round(_MADE_PER_LABEL * labels.height)
    claims, documents = np.random.default_rng(0).integers(labels.height, size=(2, count))
    apart = groups[claims] != groups[documents]
    made = labels[claims[apart]].with_columns(
        labels["document"].gather(documents[apart]),
        labels["rationale"].list.head(0).gather(claims[apart]),
        stance=pl.lit("unrelated"),
        truth=pl.lit(None, pl.Boolean),
    )
    return pl.concat([labels, made])


@dataclass(frozen=True)
class Candidates:
    """How the candidates of a model are made. With no `starter`, the only one is from scratch."""

    name: str
    encoders: EncoderSettings
    starter: Trained | None

    @property
    def shares(self) -> tuple[float, ...]:
        return LABEL_SHARES if self.starter else (1.0,)

    @property
    def shipped_seen(self) -> np.ndarray:
        """Hashes of the texts that they know before they are given any label."""
        seen = encoder_seen(self.name, self.encoders)
        return np.union1d(seen, self.starter.seen) if self.starter else seen

    def _blended(self, own: Trained, share: float, gaps: Gaps) -> Trained:
        if self.starter is None:
            return own
        return replace(
            self.starter,
            classifiers=(*self.starter.classifiers, *own.classifiers),
            shares=(round(1 - share, 3), share),
            seen=np.union1d(self.starter.seen, own.seen),
            gaps=gaps,
        )

    def fit(self, labels: pl.DataFrame, shares: Sequence[float]) -> list[Trained]:
        """A candidate for each share, each with its own verdict rule. They share one classifier."""
        gaps = Gaps.of(labels)
        if "unrelated" in rare_stances(labels):
            labels = _with_unrelated(labels)
        own, out_of_fold = fitting.fit_heads(self.name, labels, self.encoders)
        models = [self._blended(own, share, gaps) for share in shares]
        if self.starter:
            # The starter is too sure of the claims that it learned from, so they teach no rule.
            known = pl.Series(near_seen(labels, self.starter.seen))
            labels = labels.with_columns(truth=pl.when(~known).then("truth"))
        return fitting.with_learned_rules(models, labels, out_of_fold)

    def cautions(self, labels: pl.DataFrame, share: float) -> list[str]:
        """What the scores of a candidate fitted on these labels don't show."""
        cautions = []
        if "unrelated" in rare_stances(labels):
            cautions.append(
                "Few or no labels are unrelated, so that was learned from claims paired with other"
                " claims' documents. Such pairs are easy: label some near misses too."
            )
        missing = " or ".join(Gaps.of(labels).stances)
        if missing and self.starter:
            cautions.append(f"Few or no labels are {missing}, so there the starter decides.")
        if share >= _DECIDING_SHARE:
            others = "subjects or kinds of document" if self.starter else "languages or subjects"
            cautions.append(
                f"This model was scored only on your labels. On other {others} it may be much"
                " worse than the starter. `stancehouse evaluate --as-is` compares the two on"
                " another corpus."
            )
        return cautions
