"""Templates, in English and Arabic."""

import secrets
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from stancehouse.addresses import is_web_address
from stancehouse.dashboards import translation
from stancehouse.reasons import Reason, clauses, from_rows, sentences

FOLDER = Path(__file__).parent
LANGUAGE_COOKIE = "stancehouse-language"


@cache
def templates(language: str) -> jinja2.Environment:
    translate = partial(translation.label, language=language)
    told = partial(translation.message, language=language)

    def in_words(join: Callable[..., str], codes: Sequence[Any] | None, stored: str) -> str:
        """Reasons in the page's language. A row of format 1 has only its English."""
        if not codes:
            return told(stored)
        reasons = [Reason(one.code, tuple(map(told, one.arguments))) for one in from_rows(codes)]
        return join(reasons, translate)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([FOLDER / "templates", FOLDER / "static"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        _=translate,
        told=told,
        why=partial(in_words, sentences),
        problems=partial(in_words, clauses),
        language=language,
    )
    environment.filters.update(
        percent=lambda share: "–" if share is None else f"{share:.0%}",
        number=lambda value, digits=0: "–" if value is None else f"{value:,.{digits}f}",
        minute=lambda moment: f"{moment:%Y-%m-%d %H:%M}" if moment else "",
    )
    environment.tests["web_address"] = lambda url: is_web_address(url or "")
    return environment


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    chosen = request.cookies.get(LANGUAGE_COOKIE) or request.headers.get("accept-language", "")
    common = {
        "request": request,
        "token": request.session.setdefault("token", secrets.token_urlsafe()),
        "person": request.session.get("name"),
        "role": getattr(request.state, "role", None),
        "sign_in": request.app.state.desk.sign_in,
    }
    environment = templates("ar" if chosen.startswith("ar") else "en")
    return HTMLResponse(environment.get_template(template).render(common | values), status)
