"""Reads what a source's weight rests on: the user's ratings, and its record on confirmed claims."""

from stancehouse.verdict.record import SourceRecord
from stancehouse.verdict.reliability import Reliability, is_satire_rating
from stancehouse.warehouse.store import Warehouse

# A record comes from what a source said, not from verdicts, which its weight helped to make.
RECORD_ENTRIES = """
    SELECT DISTINCT page.source, claim_id, page.was_right
    FROM (SELECT claim_id, unnest(pages) AS page FROM weighings)
    WHERE page.was_right IS NOT NULL ORDER BY ALL
"""


def source_records(warehouse: Warehouse) -> list[SourceRecord]:
    """Whether each source was right on each confirmed claim, as that claim was last weighed."""
    ever = f"SELECT DISTINCT claim_id FROM {warehouse.stored_rows('weighings')} WHERE on_record"
    confirmed = warehouse.query(ever)["claim_id"]
    if confirmed.is_empty():
        return []
    entries = warehouse.query(RECORD_ENTRIES, claim_id=confirmed)
    return [SourceRecord(*row) for row in entries.rows()]


def read_reliability(warehouse: Warehouse) -> Reliability:
    """The weights of all sources, as the warehouse stands now."""
    ratings = warehouse.query(
        "SELECT source, rating, weight FROM source_ratings ORDER BY row_id"
    ).rows()
    return Reliability(
        ratings={source: weight for source, _, weight in ratings},
        record=source_records(warehouse),
        satirical={source for source, rating, _ in ratings if is_satire_rating(rating)},
    )
