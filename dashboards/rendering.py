"""Templates, in English and Arabic."""

import re
import secrets
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from stancehouse.sources import is_web_address

FOLDER = Path(__file__).parent
LANGUAGE_COOKIE = "stancehouse-language"
ARABIC: dict[str, str] = tomllib.loads((FOLDER / "arabic.toml").read_text(encoding="utf-8"))
_PHRASES = re.compile(
    "|".join(
        rf"(?<!\w){re.escape(key)}(?!\w)"
        for key in sorted(ARABIC, key=len, reverse=True)
        if " " in key
    )
)


@cache
def templates(language: str) -> jinja2.Environment:
    known = ARABIC if language == "ar" else {}

    def translate(text: object) -> str:
        text = "" if text is None else str(text)
        text = text.replace("_", " ") if re.fullmatch("[a-z_]+", text) else text
        return known.get(text, text)

    def translate_phrases(text: str | None) -> str:
        """For reasons, which the pipeline stores in English and builds from parts."""
        whole = known.get(text or "")
        return whole or _PHRASES.sub(lambda match: known.get(match[0], match[0]), text or "")

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([FOLDER / "templates", FOLDER / "static"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(_=translate, phrases=translate_phrases, language=language)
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
