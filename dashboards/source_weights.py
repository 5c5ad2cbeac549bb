"""Keeps the sources' weights between an editor's edits, since a large desk's are slow to read."""

from stancehouse.verdict.reliability import Reliability
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.source_records import read_reliability
from stancehouse.warehouse.store import Warehouse


def _stamp(warehouse: Warehouse) -> object:
    """A value that differs whenever a rating or a record may. It is quick to read."""
    weighings = warehouse.stored_rows("weighings")
    sql = f"""
        SELECT count(*), max(row_id) FROM (
            SELECT row_id FROM {warehouse.stored_rows("source_ratings")}
            UNION ALL SELECT row_id FROM {weighings}
            WHERE claim_id IN (SELECT claim_id FROM {weighings} WHERE on_record)
        )
    """
    return warehouse.query(sql).row(0), purged_ids(warehouse)


class SourceWeights:
    def __init__(self) -> None:
        self._held: tuple[object, Reliability] | None = None

    def current(self, warehouse: Warehouse) -> Reliability:
        """The same as `read_reliability`."""
        # The stamp is read first, so whatever lands meanwhile makes the next one differ.
        stamp, held = _stamp(warehouse), self._held
        if held is None or held[0] != stamp:
            self._held = held = (stamp, read_reliability(warehouse))
        return held[1]
