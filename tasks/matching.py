"""Claims to earlier claims like them."""

from collections.abc import Mapping

import polars as pl

from stancehouse.claims.comparing import CANDIDATES, compared, worth_reading
from stancehouse.claims.matching import SHOWN_MATCHES, SHOWN_SIMILARITY
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.workers import Workers
from stancehouse.warehouse.indexing import indexed_claims
from stancehouse.warehouse.registry import has_reader
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import MATCHES


def _candidates(warehouse: Warehouse, texts: Mapping[str, str]) -> pl.DataFrame:
    known_ids, index = indexed_claims(warehouse)
    # The closest is the claim itself.
    nearest = index.nearest(list(texts.values()), CANDIDATES + 1)
    return MATCHES.frame(
        [
            {"claim_id": claim_id, "matched_claim_id": known_ids[at], "similarity": score}
            for claim_id, found in zip(texts, nearest, strict=True)
            for at, score in found
            if known_ids[at] != claim_id
        ]
    )


def _with_texts(warehouse: Warehouse, rows: pl.DataFrame, texts: Mapping[str, str]) -> pl.DataFrame:
    sql = "SELECT claim_id AS matched_claim_id, text AS known FROM claims"
    known = warehouse.query(sql, claim_id=set(rows["matched_claim_id"]))
    joined = rows.join(known, on="matched_claim_id", maintain_order="left")
    return joined.with_columns(new=pl.col("claim_id").replace_strict(texts))


@stage("earlier fact-checks")
def match(
    warehouse: Warehouse, texts: Mapping[str, str], model: str | None, workers: Workers
) -> pl.DataFrame:
    """Rows of `matches`, for the claims whose `texts` are given by id."""
    rows, workspace = _candidates(warehouse, texts), warehouse.workspace
    if rows.height and has_reader(workspace, model):
        candidates = _with_texts(warehouse, rows, texts)
        if candidates.select(worth_reading().any()).item():
            rows = workers.run(compared, candidates, workspace.settings.encoders)
    similarity = pl.col("similarity")
    rank = similarity.rank("ordinal", descending=True).over("claim_id")
    shown = rows.filter(similarity >= SHOWN_SIMILARITY, rank <= SHOWN_MATCHES)
    return MATCHES.frame(shown.with_columns(similarity.round(4)))
