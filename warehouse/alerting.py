"""What each alert address has yet to hear.

There is no outbox. An address has a place among the commits, and its message is made from the
warehouse as it is sent. So nothing is kept that a purge would have to find.
"""

import os
import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from stancehouse.alerts import Changed, News, Returned
from stancehouse.ids import content_id
from stancehouse.state import State
from stancehouse.warehouse.reports import verdict_changes
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.views import commit_of

_KEY = "alert listeners"
_VARIABLE = "STANCEHOUSE_ALERTS__ADDRESSES"
_KEPT_SECONDS = 365 * 86_400
# A run that lacks the variable may be only a command in another shell, so its addresses stay.
_ABSENT_SECONDS = 7 * 86_400
# Rewording and merging write sightings too, under the channel `editor`.
_RETURNED = f"""
    SELECT coalesce(r.rumour_id, claim_id), arg_min(s.text, s.row_id), any_value(r.rating)
    FROM sightings s JOIN holdings r USING (claim_id)
    WHERE r.rating IS NOT NULL AND s.wanted AND s.channel != 'editor' AND s.recorded_at > r.rated_at
    AND {commit_of("s.row_id")} > ? AND {commit_of("s.row_id")} <= ?
    GROUP BY 1 ORDER BY min(s.row_id)
"""


class Listener(NamedTuple):
    """An address has heard of the commits `through` one, and of all `failing` but the `untold`."""

    through: str
    failing: list[str]
    untold: list[str]
    kept_until: float = 0

    def noting(self, failing: Collection[str], working: Collection[str]) -> "Listener":
        """After a run in which these failed, and these worked. Any others were not asked."""
        started = set(failing).difference(self.failing)
        return self._replace(
            failing=sorted(set(self.failing).difference(working).union(failing)),
            untold=sorted(started.union(self.untold)),
        )


def _stored(value: dict[str, Any] | None) -> dict[str, Listener]:
    return {digest: Listener(*fields) for digest, fields in (value or {}).items()}


def enrol_addresses(warehouse: Warehouse) -> None:
    """Starts each new address at the latest commit, and forgets those that were taken out."""
    addresses = warehouse.workspace.settings.alerts.addresses
    new, moment = Listener(warehouse.ledger.latest(), [], []), time.time()

    def enrol(value: dict[str, Any] | None) -> dict[str, Listener]:
        known = _stored(value)
        kept = {digest: one for digest, one in known.items() if one.kept_until > moment}
        for address in addresses:
            until = moment + _ABSENT_SECONDS if address in os.environ.get(_VARIABLE, "") else 0
            digest = content_id(address)
            kept[digest] = known.get(digest, new)._replace(kept_until=until)
        return kept

    State(warehouse.workspace.state_file).update(_KEY, enrol, _KEPT_SECONDS)


def update_listener(
    warehouse: Warehouse, address: str, change: Callable[[Listener], Listener]
) -> Listener | None:
    """Stores and returns the change. An address that has since been taken out gives None."""
    digest = content_id(address)

    def changed(value: dict[str, Any] | None) -> dict[str, Listener]:
        return {key: change(one) if key == digest else one for key, one in _stored(value).items()}

    listeners = State(warehouse.workspace.state_file).update(_KEY, changed, _KEPT_SECONDS)
    return _stored(listeners).get(digest)


def _changed(warehouse: Warehouse, after: str, through: str) -> list[Changed]:
    changes = verdict_changes(warehouse, after, through)
    claims = warehouse.query("SELECT claim_id, text FROM claims", claim_id=changes["claim_id"])
    named = changes.join(claims, on="claim_id", maintain_order="left")
    return [Changed(*row) for row in named.select(Changed._fields).rows()]


def _returned(warehouse: Warehouse, after: str, through: str) -> list[Returned]:
    seen = f"SELECT DISTINCT claim_id FROM {warehouse.stored_rows('sightings')} WHERE row_id > ?"
    claim_ids = warehouse.query(seen, [after])["claim_id"]
    rows = warehouse.query(_RETURNED, [after, through], claim_id=claim_ids).rows()
    return [Returned(*row) for row in rows]


def news_for(warehouse: Warehouse, listener: Listener, through: str) -> News:
    """What has happened since the listener last heard, up to a commit."""
    after = listener.through
    return News(
        listener.untold, _changed(warehouse, after, through), _returned(warehouse, after, through)
    )
