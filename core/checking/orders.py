"""What a person or a schedule asks of a check, and what that means for one claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import polars as pl

from stancehouse.checking.progress import Progress
from stancehouse.checking.records import StoredClaim
from stancehouse.files.dates import as_of_date
from stancehouse.reasons import Reason, reason

_OWN_DATE = "claim"
_NO_DATE = "now"


@dataclass(frozen=True)
class Order:
    """How a run was asked to check its claims.

    `as_of` is a date, `claim` or `now`. Without it a claim keeps its date, so no retry leaks.

    Claims that were `named` take the order's model, or else the settings'. Those that only came due
    keep their own. With `again`, a claim is searched for though nothing has changed. With `fresh`,
    no stored reply or page is taken as current either.
    """

    engines: Sequence[str] | None = None
    model: str | None = None
    as_of: str | None = None
    named: bool = False
    again: bool = False
    fresh: bool = False

    def check_date(self) -> None:
        """Raises `InputError` if `as_of` can't be read."""
        if self.as_of and self.as_of not in (_OWN_DATE, _NO_DATE):
            as_of_date(self.as_of)

    def _date(self, claim: StoredClaim) -> date | None:
        if not self.as_of:
            return claim.as_of
        if self.as_of == _NO_DATE:
            return None
        return claim.claim_date if self.as_of == _OWN_DATE else as_of_date(self.as_of)

    def blocker(self, claim: StoredClaim) -> Reason | None:
        """Why the claim can't be searched for as this order asks."""
        undated = self.as_of == _OWN_DATE and claim.claim_date is None
        return reason("no_claim_date") if undated else None

    def applied(self, claim: StoredClaim) -> StoredClaim:
        """The claim on this order's terms. A search under another date counts for nothing."""
        as_of = self._date(claim)
        model = self.model if self.named else self.model or claim.model
        progress = claim.progress if as_of == claim.as_of else Progress()
        return replace(claim, as_of=as_of, model=model, progress=progress)


@dataclass(frozen=True)
class Request:
    """An order from a command or the dashboard. Its `tables` are committed before anything else."""

    order: Order
    claim_ids: Sequence[str] = ()
    everything: bool = False
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)


class Outcome(NamedTuple):
    """The claims that a run checked or whose verdict it changed, and its seconds by stage."""

    claim_ids: list[str]
    seconds: dict[str, float]
