"""The morning's claims, one claim, and what an editor does to them."""

import math
from dataclasses import asdict
from typing import Annotated
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response

from stancehouse.addresses import is_web_address
from stancehouse.claims.flags import FLAGS
from stancehouse.dashboards.access import EDITORS_ONLY, Editor, Text, go
from stancehouse.dashboards.accounts import checked_name
from stancehouse.dashboards.claim_list import PAGE_SIZE, SORTS, Filters
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.dossier import dossier, report_html
from stancehouse.dashboards.rendering import LANGUAGE_COOKIE, page
from stancehouse.dashboards.rumour_view import rumour_view
from stancehouse.errors import InputError
from stancehouse.names import LANGUAGES, STATUSES, VERDICTS
from stancehouse.state import State
from stancehouse.warehouse import editing, origins
from stancehouse.web.extraction import Article
from stancehouse.web.fetcher import Fetcher

router = APIRouter(prefix="/claims", dependencies=EDITORS_ONLY)
_LISTED_CHOICES = 100
_FILTERED = {"rating": "rating", "source": "channel", "owner": "owner"}
# The session's key for what the last action on the list did.
_DONE = "done"


def _known(claim_id: str, desk: CurrentDesk) -> str:
    if desk.warehouse.query("SELECT 1 FROM sightings LIMIT 1", claim_id=[claim_id]).is_empty():
        raise HTTPException(404, "There is no such claim.")
    return claim_id


KnownClaim = Annotated[str, Depends(_known)]


def web_address(url: str) -> str | None:
    if url.strip() and not is_web_address(url.strip()):
        raise InputError("An address must start with http:// or https://.")
    return url.strip() or None


def given_article(desk: CurrentDesk, url: str, text: str) -> Article:
    """The text that an editor pasted, or else the page at their link."""
    address, workspace = web_address(url), desk.warehouse.workspace
    if text.strip():
        return Article(text, url=address)
    if address is None:
        raise InputError("Give a link, a text, or both.")
    fetched = Fetcher(workspace.settings, State(workspace.state_file)).fetch(address)
    if fetched.article is None:
        raise InputError(f"The page could not be read: {fetched.reason}. Paste its text instead.")
    return fetched.article


def check_and_show(desk: CurrentDesk, claim_ids: list[str], fresh: bool = False) -> Response:
    desk.errands.check(claim_ids, fresh)
    return go(f"/claims/{claim_ids[0]}" if len(claim_ids) == 1 else "/claims")


@router.get("")
def claims(request: Request, desk: CurrentDesk, filters: Annotated[Filters, Depends()]) -> Response:
    rows = desk.claims.rows()
    try:
        found = filters.apply(rows)
    except ValueError:
        raise InputError("Write dates as 2024-12-31.") from None
    pages = max(1, math.ceil(found.height / PAGE_SIZE))
    number = min(max(filters.page, 1), pages)

    def link(**changes: object) -> str:
        given = asdict(filters) | {"page": ""} | changes
        return f"/claims?{urlencode({name: value for name, value in given.items() if value})}"

    def values(column: str) -> list[str]:
        return sorted(rows[column].drop_nulls().unique(maintain_order=True).head(_LISTED_CHOICES))

    choices = {"verdict": (*VERDICTS, *STATUSES[1:]), "flag": FLAGS, "language": LANGUAGES}
    return page(
        request,
        "claims.html",
        rows=found.slice((number - 1) * PAGE_SIZE, PAGE_SIZE).to_dicts(),
        total=found.height,
        any_claims=bool(rows.height),
        filters=filters,
        choices=choices | {name: values(column) for name, column in _FILTERED.items()},
        sorts=SORTS,
        done=request.session.pop(_DONE, None),
        number=number,
        pages=pages,
        link=link,
    )


@router.post("")
def submit(desk: CurrentDesk, text: Text = "", origin: Text = "") -> Response:
    return check_and_show(desk, [editing.submit(desk.warehouse, text, web_address(origin))])


@router.post("/bulk")
def bulk(
    request: Request,
    desk: CurrentDesk,
    editor: Editor,
    action: Text,
    selected: Annotated[list[str] | None, Form()] = None,
    owner: Text = "",
    back: Text = "/claims",
) -> Response:
    if not selected:
        raise InputError("Select some claims first.")
    warehouse = desk.warehouse
    match action:
        case "merge":
            return check_and_show(desk, [editing.merge(warehouse, selected, editor)])
        case "assign" if not owner.strip():
            raise InputError("Type the owner's name first.")
        case "assign":
            editing.assign(warehouse, selected, checked_name(owner), editor)
        case "unassign":
            editing.assign(warehouse, selected, None, editor)
        case "dismiss":
            editing.dismiss(warehouse, selected, editor)
        case "restore":
            desk.weigh(sorted(editing.restore(warehouse, selected, editor)))
        case "separate":
            desk.weigh(sorted(editing.separate(warehouse, selected, editor)), moves_records=True)
        case _:
            raise InputError("The form is incomplete.")
    if urlsplit(back).path == "/claims":
        request.session[_DONE] = {"action": action, "count": len(selected)}
    return go(back)


