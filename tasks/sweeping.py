"""Brings newly archived documents to the claims that they bear on."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from stancehouse.checking.results import fused_hits
from stancehouse.claims.bearing import Bearing
from stancehouse.search.archive import Archive
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.gathering import candidate_rows, origin_rows
from stancehouse.tasks.searching import queries_for
from stancehouse.warehouse.case_rows import gathering_row
from stancehouse.warehouse.cases import stored_claims
from stancehouse.warehouse.indexing import indexed_claims, stored_documents
from stancehouse.warehouse.pages import stored_versions
from stancehouse.warehouse.queue import OPEN_CLAIMS
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import commit_of

_SEARCHED_BEFORE = f"""
    SELECT claim_id, through FROM gatherings SEMI JOIN {OPEN_CLAIMS} USING (claim_id)
    WHERE as_of IS NULL AND coverage != 'none' AND through < ?
"""


class News(NamedTuple):
    """By claim id, the new documents that may bear on it. `through` is the last one's commit."""

    through: str
    documents: dict[str, set[str]]


def _arrivals(warehouse: Warehouse) -> dict[str, str]:
    """The commit of each document that has come since the last sweep."""
    swept = warehouse.query("SELECT coalesce(max(through), '') FROM archive_sweeps").item()
    sql = f"""
        SELECT document_id, {commit_of()} AS arrived FROM {warehouse.stored_rows("documents")}
        WHERE arrived > ? AND acquired != 'attached' AND captured IS NULL
    """
    return dict(warehouse.query(sql, [swept]).rows())


@stage("find claims for new documents")
def find_news(warehouse: Warehouse) -> News | None:
    """None if no document is new. A claim that was searched for after one came has had its look."""
    arrived = _arrivals(warehouse)
    if not arrived:
        return None
    news = News(max(arrived.values()), defaultdict(set))
    searched = dict(warehouse.query(_SEARCHED_BEFORE, [news.through]).rows())
    if not searched:
        return news
    known = indexed_claims(warehouse)
    rows = [at for at, claim_id in enumerate(known.ids) if claim_id in searched]
    bearing, earliest = Bearing(known.described, rows), min(searched.values())
    unseen = [document_id for document_id, commit in arrived.items() if commit > earliest]
    for documents in stored_documents(warehouse, unseen):
        whole = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
        texts, ids = documents.select(whole).to_series().to_list(), documents["document_id"]
        for row, text in bearing.pairs(texts):
            claim_id = known.ids[rows[row]]
            if arrived[ids[text]] > searched[claim_id]:
                news.documents[claim_id].add(ids[text])
    return news


@stage("search the archive again")
def admit_news(
    warehouse: Warehouse, archive: Archive, news: Mapping[str, Collection[str]]
) -> dict[str, pl.DataFrame]:
    """Rows for the claims whose search of the archive now gives one of their new documents."""
    settings = warehouse.workspace.settings.search
    known = warehouse.query("SELECT claim_id, document_id FROM candidates", claim_id=list(news))
    had = set(known.rows())
    unseen = [one for one, ids in news.items() if any((one, new) not in had for new in ids)]
    claims = stored_claims(warehouse, unseen)
    origins = stored_versions(warehouse, (url for claim in claims for url in claim.origins))
    queries, candidates, gatherings = queries_for(claims, archive, settings), [], []
    for claim in claims:
        claim_id = claim.claim_id
        answers = [(query, archive.search(query, settings.results)) for query in queries[claim_id]]
        ranks = {
            str(hit.document_id): rank
            for rank, hit in enumerate(fused_hits({archive.name: answers}, settings.results), 1)
            if hit.document_id in news[claim_id] and (claim_id, hit.document_id) not in had
        }
        if ranks and claim.last_search:
            candidates += candidate_rows(claim_id, ranks) + origin_rows(claim, origins, {})
            # Nothing in it is new but its place in the order, which makes the verdict stale.
            gatherings.append(gathering_row(claim, claim.last_search))
    rows = {"candidates": candidates, "gatherings": gatherings}
    return {name: TABLES[name].frame(some) for name, some in rows.items()}
