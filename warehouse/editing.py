"""What an editor does to claims."""

from collections.abc import Sequence
from typing import Any

from filelock import FileLock

from stancehouse.claims.intake import typed_claims
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.search.documents import make_document
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.extraction import Article

Row = dict[str, Any]
_PROVENANCE = ("claim_date", "claimant", "origin_url", "review_url")


def _sightings(texts: Sequence[str], channel: str) -> list[Row]:
    intake = typed_claims(texts, channel)
    if intake.rejections or not intake.sightings:
        reason = intake.rejections[0].reason if intake.rejections else "the claim is empty"
        raise InputError(f"{reason.capitalize()}.")
    return intake.sightings


def _identified(sighting: Row) -> Row:
    return sighting | {"sighting_id": content_id(sighting)}


def submit(warehouse: Warehouse, text: str, origin_url: str | None) -> str:
    (sighting,) = recognised(warehouse, _sightings([text], "dashboard"))
    warehouse.append(sightings=[_identified(sighting | {"origin_url": origin_url})])
    return str(sighting["claim_id"])


def _triage_rows(warehouse: Warehouse, ids: Sequence[str], editor: str, change: Row) -> list[Row]:
    current = warehouse.query(
        "SELECT claim_id, owner, coalesce(dismissed, false) AS dismissed, merged_into"
        " FROM claims LEFT JOIN triage USING (claim_id)",
        claim_id=ids,
    )
    return [row | change | {"editor": editor} for row in current.to_dicts() if row | change != row]


def triage(warehouse: Warehouse, claim_ids: Sequence[str], editor: str, **change: Any) -> None:
    """Changes the named columns of `triage`, and keeps the others."""
    with FileLock(warehouse.workspace.root / "triage.lock"):
        warehouse.append(triage=_triage_rows(warehouse, claim_ids, editor, change))


def _hand_over(warehouse: Warehouse, old: Sequence[str], new: list[Row], editor: str) -> None:
    """The `new` sightings' claims take the place of the old ones, and inherit their attachments
    and origins: a reworded claim's origin is still no evidence for it."""
    new_ids = list(dict.fromkeys(row["claim_id"] for row in new))
    seen = warehouse.query(f"SELECT DISTINCT {', '.join(_PROVENANCE)} FROM sightings", claim_id=old)
    attached = warehouse.query("FROM attachments WHERE attached", claim_id=old).to_dicts()
    replaced = [claim_id for claim_id in old if claim_id not in new_ids]
    with FileLock(warehouse.workspace.root / "triage.lock"):
        warehouse.append(
            sightings=[_identified(row | origin) for row in new for origin in seen.to_dicts()],
            attachments=[row | {"claim_id": one} for row in attached for one in new_ids],
            triage=_triage_rows(warehouse, replaced, editor, {"merged_into": new_ids[0]})
            + _triage_rows(warehouse, new_ids, editor, {"merged_into": None, "dismissed": False}),
        )


def reword(warehouse: Warehouse, claim_id: str, lines: Sequence[str], editor: str) -> list[str]:
    """Replaces a claim with one new wording, or splits it into several. Returns their ids."""
    new = _sightings([line for line in lines if line.strip()], "editor")
    _hand_over(warehouse, [claim_id], new, editor)
    return [row["claim_id"] for row in new]


def merge(warehouse: Warehouse, claim_ids: Sequence[str], editor: str) -> str:
    """Merges claims into the one seen first, and returns its id."""
    claims = warehouse.query(
        "SELECT claim_id, text, original, language, flags FROM claims ORDER BY first_seen_at, text",
        claim_id=claim_ids,
    ).to_dicts()
    if len(claims) < 2:
        raise InputError("Select two or more claims to merge.")
    kept = claims[0] | {"channel": "editor", "wanted": True}
    _hand_over(warehouse, [claim["claim_id"] for claim in claims[1:]], [kept], editor)
    return str(kept["claim_id"])


def rate(warehouse: Warehouse, claim_id: str, rating: str | None, note: str, editor: str) -> None:
    desk = warehouse.workspace.settings.desk
    if rating and rating not in desk.scale:
        raise InputError("That rating is not on the desk's scale.")
    truth = True if rating in desk.means_true else False if rating in desk.means_false else None
    row = {"claim_id": claim_id, "rating": rating, "truth": truth, "note": note or None}
    warehouse.append(ratings=[row | {"editor": editor}])


def attach(warehouse: Warehouse, claim_id: str, article: Article, editor: str) -> None:
    document = make_document(article, "attached", "attached by an editor")
    row = {"claim_id": claim_id, "document_id": document["document_id"], "editor": editor}
    warehouse.append(documents=[document], attachments=[row | {"attached": True}])


def detach(warehouse: Warehouse, claim_id: str, document_id: str, editor: str) -> None:
    row = {"claim_id": claim_id, "document_id": document_id, "editor": editor}
    warehouse.append(attachments=[row | {"attached": False}])
