"""An editor's ruling on a pair."""

from collections import defaultdict
from collections.abc import Collection
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response
from filelock import FileLock

from stancehouse.annotation.highlights import whole_sentences
from stancehouse.annotation.votes import Span
from stancehouse.dashboards.access import Editor, Text, go
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.pair_forms import Ticked, chosen_label, find_pair
from stancehouse.dashboards.rendering import page
from stancehouse.errors import InputError
from stancehouse.text.sentences import split_sentences
from stancehouse.warehouse import labelling
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.sharing import Shared
from stancehouse.warehouse.store import Warehouse

router = APIRouter(prefix="/claims/{claim_id}/documents/{document_id}")
Switch = Annotated[bool, Form()]
_NO_RULING = "none"
# The model that the claim was last read by comes first.
_MODEL_STANCE = """
    FROM stances WHERE document_id = ?
    ORDER BY model_version IN (SELECT model_version FROM readings) DESC, row_id DESC LIMIT 1
"""
_RULING = "FROM rulings WHERE stance IS NOT NULL"
_QUOTED = "SELECT rationale FROM evidence WHERE document_id = ?"


def _ruling(warehouse: Warehouse, pair: RowDict) -> RowDict | None:
    """The ruling that counts for a pair, which may have been made on another wording."""
    claim_id, document_id = pair["claim_id"], pair["document_id"]
    label = Shared(warehouse, [claim_id]).labels.get((claim_id, document_id))
    if label is None:
        return None
    rulings = warehouse.query(_RULING, claim_id=[label["claim_id"]], document_id=[document_id])
    return next(rulings.iter_rows(named=True), None)


def _version(ruling: RowDict | None) -> str:
    return str(ruling["row_id"]) if ruling else _NO_RULING


def _is_overtaken(label: RowDict, seen: str, ruling: RowDict | None) -> bool:
    """Whether the ruling changed after a page showed it, and to something other than `label`."""
    if seen in ("", _version(ruling)):
        return False
    if ruling is None:
        return label["stance"] is not None
    return any(ruling[name] != value for name, value in label.items())


def _ruling_turn(warehouse: Warehouse) -> FileLock:
    """Held from reading a ruling until the one that replaces it is stored."""
    return FileLock(warehouse.workspace.lock("rulings"))


def _about(warehouse: Warehouse, sql: str, pair: RowDict) -> RowDict | None:
    rows = warehouse.query(sql, [pair["document_id"]], claim_id=[pair["claim_id"]])
    return next(rows.iter_rows(named=True), None)


def _marked_by_all(markers: dict[Span, list[RowDict]], votes: list[RowDict]) -> Collection[Span]:
    """The sentences that every voter who marked any has marked."""
    marking = [vote for vote in votes if vote["rationale"]]
    return {span for span, voters in markers.items() if len(voters) == len(marking)}


def _pair_page(
    request: Request, warehouse: Warehouse, pair: RowDict, back: str, unsaved: RowDict | None = None
) -> Response:
    """`unsaved` is a ruling that a colleague's overtook. Its sentences stay ticked."""
    ruling, sentences = _ruling(warehouse, pair), split_sentences(pair["text"])
    votes = labelling.standing_votes(warehouse, pair_id=[pair["pair_id"]])
    markers = defaultdict(list)
    for vote in votes:
        for span in whole_sentences(labelling.spans_of(vote), sentences):
            markers[span].append(vote)
    if votes and not (unsaved or ruling):
        marked = _marked_by_all(markers, votes)
    else:
        shown = unsaved or ruling or _about(warehouse, _QUOTED, pair)
        marked = set(whole_sentences(labelling.spans_of(shown), sentences) if shown else ())
    return page(
        request,
        "pair.html",
        409 if unsaved else 200,
        pair=pair,
        sentences=sentences,
        marked=marked,
        markers=markers,
        model=_about(warehouse, _MODEL_STANCE, pair),
        ruling=ruling,
        seen=_version(ruling),
        overtaken=unsaved is not None,
        votes=votes,
        back=back,
    )


@router.get("")
def pair_page(
    request: Request, desk: CurrentDesk, _: Editor, claim_id: str, document_id: str, back: str = ""
) -> Response:
    warehouse = desk.warehouse
    return _pair_page(request, warehouse, find_pair(warehouse, claim_id, document_id), back)


@router.post("")
def rule(
    request: Request,
    desk: CurrentDesk,
    editor: Editor,
    claim_id: str,
    document_id: str,
    stance: Text = "",
    mark: Ticked = None,
    gold: Switch = False,
    seen: Text = "",
    back: Text = "",
) -> Response:
    """`seen` is the version of the ruling that the editor's page showed."""
    warehouse = desk.warehouse
    pair = find_pair(warehouse, claim_id, document_id)
    with _ruling_turn(warehouse):
        ruling = _ruling(warehouse, pair)
        if stance == "withdraw":
            label = labelling.label_row((ruling or pair)["claim_id"], document_id, None, ())
        else:
            label = chosen_label(pair, stance, mark)
        label |= {"gold": gold}
        if _is_overtaken(label, seen, ruling):
            return _pair_page(request, warehouse, pair, back, unsaved=label)
        changed = labelling.record(warehouse, rulings=[label | {"editor": editor}])
    desk.weigh(sorted({claim_id, *changed}))
    return go(back or f"/claims/{claim_id}")


@router.post("/gold")
def set_gold(
    desk: CurrentDesk, _: Editor, claim_id: str, document_id: str, gold: Switch, back: Text = ""
) -> Response:
    """Changes only whether the standing ruling is a gold pair."""
    warehouse = desk.warehouse
    pair = find_pair(warehouse, claim_id, document_id)
    with _ruling_turn(warehouse):
        if (ruling := _ruling(warehouse, pair)) is None:
            raise InputError("This pair has no ruling.")
        changed = labelling.record(warehouse, rulings=[ruling | {"gold": gold}])
    desk.weigh(changed)
    return go(f"/claims/{claim_id}/documents/{document_id}?{urlencode({'back': back})}")
