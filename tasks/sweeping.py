"""Brings newly archived documents to the claims that they bear on."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from stancehouse.claims.bearing import Bearing, closeness, closeness_of, places_among
from stancehouse.similarity.scores import SCORES
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.gathering import candidate_rows, origin_rows
from stancehouse.warehouse.case_rows import gathering_row
from stancehouse.warehouse.cases import stored_claims
from stancehouse.warehouse.indexing import SEARCHABLE, indexed_claims, stored_documents
from stancehouse.warehouse.pages import stored_versions
from stancehouse.warehouse.queue import OPEN_CLAIMS
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import commit_of

_SEARCHED_BEFORE = f"""
    SELECT claim_id, through, text FROM gatherings JOIN {OPEN_CLAIMS} USING (claim_id)
    WHERE as_of IS NULL AND coverage != 'none' AND through < ?
"""
_CANDIDATES = f"""
    SELECT claim_id, document_id, role, {", ".join(SCORES)}
    FROM candidates LEFT JOIN pairs USING (claim_id, document_id)
"""
_CLAIM_TEXTS = "SELECT claim_id, text AS claim FROM claims"
_DOCUMENT_TEXTS = "SELECT document_id, title, text AS document FROM documents"


class News(NamedTuple):
    """By claim id, the closeness of each new document that bears on it.

    `through` is the commit of the last new document.
    """

    through: str
    documents: dict[str, dict[str, float]]


def _arrivals(warehouse: Warehouse) -> dict[str, str]:
    """The commit of each document that has come since the last sweep."""
    swept = warehouse.query("SELECT coalesce(max(through), '') FROM archive_sweeps").item()
    sql = f"""
        SELECT document_id, {commit_of()} AS arrived FROM {warehouse.stored_rows("documents")}
        WHERE arrived > ? AND {SEARCHABLE}
    """
    return dict(warehouse.query(sql, [swept]).rows())


@stage("find claims for new documents")
def find_news(warehouse: Warehouse) -> News | None:
    """None if no document is new. A claim that was searched for after one came has had its look."""
    arrived = _arrivals(warehouse)
    if not arrived:
        return None
    news = News(max(arrived.values()), defaultdict(dict))
    claims = warehouse.query(_SEARCHED_BEFORE, [news.through])
    if claims.is_empty():
        return news
    known = indexed_claims(warehouse)
    rows = pl.DataFrame({"claim_id": known.ids}).with_row_index("row")
    claims = claims.join(rows, on="claim_id").sort("row")
    bearing = Bearing(claims["text"].to_list(), known.described, claims["row"].to_list())
    earliest = min(claims["through"])
    unseen = [document_id for document_id, commit in arrived.items() if commit > earliest]
    whole = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
    for documents in stored_documents(warehouse, unseen):
        for match in bearing.matches(documents.select(whole).to_series().to_list()):
            claim_id, through = claims["claim_id"][match.claim], claims["through"][match.claim]
            document_id = documents["document_id"][match.text]
            if arrived[document_id] > through:
                news.documents[claim_id][document_id] = match.closeness
    return news


def _results_closeness(
    warehouse: Warehouse, candidates: pl.DataFrame
) -> dict[str, dict[str, float]]:
    """By claim id, the closeness of each of its results.

    A run that was stopped may have left some unread. They are scored here, to keep their places.
    """
    results = candidates.filter(role="result").select("claim_id", "document_id", value=closeness())
    unread = results.filter(pl.col("value").is_null())
    if unread.height:
        claims = warehouse.query(_CLAIM_TEXTS, claim_id=set(unread["claim_id"]))
        documents = warehouse.query(_DOCUMENT_TEXTS, document_id=set(unread["document_id"]))
        pairs = unread.join(claims, on="claim_id").join(documents, on="document_id")
        scored = pairs.select("claim_id", "document_id", value=closeness_of(pairs))
        results = results.update(scored, on=["claim_id", "document_id"])
    by_claim = results.drop_nulls("value").rows_by_key("claim_id")
    return defaultdict(dict, {claim_id: dict(rows) for claim_id, rows in by_claim.items()})


@stage("admit new documents")
def admit_news(
    warehouse: Warehouse, news: Mapping[str, Mapping[str, float]]
) -> dict[str, pl.DataFrame]:
    """Rows for the claims that a new document is closer to than their weakest result is."""
    limit = warehouse.workspace.settings.search.results
    pairs = warehouse.query(_CANDIDATES, claim_id=list(news))
    had = set(pairs.select("claim_id", "document_id").rows())
    results = _results_closeness(warehouse, pairs)
    claims = stored_claims(warehouse, list(news))
    origins = stored_versions(warehouse, (url for claim in claims for url in claim.origins))
    candidates, gatherings = [], []
    for claim in claims:
        claim_id = claim.claim_id
        new = {one: value for one, value in news[claim_id].items() if (claim_id, one) not in had}
        # What a stopped sweep admitted counts as it did then, so a second go admits no more.
        held = [news[claim_id].get(one, value) for one, value in results[claim_id].items()]
        ranks = places_among(new, held, limit)
        if ranks and claim.last_search:
            candidates += candidate_rows(claim_id, ranks) + origin_rows(claim, origins, {})
            # Nothing in it is new but its place in the order, which makes the verdict stale.
            gatherings.append(gathering_row(claim, claim.last_search))
    rows = {"candidates": candidates, "gatherings": gatherings}
    return {name: TABLES[name].frame(some) for name, some in rows.items()}
