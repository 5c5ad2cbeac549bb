"""What an editor does to claims."""

from collections.abc import Collection, Sequence
from datetime import date

from stancehouse.claims.intake import typed_claims
from stancehouse.claims.rumours import How, Rumours, Tie
from stancehouse.errors import InputError
from stancehouse.ids import content_id, ordered_id
from stancehouse.search.documents import make_document
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.joining import join_rated
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.rumours import editing_turn, read_rumours, store_edit
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.extraction import Article

_TRIAGE = """
    SELECT claim_id, owner, coalesce(dismissed, false) AS dismissed, merged_into, unassigned
    FROM claims LEFT JOIN triage USING (claim_id)
"""
_STATES = """
    SELECT claim_id, text, claim_date, claimant, origin_url, wanted, dismissed, editor_rating
    FROM claim_states ORDER BY dismissed, editor_rating IS NULL, first_seen_at, text
"""
_WAS_SPLIT = "That claim has been split. Undo the split, or edit its parts."


class OvertakenError(InputError):
    """A colleague changed the rating or the note after the editor's page showed them."""


def _sightings(texts: Sequence[str], channel: str) -> list[RowDict]:
    intake = typed_claims(texts, channel)
    if intake.rejections or not intake.sightings:
        reason = intake.rejections[0].reason if intake.rejections else "the claim is empty"
        raise InputError(f"{reason.capitalize()}.")
    return intake.sightings


def submit_all(
    warehouse: Warehouse, texts: Sequence[str], origin_url: str | None, day: date | None = None
) -> list[str]:
    """Takes in claims that were made at one place, and returns their ids."""
    typed = recognised(warehouse, _sightings(texts, "dashboard"))
    seen = [
        row | {"origin_url": origin_url, "claim_date": day or row["claim_date"]} for row in typed
    ]
    warehouse.append(sightings=[row | {"sighting_id": content_id(row)} for row in seen])
    claim_ids = list(dict.fromkeys(row["claim_id"] for row in typed))
    join_rated(warehouse, claim_ids)
    return claim_ids


def submit(warehouse: Warehouse, text: str, origin_url: str | None) -> str:
    return submit_all(warehouse, [text], origin_url)[0]


def _triage_rows(warehouse: Warehouse, changes: dict[str, RowDict], editor: str) -> list[RowDict]:
    """Rows of `triage` with each claim's named columns changed, and the others kept."""
    current = warehouse.query(_TRIAGE, claim_id=changes).to_dicts()
    changed = [row | changes[row["claim_id"]] for row in current]
    return [
        row | {"editor": editor} for row, old in zip(changed, current, strict=True) if row != old
    ]


def _leads(rumours: Rumours, claim_ids: Collection[str]) -> list[str]:
    """The claims that take an edit of these wordings."""
    leads = list(dict.fromkeys(map(rumours.lead, claim_ids)))
    if any(map(rumours.parts, leads)):
        raise InputError(_WAS_SPLIT)
    return leads


def assign(warehouse: Warehouse, claim_ids: Sequence[str], owner: str | None, editor: str) -> None:
    with editing_turn(warehouse):
        leads = _leads(read_rumours(warehouse, claim_ids), claim_ids)
        change = {"owner": owner, "unassigned": owner is None}
        rows = _triage_rows(warehouse, dict.fromkeys(leads, change), editor)
        store_edit(warehouse, editor, triage=rows)


def dismiss(warehouse: Warehouse, claim_ids: Sequence[str], editor: str) -> None:
    """Puts away the claims' rumours, with the wordings that joined them by themselves."""
    with editing_turn(warehouse):
        rows = _dismissals(warehouse, read_rumours(warehouse, claim_ids), claim_ids, True, editor)
        store_edit(warehouse, editor, triage=rows)


def _dismissals(
    warehouse: Warehouse, rumours: Rumours, claim_ids: Sequence[str], dismissed: bool, editor: str
) -> list[RowDict]:
    wordings = {one for claim_id in claim_ids for one in rumours.family(claim_id, False)}
    changes = {one: {"dismissed": dismissed} for one in wordings if rumours.role(one) != "retired"}
    return _triage_rows(warehouse, changes, editor)


def separate(warehouse: Warehouse, claim_ids: Sequence[str], editor: str) -> set[str]:
    """Undoes the rewording, split, merge or match by which each claim gave way to another.

    Returns the claims that this bears on.
    """
    with editing_turn(warehouse):
        rumours = read_rumours(warehouse, claim_ids)
        ties = [tie._replace(active=False) for one in claim_ids for tie in rumours.ties_from(one)]
        rows = _triage_rows(warehouse, {one: {"merged_into": None} for one in claim_ids}, editor)
        return store_edit(warehouse, editor, ties, triage=rows)


def restore(warehouse: Warehouse, claim_ids: Sequence[str], editor: str) -> set[str]:
    """Brings back claims that were dismissed, or that another claim took the place of."""
    sql = "SELECT claim_id FROM triage WHERE merged_into IS NOT NULL"
    replaced = warehouse.query(sql, claim_id=claim_ids)["claim_id"].to_list()
    touched = separate(warehouse, replaced, editor)
    with editing_turn(warehouse):
        rows = _dismissals(warehouse, read_rumours(warehouse, claim_ids), claim_ids, False, editor)
        return touched | store_edit(warehouse, editor, triage=rows)


def _require_one_rating(states: Sequence[RowDict]) -> None:
    if len({state["editor_rating"] for state in states} - {None}) > 1:
        raise InputError("These claims are rated differently. Give them one rating first.")


