"""Annotating, adjudicating, and an editor's ruling on a pair."""

from collections import Counter
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Form, HTTPException, Request, Response

from stancehouse.annotation.votes import Score, agreement, checked_spans, counted
from stancehouse.dashboards.access import Annotator, Editor, Text, go
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.similarity.reading import MAX_SENTENCES, read
from stancehouse.text.sentences import Sentence, split_sentences
from stancehouse.warehouse import labelling
from stancehouse.warehouse.annotation_queue import next_pair, with_texts
from stancehouse.warehouse.store import Warehouse

router = APIRouter()
Row = dict[str, Any]
Marks = Annotated[list[str] | None, Form()]
_LISTED = 100


def _pair(warehouse: Warehouse, claim_id: str, document_id: str) -> Row:
    pairs = with_texts(
        warehouse, pl.DataFrame({"claim_id": [claim_id], "document_id": [document_id]})
    )
    if pairs.is_empty():
        raise HTTPException(404, "There is no such pair.")
    return pairs.row(0, named=True)


def _sentences(pair: Row) -> list[Sentence]:
    """In their order. Of a very long page, the hundred closest in wording to the claim."""
    if len(sentences := split_sentences(pair["text"])) <= MAX_SENTENCES:
        return sentences
    reading = read(pl.DataFrame({"claim": [pair["claim"]], "document": [pair["text"]]}))
    return [sentences[position] for position in sorted(reading.sentences["position"])]


def _label(pair: Row, stance: str, marks: list[str] | None) -> Row:
    try:
        spans = [(int(start), int(end)) for start, end in (mark.split(":") for mark in marks or ())]
    except ValueError:
        raise InputError("The rationale is outside the document.") from None
    checked = checked_spans(stance, spans, pair["text"])
    return labelling.label_row(pair["claim_id"], pair["document_id"], stance, checked)


@router.get("/annotate")
def annotate(request: Request, desk: CurrentDesk, annotator: Annotator) -> Response:
    ids, done = next_pair(desk.warehouse, annotator)
    pair = ids and _pair(desk.warehouse, ids["claim_id"], ids["document_id"])
    return page(request, "annotate.html", pair=pair, sentences=pair and _sentences(pair), done=done)


@router.post("/annotate")
def vote(
    desk: CurrentDesk,
    annotator: Annotator,
    claim_id: Text,
    document_id: Text,
    stance: Text = "",
    mark: Marks = None,
) -> Response:
    label = _label(_pair(desk.warehouse, claim_id, document_id), stance, mark)
    desk.weigh(labelling.record(desk.warehouse, votes=[label | {"annotator": annotator}]))
    return go("/annotate")


@router.get("/adjudicate")
def adjudicate(request: Request, desk: CurrentDesk, _: Editor) -> Response:
    warehouse = desk.warehouse
    scores, labels = labelling.annotator_scores(warehouse), warehouse.query("FROM desk_labels")
    votes = warehouse.query("FROM annotations").rows_by_key("pair_id", named=True)
    cast = {pair_id: list(map(labelling.as_vote, rows)) for pair_id, rows in votes.items()}
    raw, alpha = agreement([[v.stance for v in counted(own, scores)] for own in cast.values()])
    tallies = Counter(vote.annotator for own in cast.values() for vote in own)
    disputed = with_texts(warehouse, labels.filter(state="disputed").sort("row_id").head(_LISTED))
    return page(
        request,
        "adjudicate.html",
        disputed=[pair | {"votes": cast[pair["pair_id"]]} for pair in disputed.to_dicts()],
        states=Counter(labels["state"]),
        gold=len(warehouse.query("FROM rulings WHERE gold AND stance IS NOT NULL")),
        annotators=[
            (name, count, scores.get(name, Score())) for name, count in tallies.most_common()
        ],
        raw=raw,
        alpha=alpha,
    )


@router.get("/claims/{claim_id}/documents/{document_id}")
def pair_page(
    request: Request, desk: CurrentDesk, _: Editor, claim_id: str, document_id: str, back: str = ""
) -> Response:
    warehouse, only = desk.warehouse, [content_id(claim_id, document_id)]
    pair = _pair(warehouse, claim_id, document_id)
    rulings = warehouse.query("FROM rulings WHERE stance IS NOT NULL", pair_id=only).to_dicts()
    votes = warehouse.query("FROM annotations ORDER BY annotator", pair_id=only).to_dicts()
    quoted = warehouse.query(
        "SELECT rationale FROM evidence WHERE document_id = ?", [document_id], claim_id=[claim_id]
    )
    spans = [span for row in rulings or votes or quoted.to_dicts() for span in row["rationale"]]
    sentences = _sentences(pair)
    marked = [
        s.start for s in sentences if any(m["start"] < s.end and s.start < m["end"] for m in spans)
    ]
    ruling = rulings[0] if rulings else None
    return page(
        request,
        "pair.html",
        pair=pair,
        sentences=sentences,
        marked=marked,
        ruling=ruling,
        votes=votes,
        back=back,
    )


@router.post("/claims/{claim_id}/documents/{document_id}")
def rule(
    desk: CurrentDesk,
    editor: Editor,
    claim_id: str,
    document_id: str,
    stance: Text = "",
    mark: Marks = None,
    gold: Annotated[bool, Form()] = False,
    back: Text = "",
) -> Response:
    pair = _pair(desk.warehouse, claim_id, document_id)
    withdrawn = labelling.label_row(claim_id, document_id, None, ())
    label = withdrawn if stance == "withdraw" else _label(pair, stance, mark)
    desk.weigh(labelling.record(desk.warehouse, rulings=[label | {"gold": gold, "editor": editor}]))
    return go(back or f"/claims/{claim_id}")
