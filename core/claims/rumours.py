"""How wordings gather into rumours, and what a rumour holds.

A tie leads from a wording to the claim that speaks for it. Following ties ends at the rumour's
lead. A split ties one claim to several parts: each part leads a rumour of its own, and inherits
from the claim that was split.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

How = Literal["reworded", "split", "merged", "matched"]
HOWS = ("reworded", "split", "merged", "matched")
ROLES = ("lead", "matched", "retired", "undone")


class Tie(NamedTuple):
    """An edit that led one claim into another.

    `made` says that the edit brought `into` into being. `row_id` gives its place in time.
    """

    claim_id: str
    into: str
    how: How
    made: bool = False
    active: bool = True
    row_id: str = ""


@dataclass(frozen=True)
class Rating:
    """An editor's word on a claim. `row_id` gives its place in time."""

    rating: str | None = None
    truth: bool | None = None
    note: str | None = None
    editor: str | None = None
    rated_at: datetime | None = None
    row_id: str = ""


def _together(ratings: list[Rating]) -> Rating:
    """The latest rating, with every note that no other note contains."""
    if not ratings:
        return Rating()
    ratings = sorted(ratings, key=lambda one: one.row_id)
    notes = list(dict.fromkeys(one.note for one in ratings if one.note))
    whole = [note for note in notes if not any(note in other for other in notes if other != note)]
    rated = [one for one in ratings if one.rating] or ratings
    return replace(rated[-1], note="\n\n".join(whole) or None)


class Rumours:
    """Of the `ties` between two claims, the last one stands."""

    def __init__(self, ties: Iterable[Tie]) -> None:
        self.ties = list({(tie.claim_id, tie.into): tie for tie in ties}.values())
        self._out: dict[str, list[Tie]] = defaultdict(list)
        self._in: dict[str, list[Tie]] = defaultdict(list)
        self._ever_tied: dict[str, set[str]] = defaultdict(set)
        for tie in sorted(self.ties, key=lambda one: one.row_id, reverse=True):
            self._ever_tied[tie.claim_id].add(tie.into)
            self._ever_tied[tie.into].add(tie.claim_id)
            if tie.active and not self._is_overruled(tie):
                self._out[tie.claim_id].insert(0, tie)
                self._in[tie.into].insert(0, tie)
        self._made = {tie.into for tie in self.ties if tie.made}

    def _is_overruled(self, tie: Tie) -> bool:
        """Whether later ties leave no place for this one, as when its undoing has been lost."""
        later = self.ties_from(tie.claim_id)
        if later and {tie.how, later[0].how} != {"split"}:
            return True
        return any(one.claim_id == tie.into for one in self.ties_behind(tie.claim_id))

    @property
    def claim_ids(self) -> set[str]:
        """Every claim that has or had a tie."""
        return set(self._ever_tied)

    def circles(self) -> list[set[str]]:
        """The groups of claims that ties join, or once joined. No edit reaches beyond its own."""
        circles, waiting = [], self.claim_ids
        while waiting:
            circle, edge = set[str](), {waiting.pop()}
            while edge:
                circle |= edge
                edge = {near for one in edge for near in self._ever_tied[one]} - circle
            circles.append(circle)
            waiting.difference_update(circle)
        return circles

    def ties_from(self, claim_id: str) -> list[Tie]:
        return self._out.get(claim_id, [])

    def parts(self, claim_id: str) -> list[str]:
        return [tie.into for tie in self.ties_from(claim_id) if tie.how == "split"]

    def lead(self, claim_id: str) -> str:
        while self.ties_from(claim_id) and not self.parts(claim_id):
            claim_id = self.ties_from(claim_id)[0].into
        return claim_id

    def ties_behind(self, claim_id: str, past_splits: bool = True) -> list[Tie]:
        """The ties that lead to a claim, the nearest first."""
        found: list[Tie] = []
        reached, seen = [claim_id], {claim_id}
        for into in reached:
            for tie in self._in.get(into, ()):
                if past_splits or tie.how != "split":
                    found.append(tie)
                    if tie.claim_id not in seen:
                        seen.add(tie.claim_id)
                        reached.append(tie.claim_id)
        return found

    def family(self, claim_id: str, past_splits: bool = True) -> set[str]:
        """The wordings of a claim's rumour, and those of the claims that it was split from."""
        lead = self.lead(claim_id)
        return {lead, *(tie.claim_id for tie in self.ties_behind(lead, past_splits))}

    def role(self, claim_id: str) -> str | None:
        """One of `ROLES`, or None for a claim that stands alone."""
        if ties := self.ties_from(claim_id):
            return "matched" if ties[0].how == "matched" else "retired"
        if self._in.get(claim_id):
            return "lead"
        return "undone" if claim_id in self._made else None

    def rating(self, claim_id: str, own: Mapping[str, Rating]) -> Rating:
        """A claim's own rating, filled in by the wordings that were tied to it since."""
        behind = reversed(self.ties_behind(claim_id))
        held: dict[str, Rating] = {}
        for one in [*(tie.claim_id for tie in behind), claim_id]:
            held[one] = self._rating(one, own, held)
        return held[claim_id]

    def _rating(self, claim_id: str, own: Mapping[str, Rating], held: dict[str, Rating]) -> Rating:
        ratings = [own[claim_id]] if claim_id in own else []
        since = ratings[0].row_id if ratings else ""
        for tie in self._in.get(claim_id, ()):
            if tie.row_id > since:
                brought = held.get(tie.claim_id) or self.rating(tie.claim_id, own)
                # That a whole is false does not confirm which of its parts is.
                ratings.append(replace(brought, truth=None) if tie.how == "split" else brought)
        return _together([one for one in ratings if one.row_id])

    def owner(self, claim_id: str, owners: Mapping[str, str | None]) -> str | None:
        """The nearest owner. A claim that maps to None had its owner taken off."""
        nearest_first = [claim_id, *(tie.claim_id for tie in self.ties_behind(claim_id))]
        return next((owners[one] for one in nearest_first if one in owners), None)
