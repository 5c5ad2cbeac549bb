"""An editor's public summary, and the reader's page and the reply that are made from it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from stancehouse.claims.claim_review import claim_review, review_address
from stancehouse.dashboards.access import EDITORS_ONLY, Editor, Text, go
from stancehouse.dashboards.claim_pages import KnownClaim
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page, templates
from stancehouse.errors import InputError
from stancehouse.warehouse import publishing
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.publishing import Quote
from stancehouse.warehouse.store import Warehouse

router = APIRouter(prefix="/claims/{claim_id}/publish", dependencies=EDITORS_ONLY)


def _rendered(warehouse: Warehouse, rumour: RowDict, template: str) -> str:
    """In the claim's language, whatever the editor's."""
    desk = warehouse.workspace.settings.desk
    values = {
        "rumour": rumour,
        "desk": desk,
        "address": review_address(rumour["claim_id"], desk),
        "review": claim_review(rumour, desk),
    }
    language = "ar" if rumour["language"] == "ar" else "en"
    return templates(language).get_template(template).render(values)


def readers_page(warehouse: Warehouse, claim_id: str) -> str:
    """A self-contained page, with its ClaimReview."""
    rumour = publishing.rated_rumour(warehouse, claim_id)
    if not rumour["summary"]:
        raise InputError("Write a public summary for this rating first.")
    return _rendered(warehouse, rumour, "published.html")


def _form(
    request: Request, warehouse: Warehouse, claim_id: str, unsaved: RowDict | None = None
) -> Response:
    """`unsaved` is a summary that a colleague's change overtook. It stays in the form."""
    rumour = publishing.rated_rumour(warehouse, claim_id)
    lead = rumour["claim_id"]
    written = publishing.latest_publications(warehouse, [lead]).get(lead)
    chosen = publishing.quotes_of(written)
    offered = [*publishing.offered_quotes(warehouse, lead), *chosen]
    return page(
        request,
        "publish.html",
        409 if unsaved else 200,
        rumour=rumour,
        written=written,
        draft=unsaved or {"summary": written and written["summary"], "quotes": chosen},
        overtaken=unsaved is not None,
        quotes=publishing.with_texts(warehouse, offered),
        seen=publishing.version_of(rumour, written),
        reply=_rendered(warehouse, rumour, "reply.txt"),
        longest=publishing.LONGEST_SUMMARY,
    )


def _quote(mark: str) -> Quote:
    try:
        document_id, start, end = mark.split(":")
        return Quote(document_id, int(start), int(end))
    except ValueError:
        raise InputError("The form is incomplete.") from None


@router.get("")
def form(request: Request, desk: CurrentDesk, claim_id: KnownClaim) -> Response:
    return _form(request, desk.warehouse, claim_id)


@router.post("")
def save(
    request: Request,
    desk: CurrentDesk,
    editor: Editor,
    claim_id: KnownClaim,
    summary: Text = "",
    quote: Annotated[list[str] | None, Form()] = None,
    seen: Text = "",
) -> Response:
    summary = "\n".join(summary.strip().splitlines())
    quotes = list(map(_quote, dict.fromkeys(quote or ())))
    if not publishing.publish(desk.warehouse, claim_id, summary, quotes, editor, seen):
        return _form(request, desk.warehouse, claim_id, {"summary": summary, "quotes": quotes})
    return go(f"/claims/{claim_id}/publish")


@router.get("/page")
def download(desk: CurrentDesk, claim_id: KnownClaim) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="fact-check-{claim_id}.html"'}
    return Response(readers_page(desk.warehouse, claim_id), 200, headers, "text/html")
