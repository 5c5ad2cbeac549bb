"""The origins, attachments and labels that the wordings of a rumour share."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from stancehouse.claims.rumours import Rumours
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.rumours import read_rumours
from stancehouse.warehouse.store import Warehouse

# A claim's id and a document's.
Pair = tuple[str, str]

_SEEN = "SELECT DISTINCT claim_id, origin_url, review_url, '' AS row_id FROM standing_sightings"
_ATTACHMENTS = "SELECT claim_id, document_id, attached, row_id FROM attachments"
_CANDIDATES = "SELECT claim_id, document_id, role, rank, row_id FROM candidates"
_LABELS = """
    SELECT claim_id, document_id, stance, rationale, row_id FROM desk_labels
    WHERE stance IS NOT NULL
"""


class Link(NamedTuple):
    """How a document came to a claim. `attached` is False once an editor has removed it."""

    claim_id: str
    document_id: str
    is_origin: bool | None = None
    rank: int | None = None
    attached: bool | None = None


class Shared:
    """What the `tied` claims have through their rumours. The latest word on a page stands."""

    def __init__(self, warehouse: Warehouse, tied: Sequence[str]) -> None:
        self._warehouse = warehouse
        self.rumours = read_rumours(warehouse, tied) if tied else Rumours(())
        self._families = {claim_id: self.rumours.family(claim_id) for claim_id in tied}

    def _rows(self, sql: str) -> dict[str, list[RowDict]]:
        """For each claim, the rows of its whole family, the oldest first."""
        if not self._families:
            return {}
        own = defaultdict(list)
        everyone = set().union(*self._families.values())
        for row in self._warehouse.query(sql, claim_id=everyone).iter_rows(named=True):
            own[row["claim_id"]].append(row)
        return {
            claim_id: sorted((row for one in family for row in own[one]), key=lambda r: r["row_id"])
            for claim_id, family in self._families.items()
        }

    @cached_property
    def _seen(self) -> dict[str, list[RowDict]]:
        return self._rows(_SEEN)

    def origins(self, claim_id: str) -> dict[str, list[str]]:
        """The rumour's `origins` and `reviews`, or nothing for a claim that is alone."""
        if claim_id not in self._families:
            return {}
        seen = self._seen[claim_id]
        return {
            "origins": sorted({row["origin_url"] for row in seen} - {None}),
            "reviews": sorted({row["review_url"] for row in seen} - {None}),
        }

    @cached_property
    def labels(self) -> dict[Pair, RowDict]:
        """A page that denies a whole may deny any one part, so `disagree` does not pass a split."""
        labels = {}
        for claim_id, rows in self._rows(_LABELS).items():
            wordings = self.rumours.family(claim_id, past_splits=False)
            for row in rows:
                if row["claim_id"] in wordings or row["stance"] != "disagree":
                    labels[claim_id, row["document_id"]] = row
        return labels

    @cached_property
    def attachments(self) -> dict[Pair, bool]:
        return {
            (claim_id, row["document_id"]): row["attached"]
            for claim_id, rows in self._rows(_ATTACHMENTS).items()
            for row in rows
        }

    def added_to(self, own: Sequence[Link]) -> list[Link]:
        """The claims' `own` links, with the rumour's origins and the pages that people chose."""
        links = {(link.claim_id, link.document_id): link for link in own}
        for claim_id, rows in self._rows(_CANDIDATES).items():
            for row in rows:
                pair = (claim_id, row["document_id"])
                link = links.get(pair, Link(*pair))
                if row["role"] == "origin":
                    links[pair] = link._replace(is_origin=True)
                elif pair in self.labels and link.rank is None:
                    links[pair] = link._replace(rank=row["rank"])
        for pair, attached in self.attachments.items():
            links[pair] = links.get(pair, Link(*pair))._replace(attached=attached)
        return list(links.values())
