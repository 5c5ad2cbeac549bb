"""Which pair an annotator should see next."""

from typing import Any

import polars as pl

from stancehouse.annotation.votes import GOLD_BEFORE_JUDGING, Score
from stancehouse.ids import content_id
from stancehouse.warehouse.labelling import annotator_scores
from stancehouse.warehouse.store import Warehouse

# `doubt` is the chance, by the model's own account, that it is wrong.
_WAITING = """
    SELECT pair_id, claim_id, document_id, l.state IS NOT NULL AS started,
           ('0x' || pair_id[:4])::INT < $2 * 65536 AS drawn,
           1 - greatest(p_agree, p_disagree, p_discuss, p_unrelated) AS doubt
    FROM (SELECT DISTINCT ON (pair_id) * FROM stances ORDER BY row_id DESC)
    LEFT JOIN (SELECT pair_id, state FROM desk_labels) l USING (pair_id)
    WHERE coalesce(l.state, 'open') = 'open'
    AND pair_id NOT IN (SELECT pair_id FROM annotations WHERE annotator = $1)
    ORDER BY started DESC, drawn = $3 DESC, CASE WHEN NOT drawn THEN doubt END DESC, pair_id
    LIMIT $4
"""
_GOLD = """
    SELECT pair_id, claim_id, document_id FROM rulings WHERE gold AND stance IS NOT NULL
    AND pair_id NOT IN (SELECT pair_id FROM annotations WHERE annotator = ?) ORDER BY pair_id
"""


def _chance(*parts: object) -> float:
    """A draw that is the same on every reload of the page."""
    return int(content_id(*parts)[:4], 16) / 16**4


def waiting_pairs(
    warehouse: Warehouse, annotator: str, drawn_first: bool, limit: int
) -> pl.DataFrame:
    """Pairs that others have started, then the random share or the model's most doubtful."""
    share = warehouse.workspace.settings.annotation.random_share
    return warehouse.query(_WAITING, [annotator, share, drawn_first, limit])


def gold_pairs(warehouse: Warehouse, annotator: str) -> pl.DataFrame:
    """The gold pairs that an annotator has not done."""
    return warehouse.query(_GOLD, [annotator])


def next_pair(warehouse: Warehouse, annotator: str) -> tuple[dict[str, Any] | None, int]:
    """The pair's ids, if any is left, and how many pairs the annotator has done."""
    done = warehouse.query("SELECT count(*) FROM annotations", annotator=[annotator]).item()
    drawn = (
        _chance(annotator, done, "random") < warehouse.workspace.settings.annotation.random_share
    )
    waiting, gold = (
        waiting_pairs(warehouse, annotator, drawn, 1),
        gold_pairs(warehouse, annotator),
    )
    judged = annotator_scores(warehouse).get(annotator, Score()).seen >= GOLD_BEFORE_JUDGING
    if gold.height and (waiting.is_empty() or _chance(annotator, done) < (0.1 if judged else 0.33)):
        waiting = gold
    return (waiting.row(0, named=True) if waiting.height else None), done


def with_texts(warehouse: Warehouse, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds each pair's `claim`, and its document's `text`, `title`, `url` and `source`."""
    claims = warehouse.query(
        "SELECT claim_id, text AS claim FROM claims", claim_id=pairs["claim_id"]
    )
    documents = warehouse.query(
        "SELECT document_id, text, title, url, source FROM documents",
        document_id=pairs["document_id"],
    )
    joined = pairs.join(claims, on="claim_id", maintain_order="left")
    return joined.join(documents, on="document_id", maintain_order="left")
