"""Which claims the commits that this process wrote are about. A commit never changes.

A query about one claim can then leave most small files unopened.
"""

from collections.abc import Collection, Iterable

import polars as pl

# Several times as many commits as lie between two compactions.
_MOST_COMMITS = 1_000
_MOST_CLAIMS = 500
_claims_of: dict[str, frozenset[str]] = {}


def note_commit(commit_id: str, tables: Iterable[pl.DataFrame]) -> None:
    """Remembers a commit's claims, if they are few."""
    columns = [rows["claim_id"].unique() for rows in tables if "claim_id" in rows.columns]
    if any(len(column) > _MOST_CLAIMS for column in columns):
        return
    if len(_claims_of) >= _MOST_COMMITS:
        _claims_of.clear()
    _claims_of[commit_id] = frozenset().union(*columns)


def is_beside(commit_id: str, claim_ids: Collection[str]) -> bool:
    """Whether the commit is known to have no row of these claims."""
    known = _claims_of.get(commit_id)
    return known is not None and known.isdisjoint(claim_ids)
