"""An annotator's page: voting, skipping, undoing, and the choice of languages."""

from fastapi import APIRouter, Request, Response

from stancehouse.dashboards.access import Annotator, Text, go
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.pair_forms import Ticked, chosen_label, find_pair
from stancehouse.dashboards.rendering import page
from stancehouse.text.sentences import split_sentences
from stancehouse.warehouse import annotation_queue, labelling
from stancehouse.warehouse.declaration import RowDict

router = APIRouter(prefix="/annotate")


def _go_to(pair: RowDict) -> Response:
    """Each pair has an address of its own, so that Back returns to the same pair."""
    return go(f"/annotate/{pair['claim_id']}/{pair['document_id']}")


def _vote_on(pair: RowDict, votes: list[RowDict]) -> RowDict | None:
    return next((vote for vote in votes if vote["pair_id"] == pair["pair_id"]), None)


@router.get("")
def annotate(request: Request, desk: CurrentDesk, annotator: Annotator) -> Response:
    pair, progress = annotation_queue.next_pair(desk.warehouse, annotator)
    if pair:
        return _go_to(pair)
    return page(request, "annotate.html", pair=None, own=None, progress=progress)


@router.get("/{claim_id}/{document_id}")
def annotate_pair(
    request: Request, desk: CurrentDesk, annotator: Annotator, claim_id: str, document_id: str
) -> Response:
    pair = find_pair(desk.warehouse, claim_id, document_id)
    progress = annotation_queue.progress_of(desk.warehouse, annotator)
    own = _vote_on(pair, progress.votes)
    return page(
        request,
        "annotate.html",
        pair=pair,
        sentences=split_sentences(pair["text"]),
        marked=labelling.spans_of(own) if own else (),
        own=own,
        progress=progress,
    )


@router.post("")
def vote(
    desk: CurrentDesk,
    annotator: Annotator,
    claim_id: Text,
    document_id: Text,
    stance: Text = "",
    mark: Ticked = None,
) -> Response:
    label = chosen_label(find_pair(desk.warehouse, claim_id, document_id), stance, mark)
    desk.weigh(labelling.record(desk.warehouse, votes=[label | {"annotator": annotator}]))
    return go("/annotate")


@router.post("/undo")
def undo(desk: CurrentDesk, annotator: Annotator, claim_id: Text, document_id: Text) -> Response:
    """The form names the pair, so that sending it twice undoes only one vote."""
    pair = find_pair(desk.warehouse, claim_id, document_id)
    if own := _vote_on(pair, labelling.votes_by(desk.warehouse, annotator)):
        desk.weigh(labelling.record(desk.warehouse, votes=[own | {"withdrawn": True}]))
    return _go_to(pair)


@router.post("/skip")
def skip(desk: CurrentDesk, annotator: Annotator, claim_id: Text, document_id: Text) -> Response:
    pair = find_pair(desk.warehouse, claim_id, document_id)
    annotation_queue.skip(desk.warehouse, annotator, pair["claim_id"], pair["document_id"])
    return go("/annotate")


@router.post("/restore")
def restore_skipped(desk: CurrentDesk, annotator: Annotator) -> Response:
    annotation_queue.restore_skipped(desk.warehouse, annotator)
    return go("/annotate")


@router.post("/languages")
def choose_languages(desk: CurrentDesk, annotator: Annotator, language: Ticked = None) -> Response:
    annotation_queue.choose_languages(desk.warehouse, annotator, language or ())
    return go("/annotate")
