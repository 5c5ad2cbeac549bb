"""What is weighed: a claim, and the pages that relate to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from stancehouse.verdict.rule import (
    CREDIBLE_DISSENT,
    CREDIBLE_PROBABILITY,
    CREDIBLE_STRENGTH,
    SURE_PROBABILITY,
    SURE_STRENGTH,
)


@dataclass(frozen=True)
class Claim:
    """A claim as weighing sees it.

    Only a claim about today has `oldest`, the earliest day of publication that counts for it.
    Only a claim of several facts has `facts`.
    """

    text: str
    flags: Sequence[str] = ()
    made_on: date | None = None
    oldest: date | None = None
    facts: Sequence[str] = ()


@dataclass(frozen=True)
class Evidence:
    """One page's stance, with the probability of that stance and its source's weight.

    `quotes` are the sentences that show the stance. `labelled` says that people gave the stance,
    and `rated_high` and `rated_satire` that a person rated the source so. `backs` are those of the
    claim's several facts that the page agrees with.
    """

    document_id: str
    source: str
    stance: str
    probability: float
    text: str
    quotes: Sequence[str]
    title: str | None = None
    url: str | None = None
    published: date | None = None
    weight: float = 1.0
    labelled: bool = False
    rated_high: bool = False
    rated_satire: bool = False
    backs: Sequence[str] = ()

    @property
    def strength(self) -> float:
        """The stance's probability times the source's weight."""
        return self.probability * self.weight

    @property
    def credible(self) -> bool:
        """Whether the page can count towards a verdict. No weight makes up for an unsure stance."""
        least = CREDIBLE_DISSENT if self.stance == "disagree" else CREDIBLE_PROBABILITY
        return self.probability >= least and self.strength >= CREDIBLE_STRENGTH

    @property
    def sure(self) -> bool:
        """Whether the stance is beyond reasonable doubt, and the source is not a weak one."""
        return self.probability >= SURE_PROBABILITY and self.strength >= SURE_STRENGTH

    @property
    def whole_text(self) -> str:
        """The title, on a line of its own, and the text."""
        return f"{self.title}\n{self.text}" if self.title else self.text
