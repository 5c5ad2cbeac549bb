"""Reads the ties between wordings, and stores edits together with what follows from them."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict

from stancehouse.claims.rumours import Rating, Rumours, Tie
from stancehouse.clock import now
from stancehouse.locks import turn
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.rumours import WORDINGS

# `Rumours` keeps the last tie between two claims, so the view need not sort them all for that.
_TIES = "SELECT claim_id, joined_claim_id, how, made, active, row_id FROM {rows} ORDER BY row_id"
_OF_CLAIMS = """
    (FROM {rows} WHERE claim_id IN (SELECT unnest($ids::VARCHAR[]))
     OR joined_claim_id IN (SELECT unnest($ids::VARCHAR[])))
"""
_RATINGS = "SELECT claim_id, rating, truth, note, editor, recorded_at, row_id FROM ratings"
_OWNERS = "SELECT claim_id, owner, unassigned FROM triage"
_SEEN = "SELECT DISTINCT claim_id FROM sightings WHERE channel != 'editor'"
# Sorts after the id of any stored row.
_UNCOMMITTED = "~"


def editing_turn(warehouse: Warehouse) -> AbstractContextManager[None]:
    """Held from reading a rumour until its edit is stored."""
    return turn(warehouse.workspace.lock("edit"))


def read_rumours(warehouse: Warehouse, claim_ids: Collection[str] | None = None) -> Rumours:
    """The ties of these claims and of all that they reach, or every tie."""
    stored = warehouse.stored_rows("memberships")
    if claim_ids is None:
        return Rumours(Tie(*row) for row in warehouse.query(_TIES.format(rows=stored)).rows())
    reached, sql = set(claim_ids), _TIES.format(rows=_OF_CLAIMS.format(rows=stored))
    while True:
        rows = warehouse.query(sql, {"ids": sorted(reached)}).rows()
        rumours = Rumours(Tie(*row) for row in rows)
        if rumours.claim_ids <= reached:
            return rumours
        reached |= rumours.claim_ids


def own_ratings(warehouse: Warehouse, claim_ids: Collection[str]) -> dict[str, Rating]:
    """The rating that was saved on each claim itself, whatever its rumour holds."""
    rows = warehouse.query(_RATINGS, claim_id=claim_ids).rows()
    return {claim_id: Rating(*rest) for claim_id, *rest in rows}


def _wordings(
    warehouse: Warehouse,
    rumours: Rumours,
    claim_ids: set[str],
    new_ratings: Sequence[RowDict] = (),
    new_triage: Sequence[RowDict] = (),
) -> list[RowDict]:
    """The rows of `wordings` that change once the new ratings and triage are stored."""
    ratings = own_ratings(warehouse, claim_ids)
    for new in new_ratings:
        given = {name: new[name] for name in ("rating", "truth", "note", "editor")}
        ratings[new["claim_id"]] = Rating(**given, rated_at=now(), row_id=_UNCOMMITTED)
    triaged = [*warehouse.query(_OWNERS, claim_id=claim_ids).to_dicts(), *new_triage]
    latest = {row["claim_id"]: row for row in triaged}
    owners = {one: row["owner"] for one, row in latest.items() if row["owner"] or row["unassigned"]}
    seen = set(warehouse.query(_SEEN, claim_id=claim_ids)["claim_id"])
    stored = WORDINGS.frame(warehouse.query("FROM wordings", claim_id=claim_ids))
    standing = {row["claim_id"]: row for row in stored.iter_rows(named=True)}
    leads = {rumours.lead(claim_id) for claim_id in claim_ids}
    held = {
        lead: asdict(rumours.rating(lead, ratings)) | {"owner": rumours.owner(lead, owners)}
        for lead in leads
    }
    changed = []
    for claim_id in sorted(claim_ids):
        role, lead = rumours.role(claim_id), rumours.lead(claim_id)
        row: RowDict = dict.fromkeys(WORDINGS.schema) | {"claim_id": claim_id, "role": role}
        if role == "undone" and claim_id in seen:
            row["role"] = None
        elif role not in (None, "undone"):
            row |= {name: value for name, value in held[lead].items() if name in row}
            row |= {"rumour_id": lead, "truth": row["truth"] if role == "lead" else None}
        if row != standing.get(claim_id):
            changed.append(row)
    return changed


def _membership(tie: Tie, editor: str | None) -> RowDict:
    return tie._asdict() | {"joined_claim_id": tie.into, "editor": editor}


def store_edit(
    warehouse: Warehouse,
    editor: str | None,
    ties: Sequence[Tie] = (),
    ratings: Sequence[RowDict] = (),
    triage: Sequence[RowDict] = (),
    sightings: Sequence[RowDict] = (),
) -> set[str]:
    """Stores an edit as one commit, and returns the claims that it may bear on.

    The caller holds the `editing_turn`.
    """
    touched = {row["claim_id"] for row in (*ratings, *triage)}
    touched.update(one for tie in ties for one in (tie.claim_id, tie.into))
    new = [tie._replace(row_id=f"{_UNCOMMITTED}{at:08}") for at, tie in enumerate(ties)]
    rumours = Rumours([*read_rumours(warehouse, touched).ties, *new])
    tied = rumours.claim_ids
    warehouse.append(
        sightings=list(sightings),
        ratings=list(ratings),
        triage=list(triage),
        memberships=[_membership(tie, editor) for tie in ties],
        wordings=_wordings(warehouse, rumours, tied, ratings, triage) if tied else [],
    )
    return touched | tied


def settle_wordings(warehouse: Warehouse) -> None:
    """Brings every row of `wordings` in line, after a purge or a loss has taken rows away."""
    rumours = read_rumours(warehouse)
    claim_ids = {*warehouse.query("SELECT claim_id FROM wordings")["claim_id"], *rumours.claim_ids}
    warehouse.append(wordings=_wordings(warehouse, rumours, claim_ids))
