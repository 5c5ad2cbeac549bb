"""Turns the rewordings, splits and merges of format 1 into ties.

Each was one commit. It set `merged_into` of the old claims to the first new one, and held a
sighting in the channel `editor` for every new one.
"""

from collections import defaultdict
from typing import NamedTuple

from stancehouse.claims.rumours import How, Rating, Rumours, Tie
from stancehouse.warehouse.rumours import own_ratings, read_rumours, store_edit
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.views import commit_of

# A later assignment repeats `merged_into`, so the edit is the last row that changed it.
_EDITS = f"""
    SELECT claim_id, merged_into, editor, {commit_of()} FROM (
        FROM triage_history
        QUALIFY merged_into IS DISTINCT FROM lag(merged_into) OVER (
            PARTITION BY claim_id ORDER BY row_id
        )
    )
    QUALIFY row_id = max(row_id) OVER (PARTITION BY claim_id) AND merged_into IS NOT NULL
    ORDER BY row_id
"""
# The view would hide a sighting that an edit stored a second time.
_TYPED = f"""
    SELECT {commit_of()} AS edit, claim_id, edit = {commit_of("any_value(first_row)")} AS made
    FROM (SELECT *, min(row_id) OVER (PARTITION BY claim_id) AS first_row FROM {{sightings}})
    WHERE channel = 'editor' GROUP BY 1, 2 ORDER BY min(row_id)
"""


class _Edit(NamedTuple):
    claim_id: str
    merged_into: str
    editor: str
    commit: str


def _ties(edit: _Edit, typed: dict[str, bool]) -> list[Tie]:
    """The ties that an edit made.

    `typed` has the edit's new wordings, and whether it made each. A purge may have taken one.
    """
    if edit.merged_into not in typed:
        return []
    how: How = "reworded" if typed[edit.merged_into] else "merged"
    if len(typed) > 1:
        how = "split"
    return [Tie(edit.claim_id, one, how, made, row_id=edit.commit) for one, made in typed.items()]


def _is_contested(edit: _Edit, old: Rating, new: Rating) -> bool:
    """Whether two ratings differ, and the new wording's was not given as the last word."""
    if old.rating is None or new.rating in (None, old.rating):
        return False
    return new.row_id < max(edit.commit, old.row_id)


def tie_earlier_edits(warehouse: Warehouse) -> None:
    """An edit that brought two ratings together is left for an editor, with both as they are."""
    edits = [_Edit(*row) for row in warehouse.query(_EDITS).rows()]
    if not edits:
        return
    typed: dict[str, dict[str, bool]] = defaultdict(dict)
    sql = _TYPED.format(sightings=warehouse.stored_rows("sightings"))
    for commit, claim_id, made in warehouse.query(sql).rows():
        typed[commit][claim_id] = made
    named = {claim_id for some in typed.values() for claim_id in some}
    ratings = own_ratings(warehouse, named.union(edit.claim_id for edit in edits))
    rumours = read_rumours(warehouse)
    by_editor: dict[str, list[Tie]] = defaultdict(list)
    for edit in edits:
        # An attempt that was killed may have stored these already.
        if rumours.ties_from(edit.claim_id):
            continue
        ties = _ties(edit, typed[edit.commit])
        old = rumours.rating(edit.claim_id, ratings)
        new = [rumours.rating(rumours.lead(tie.into), ratings) for tie in ties]
        if not any(_is_contested(edit, old, one) for one in new):
            by_editor[edit.editor] += ties
            rumours = Rumours([*rumours.ties, *ties])
    for editor, ties in by_editor.items():
        store_edit(warehouse, editor, ties)
