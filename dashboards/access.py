"""Who is asking, and whether they may."""

import secrets
import threading
import time
from typing import Annotated
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from stancehouse.dashboards.accounts import checked_name
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import LANGUAGE_COOKIE, page
from stancehouse.errors import InputError

router = APIRouter()
Text = Annotated[str, Form()]
_GUESSING = threading.Lock()
# The addresses that people are given, from which an annotator goes on to their own page.
_FRONT_PAGES = ("/", "/claims")


def go(path: str) -> Response:
    """Only ever to one of our own pages."""
    own = (
        path.startswith("/")
        and not path.startswith("//")
        and "\\" not in path
        and path.isprintable()
    )
    return RedirectResponse(path if own else "/claims", 303)


async def own_forms_only(request: Request) -> None:
    if request.method in ("GET", "HEAD"):
        return
    origin, site = (
        request.headers.get("origin"),
        request.headers.get("sec-fetch-site", "same-origin"),
    )
    foreign = site != "same-origin" or (
        origin and urlsplit(origin).netloc != request.headers["host"]
    )
    token, expected = str((await request.form()).get("token")), request.session.get("token")
    if foreign or not expected or not secrets.compare_digest(token.encode(), expected.encode()):
        raise HTTPException(
            403, "This form has expired, or came from another site. Reload the page."
        )


def _ask_who(request: Request) -> HTTPException:
    back = request.url.path if request.method == "GET" else "/claims"
    return HTTPException(303, headers={"Location": f"/sign-in?{urlencode({'back': back})}"})


def _role(request: Request, desk: CurrentDesk) -> str:
    """On loopback, whoever is at the machine is an editor."""
    session, role = request.session, None
    if not desk.sign_in:
        role = "editor"
    elif desk.sessions.is_open(session.get("key")):
        role = desk.accounts.role(session.get("name"), session.get("stamp"))
    if role is None:
        raise _ask_who(request)
    request.state.role = role
    return role


def _editor(request: Request, role: Annotated[str, Depends(_role)]) -> str:
    if role == "editor":
        return str(request.session.get("name", "editor"))
    if request.method == "GET" and request.url.path in _FRONT_PAGES:
        raise HTTPException(303, headers={"Location": "/annotate"})
    raise HTTPException(403, "This page is for editors.")


def _annotator(request: Request, _: Annotated[str, Depends(_role)]) -> str:
    """A vote belongs to the session's person, never to a name in a form."""
    if "name" not in request.session:
        raise _ask_who(request)
    return str(request.session["name"])


EDITORS_ONLY = [Depends(_editor)]
Editor = Annotated[str, Depends(_editor)]
Annotator = Annotated[str, Depends(_annotator)]


@router.get("/sign-in")
def sign_in_form(request: Request, back: str = "/") -> Response:
    return page(request, "sign_in.html", back=back)


@router.post("/sign-in")
def sign_in(
    request: Request, desk: CurrentDesk, name: Text = "", password: Text = "", back: Text = "/"
) -> Response:
    name, stamp = desk.accounts.spelling(checked_name(name)), None
    if desk.sign_in:
        # Attempts take turns and a wrong one costs a second, which bounds the rate of guessing.
        with _GUESSING:
            if (stamp := desk.accounts.verify(name, password)) is None:
                time.sleep(1)
                raise InputError("That name and password don't match.")
    desk.sessions.close(request.session.get("key"))
    key = desk.sessions.open()
    request.session.update(name=name, stamp=stamp, key=key, token=secrets.token_urlsafe())
    return go("/annotate" if desk.accounts.role(name, stamp) == "annotator" else back)


@router.post("/sign-out")
def sign_out(request: Request, desk: CurrentDesk) -> Response:
    desk.sessions.close(request.session.get("key"))
    request.session.clear()
    return go("/sign-in")


@router.get("/language/{language}")
def choose_language(language: str, back: str = "/") -> Response:
    response = go(back)
    response.set_cookie(LANGUAGE_COOKIE, "ar" if language == "ar" else "en", 365 * 86_400)
    return response
