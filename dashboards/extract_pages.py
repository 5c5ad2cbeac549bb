"""A pasted speech, article or link, with its checkable sentences for an editor to tick."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from stancehouse.claims.checkable import checkable_sentences
from stancehouse.dashboards.access import EDITORS_ONLY, Text
from stancehouse.dashboards.claim_pages import check_and_show, given_article, web_address
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page
from stancehouse.errors import InputError
from stancehouse.warehouse import editing

router = APIRouter(prefix="/claims/extract", dependencies=EDITORS_ONLY)
_MOST_TICKED = 200


@router.get("")
def form(request: Request) -> Response:
    return page(request, "extract.html", sentences=[], article=None)


@router.post("")
def find(request: Request, desk: CurrentDesk, url: Text = "", text: Text = "") -> Response:
    article = given_article(desk, url, text)
    sentences = checkable_sentences(article.text)
    return page(request, "extract.html", sentences=sentences, article=article)


@router.post("/take")
def take(
    desk: CurrentDesk,
    sentence: Annotated[list[str] | None, Form()] = None,
    origin: Text = "",
    day: Annotated[date | None, Form()] = None,
) -> Response:
    if not sentence:
        raise InputError("Tick some sentences first.")
    if len(sentence) > _MOST_TICKED:
        raise InputError(f"Tick at most {_MOST_TICKED} sentences at a time.")
    claim_ids = editing.submit_all(desk.warehouse, sentence, web_address(origin), day)
    return check_and_show(desk, claim_ids)
