"""Claims to earlier claims like them."""

from collections.abc import Mapping

import polars as pl

from stancehouse.claims.matching import SHOWN_MATCHES, SHOWN_SIMILARITY
from stancehouse.tasks.declaring import stage
from stancehouse.warehouse.indexing import indexed_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import MATCHES


@stage("earlier fact-checks")
def match(warehouse: Warehouse, texts: Mapping[str, str]) -> pl.DataFrame:
    """Rows of `matches`, for the claims whose `texts` are given by id."""
    known_ids, index = indexed_claims(warehouse)
    nearest = index.nearest(list(texts.values()), SHOWN_MATCHES + 1)
    return MATCHES.frame(
        [
            {"claim_id": claim_id, "matched_claim_id": known_ids[at], "similarity": round(score, 4)}
            for claim_id, found in zip(texts, nearest, strict=True)
            for at, score in found
            if known_ids[at] != claim_id and score >= SHOWN_SIMILARITY
        ]
    )
