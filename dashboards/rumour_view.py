"""What a claim's page shows of its rumour."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from stancehouse.claims.rumours import Rumours
from stancehouse.claims.sameness import kinship
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.origins import origins_of
from stancehouse.warehouse.store import Warehouse

_SHOWN_WORDINGS = 50
_CLAIMS = "SELECT claim_id, text, rumour_id, dismissed FROM claim_states WHERE wanted"
_RATINGS = "SELECT rating, note, editor, recorded_at FROM rating_history ORDER BY row_id DESC"
_PICTURE = "SELECT arg_max_null(url, row_id) FROM pictures"
_IMAGE_SEARCHES = {
    "Google Lens": "https://lens.google.com/uploadbyurl?url=",
    "TinEye": "https://tineye.com/search?url=",
    "Yandex": "https://yandex.com/images/search?rpt=imageview&url=",
}


class RumourView(NamedTuple):
    """`successors` speak for this claim. It speaks for its `wordings`, and perhaps the `likely`.

    `origins` says of each address whether it is removed.
    """

    successors: list[RowDict]
    was_split: bool
    wordings: list[RowDict]
    wording_count: int
    likely: list[RowDict]
    ratings: list[RowDict]
    picture: str | None
    origins: dict[str, bool]

    @property
    def image_searches(self) -> dict[str, str]:
        """By name, the links that look the picture up."""
        encoded = quote(self.picture or "", safe="")
        return {name: start + encoded for name, start in _IMAGE_SEARCHES.items() if encoded}


def rumour_view(
    warehouse: Warehouse, claim: RowDict, rumours: Rumours, earlier: Sequence[RowDict]
) -> RumourView:
    """`earlier` are the claims like this one, with their `similarity` and `opposed`."""
    claim_id = claim["claim_id"]
    lead, family = rumours.lead(claim_id), rumours.family(claim_id)
    ahead = rumours.parts(claim_id) or [lead if lead != claim_id else claim["merged_into"]]
    behind = rumours.ties_behind(claim_id)
    similar = {one["claim_id"]: (one["similarity"], one["opposed"]) for one in earlier}
    ids = {*ahead, *similar, *(tie.claim_id for tie in behind[:_SHOWN_WORDINGS])} - {None}
    rows = warehouse.query(_CLAIMS, claim_id=ids).to_dicts() if ids else []
    known = {row["claim_id"]: row for row in rows}
    strangers = [known[one] for one in similar if one in known and one not in rumours.claim_ids]
    likely = {
        one["rumour_id"]: one
        for one in strangers
        if not (one["dismissed"] or claim["dismissed"] or one["claim_id"] == claim_id)
        and kinship(claim["text"], one["text"], *similar[one["claim_id"]]) != "different"
    }
    return RumourView(
        successors=[known[one] for one in ahead if one in known],
        was_split=bool(rumours.parts(lead)),
        wordings=[known[t.claim_id] | {"how": t.how} for t in behind if t.claim_id in known],
        wording_count=len(behind),
        likely=list(likely.values()),
        ratings=warehouse.query(_RATINGS, claim_id=family).to_dicts(),
        picture=warehouse.query(_PICTURE, claim_id=family).item(),
        origins=origins_of(warehouse, family),
    )
