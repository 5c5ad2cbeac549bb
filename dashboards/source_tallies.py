"""How often each source is cited, and how often it was right."""

from collections.abc import Collection
from typing import Any

import polars as pl

from stancehouse.warehouse.mirror import Mirror
from stancehouse.warehouse.source_records import RECORD_ENTRIES
from stancehouse.warehouse.store import Warehouse

_SHOWN_SOURCES = 15
# The view `evidence` would sort every verdict's quotes, to find each claim's latest.
_CITED = """
    SELECT claim_id, unnest(arg_max(sources, row_id)) AS source FROM (
        SELECT claim_id, row_id, list_distinct(
            [one.source FOR one IN evidence IF one.stance IN ('agree', 'disagree')]
        ) AS sources FROM {verdicts}
    ) GROUP BY claim_id
"""


def _mentions(warehouse: Warehouse, **only: Collection[str]) -> pl.DataFrame:
    cited = _CITED.format(verdicts=warehouse.stored_rows("verdicts", **only))
    sql = f"FROM ({cited}) LEFT JOIN ({RECORD_ENTRIES}) USING (claim_id, source)"
    return warehouse.query(sql, None, **only).cast({"source": pl.Categorical})


def source_mentions(warehouse: Warehouse) -> Mirror:
    """A row for each source that takes a side on a claim, with its entry in the source's record."""
    return Mirror(warehouse, ("verdicts", "weighings"), _mentions)


def longest_records(warehouse: Warehouse, mentions: pl.DataFrame) -> list[dict[str, Any]]:
    """The sources with the longest records, counted as their weights count them."""
    right = pl.col("was_right")
    tallies = mentions.group_by("source").agg(
        claims=pl.len(), correct=right.sum(), wrong=(~right).sum()
    )
    record = pl.col("correct") + pl.col("wrong")
    ratings = warehouse.query("SELECT source, rating FROM source_ratings")
    return (
        tallies.cast({"source": pl.String})
        .join(ratings, on="source", how="left")
        .sort(record, "claims", "source", descending=[True, True, False])
        .head(_SHOWN_SOURCES)
        .to_dicts()
    )