def _retire(
    warehouse: Warehouse, ties: Sequence[Tie], editor: str, sightings: Sequence[RowDict] = ()
) -> None:
    """Stores an editor's ties. A claim that gives way to another is no longer checked."""
    changes: dict[str, RowDict] = {tie.claim_id: {"merged_into": None} for tie in ties}
    changes |= {tie.claim_id: {"merged_into": tie.into} for tie in reversed(ties) if tie.active}
    rows = _triage_rows(warehouse, changes, editor)
    store_edit(warehouse, editor, ties, triage=rows, sightings=sightings)


def _successors(rumours: Rumours, old: str, new_ids: Sequence[str]) -> tuple[list[str], list[Tie]]:
    """The claims that take the place of `old`, and the ties that must be undone first.

    One of the rumour's own wordings comes to the front. Another rumour's stands for that rumour.
    """
    own = rumours.family(old, past_splits=False)
    if rumours.family(old).difference(own).intersection(new_ids):
        raise InputError(_WAS_SPLIT)
    fronted = [one for one in new_ids if one in own]
    undone = [tie._replace(active=False) for one in fronted for tie in rumours.ties_from(one)]
    leads = [one if one in own else _leads(rumours, [one])[0] for one in new_ids]
    return list(dict.fromkeys(leads)), undone


def reword(warehouse: Warehouse, claim_id: str, lines: Sequence[str], editor: str) -> list[str]:
    """Gives a claim's rumour a new wording, or splits it into several. Returns their ids."""
    typed = _sightings([line for line in lines if line.strip()], "editor")
    new = {row["claim_id"]: row for row in typed}
    with editing_turn(warehouse):
        rumours = read_rumours(warehouse, [claim_id, *new])
        (old,) = _leads(rumours, [claim_id])
        if old in new and len(new) > 1:
            raise InputError("A part must differ from the claim that is split.")
        successors, ties = _successors(rumours, old, list(new))
        rows = warehouse.query(_STATES, claim_id=[old, *new, *successors]).to_dicts()
        states = {row["claim_id"]: row for row in rows if row["wanted"] or row["claim_id"] == old}
        how: How = "split" if len(successors) > 1 else "reworded"
        if how == "reworded":
            _require_one_rating(list(states.values()))
        ties += [Tie(old, one, how, made=one not in states) for one in successors if one != old]
        sightings = [
            _edited(row, None if one in states else states[old])
            for one, row in new.items()
            if one not in states or states[one]["text"] != row["text"]
        ]
        _retire(warehouse, ties, editor, sightings)
    return successors


def _edited(sighting: RowDict, replaced: RowDict | None) -> RowDict:
    """An editor's wording, with the origin of the claim that it replaces, if it is a new claim.

    Its id is unique, since the same spelling may be typed again to undo another.
    """
    origin = {
        name: replaced and replaced[name] for name in ("claim_date", "claimant", "origin_url")
    }
    return sighting | origin | {"sighting_id": content_id(sighting, ordered_id())}


def merge(warehouse: Warehouse, claim_ids: Sequence[str], editor: str) -> str:
    """Gathers claims into one rumour, under a rated one or else the oldest. Returns its id."""
    with editing_turn(warehouse):
        leads = _leads(read_rumours(warehouse, claim_ids), claim_ids)
        states = warehouse.query(_STATES, claim_id=leads).to_dicts()
        if len(states) < 2:
            raise InputError("Select two or more claims to merge.")
        _require_one_rating(states)
        kept, *others = (str(state["claim_id"]) for state in states)
        _retire(warehouse, [Tie(one, kept, "merged") for one in others], editor)
    return kept


def rating_version(rating: str | None, note: str | None) -> str:
    """What a page sends back, to show which rating and note its editor saw."""
    return content_id(rating, note)


def rate(
    warehouse: Warehouse, claim_id: str, rating: str | None, note: str, editor: str, seen: str = ""
) -> set[str]:
    """Rates a claim's rumour, unless it has changed since the version `seen`.

    Returns the claims that this bears on.
    """
    desk = warehouse.workspace.settings.desk
    if rating and rating not in desk.scale:
        raise InputError("That rating is not on the desk's scale.")
    truth = None
    if rating in desk.means_true:
        truth = True
    elif rating in desk.means_false:
        truth = False
    with editing_turn(warehouse):
        (lead,) = _leads(read_rumours(warehouse, [claim_id]), [claim_id])
        held = warehouse.query("SELECT rating, note FROM holdings", claim_id=[lead]).rows()
        standing = rating_version(*(held[0] if held else (None, None)))
        if seen and standing not in (seen, rating_version(rating, note or None)):
            raise OvertakenError("A colleague changed this rating or note while you were editing.")
        row = {"claim_id": lead, "rating": rating, "truth": truth, "note": note or None}
        return store_edit(warehouse, editor, ratings=[row | {"editor": editor}])


def attach(
    warehouse: Warehouse, claim_id: str, article: Article, editor: str, source: str = ""
) -> None:
    """Gives a claim a document by hand.

    `source` names who published a text with no link. Without it, the text is its own source.
    """
    unnamed = f"pasted text {content_id(article.text.strip())[:6]}"
    document = make_document(article, "attached", source or unnamed)
    row = {"claim_id": claim_id, "document_id": document["document_id"], "editor": editor}
    warehouse.append(documents=[document], attachments=[row | {"attached": True}])


def detach(warehouse: Warehouse, claim_id: str, document_id: str, editor: str) -> None:
    row = {"claim_id": claim_id, "document_id": document_id, "editor": editor}
    warehouse.append(attachments=[row | {"attached": False}])
