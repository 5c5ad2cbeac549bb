"""Joins a new claim to the rumour that it is surely a wording of."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl

from stancehouse.claims.rumours import Rumours, Tie
from stancehouse.claims.sameness import kinship, wording_key
from stancehouse.warehouse.rumours import editing_turn, read_rumours, store_edit
from stancehouse.warehouse.store import Warehouse

# A claim that an editor has touched, or of known truth, is left to editors. So is one about "today"
# or "this video", which may be another day or another video.
_CLAIMS = """
    SELECT claim_id, first_seen_at, dismissed,
           merged_into IS NULL AND rated_at IS NULL AND owner IS NULL AND NOT dismissed
           AND claim_id NOT IN (SELECT claim_id FROM truths) AS untouched
    FROM claim_states WHERE wanted AND NOT list_has_any(flags, ['recent', 'media'])
"""
_RATED = "SELECT claim_id FROM holdings WHERE rating IS NOT NULL"
_TEXTS = "SELECT claim_id, text FROM claims"


def _sure_ties(warehouse: Warehouse, pairs: list[tuple[str, str]]) -> list[Tie]:
    rumours = read_rumours(warehouse, {one for pair in pairs for one in pair})
    ids = {one for new, known in pairs for one in (new, known, rumours.lead(known))}
    rows = warehouse.query(_CLAIMS, claim_id=ids)
    claims = rows.rows_by_key("claim_id", named=True, unique=True)
    ties: list[Tie] = []
    for new, known in pairs:
        lead = rumours.lead(known)
        if new in rumours.claim_ids or not {new, known, lead} <= claims.keys():
            continue
        is_later = (claims[new]["first_seen_at"], new) > (claims[known]["first_seen_at"], known)
        gives_way = claims[new]["untouched"] and (is_later or not claims[known]["untouched"])
        if gives_way and not claims[lead]["dismissed"]:
            ties.append(Tie(new, lead, "matched"))
            rumours = Rumours([*rumours.ties, ties[-1]])
    return ties


def _join(warehouse: Warehouse, pairs: Iterable[tuple[str, str]], texts: dict[str, str]) -> None:
    """A claim that has ever had a tie stays as it is, so an editor's Separate is final."""
    same = [
        (new, known)
        for new, known in pairs
        if new != known and known in texts and kinship(texts[new], texts[known], 1) == "same"
    ]
    if same:
        with editing_turn(warehouse):
            store_edit(warehouse, None, _sure_ties(warehouse, same))


def join_matches(warehouse: Warehouse, matches: pl.DataFrame) -> None:
    """Joins what is sure among rows of `matches`."""
    pairs = matches.select("claim_id", "matched_claim_id").rows()
    if pairs:
        texts = warehouse.query(_TEXTS, claim_id={one for pair in pairs for one in pair})
        _join(warehouse, pairs, dict(texts.rows()))


def join_rated(warehouse: Warehouse, claim_ids: Sequence[str]) -> None:
    """Joins claims to rated rumours. It needs no index of claims, so a person can wait for it."""
    rated = set(warehouse.query(_RATED)["claim_id"])
    if not rated or rated.issuperset(claim_ids):
        return
    texts = dict(warehouse.query(_TEXTS, claim_id=[*claim_ids, *rated]).rows())
    alike = defaultdict(list)
    for known in sorted(rated & texts.keys()):
        alike[wording_key(texts[known])].append(known)
    new_ids = [one for one in claim_ids if one in texts]
    pairs = [(new, known) for new in new_ids for known in alike[wording_key(texts[new])]]
    _join(warehouse, pairs, texts)