def _claim_page(
    request: Request, desk: CurrentDesk, claim_id: str, unsaved: dict[str, str] | None = None
) -> Response:
    """`unsaved` is a rating and note that a colleague's overtook. They stay in the form."""
    # Asked first, or a check that ends meanwhile would leave a stale page that never refreshes.
    busy = desk.errands.busy_with(claim_id)
    try:
        found = dossier(desk.warehouse, claim_id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None
    claim = found["claim"]
    return page(
        request,
        "claim.html",
        409 if unsaved else 200,
        **found,
        rumour=rumour_view(desk.warehouse, claim, found["ties"], found["earlier"]),
        live=True,
        busy=busy,
        failure=desk.errands.errors.get(claim_id),
        scale=desk.warehouse.workspace.settings.desk.scale,
        seen=editing.rating_version(claim["editor_rating"], claim["editor_note"]),
        unsaved=unsaved,
    )


@router.get("/{claim_id}")
def claim(request: Request, desk: CurrentDesk, claim_id: str) -> Response:
    return _claim_page(request, desk, claim_id)


@router.get("/{claim_id}/progress")
def progress(desk: CurrentDesk, claim_id: str) -> dict[str, bool]:
    return {"busy": desk.errands.busy_with(claim_id)}


@router.get("/{claim_id}/report")
def report(request: Request, desk: CurrentDesk, claim_id: KnownClaim) -> Response:
    language = "ar" if request.cookies.get(LANGUAGE_COOKIE) == "ar" else "en"
    headers = {"Content-Disposition": f'attachment; filename="claim-{claim_id}.html"'}
    return Response(report_html(desk.warehouse, claim_id, language), 200, headers, "text/html")


@router.post("/{claim_id}/check")
def check(desk: CurrentDesk, claim_id: KnownClaim) -> Response:
    return check_and_show(desk, [claim_id], fresh=True)


@router.post("/{claim_id}/reword")
def reword(desk: CurrentDesk, editor: Editor, claim_id: KnownClaim, text: Text = "") -> Response:
    return check_and_show(desk, editing.reword(desk.warehouse, claim_id, text.splitlines(), editor))


@router.post("/{claim_id}/rate")
def rate(
    request: Request,
    desk: CurrentDesk,
    editor: Editor,
    claim_id: KnownClaim,
    rating: Text = "",
    note: Text = "",
    seen: Text = "",
) -> Response:
    """`seen` is the version of the rating and note that the editor's page showed."""
    note = "\n".join(note.strip().splitlines())
    try:
        editing.rate(desk.warehouse, claim_id, rating or None, note, editor, seen)
    except editing.OvertakenError:
        return _claim_page(request, desk, claim_id, {"rating": rating, "note": note})
    # A rating moves the weights of the claim's sources, but only on other claims.
    desk.errands.weigh()
    return go(f"/claims/{claim_id}")


@router.post("/{claim_id}/attach")
def attach(
    desk: CurrentDesk,
    editor: Editor,
    claim_id: KnownClaim,
    url: Text = "",
    text: Text = "",
    source: Text = "",
) -> Response:
    article = given_article(desk, url, text)
    editing.attach(desk.warehouse, claim_id, article, editor, source.strip())
    return check_and_show(desk, [claim_id])


@router.post("/{claim_id}/picture")
def picture(desk: CurrentDesk, editor: Editor, claim_id: KnownClaim, url: Text = "") -> Response:
    row = {"claim_id": claim_id, "url": web_address(url), "editor": editor}
    desk.warehouse.append(pictures=[row])
    return go(f"/claims/{claim_id}")


@router.post("/{claim_id}/origin")
def origin(
    desk: CurrentDesk,
    editor: Editor,
    claim_id: KnownClaim,
    url: Text,
    removed: Annotated[bool, Form()],
) -> Response:
    """A removal searches again, since results from the origin's publisher were never fetched."""
    desk.weigh(sorted(origins.set_removed(desk.warehouse, claim_id, url, removed, editor)))
    if removed:
        return check_and_show(desk, [claim_id], fresh=True)
    return go(f"/claims/{claim_id}")


@router.post("/{claim_id}/detach")
def detach(desk: CurrentDesk, editor: Editor, claim_id: KnownClaim, document_id: Text) -> Response:
    editing.detach(desk.warehouse, claim_id, document_id, editor)
    desk.weigh([claim_id])
    return go(f"/claims/{claim_id}")
