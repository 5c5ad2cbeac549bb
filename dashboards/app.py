"""The dashboard's application."""

import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.routing import Route

from stancehouse.dashboards import (
    access,
    api,
    claim_pages,
    data_docs_pages,
    extract_pages,
    label_pages,
    overview_pages,
    publish_pages,
)
from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.api_access import refusal
from stancehouse.dashboards.desk import Desk
from stancehouse.dashboards.rendering import FOLDER, page
from stancehouse.dashboards.sessions import SESSION_SECONDS
from stancehouse.errors import InputError, StancehouseError
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.ids import content_id
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace

# `/claims/extract` comes before `/claims/{claim_id}`, which would take it.
_PAGES = (
    access,
    overview_pages,
    data_docs_pages,
    extract_pages,
    claim_pages,
    publish_pages,
    label_pages,
)
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_LARGEST_FORM_BYTES = 8 * 2**20
_TOO_LARGE = "The request is too large, or has no Content-Length. Send at most 8 MB."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self';"
    " frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host_name(header: str) -> str | None:
    try:
        return urlsplit(f"//{header}").hostname
    except ValueError:
        return None


def _session_key(workspace: Workspace) -> str:
    if not (path := workspace.root / "session.key").exists():
        write_atomically(path, secrets.token_hex(32).encode(), private=True)
    return path.read_text()


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if error.status_code < 400:
            return Response(status_code=error.status_code, headers=error.headers)
        status, message = error.status_code, error.detail
    elif isinstance(error, StancehouseError):
        status, message = 400 if isinstance(error, InputError) else 500, str(error)
    else:
        status, message = 400, "The form is incomplete."
    return page(request, "error.html", status, message=message)


def _turn_away(request: Request, status: int, message: str) -> Response:
    if request.scope["path"].startswith(f"{api.PREFIX}/"):
        return refusal(status, message)
    return PlainTextResponse(message, status)


def create_app(workspace: Workspace, host: str, workers: WorkerHost) -> FastAPI:
    settings, accounts = workspace.settings.dashboard, Accounts(workspace)
    sign_in = not all(map(_is_loopback, (host, *settings.allowed_hosts)))
    if sign_in and not accounts.people():
        raise InputError(
            "Beyond loopback people must sign in, and nobody can. Run `stancehouse users add NAME`."
        )
    app = FastAPI(openapi_url=None, dependencies=[Depends(access.own_forms_only)])
    app.state.desk = Desk(workspace, accounts, workers, sign_in)
    for module in _PAGES:
        app.include_router(module.router)
    # Unlike a mount, a route leaves the prefix on, so the OpenAPI description has whole paths.
    app.router.routes.append(Route(f"{api.PREFIX}/{{rest:path}}", api.create_api(app.state.desk)))
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    for kind in (HTTPException, StancehouseError, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(
        SessionMiddleware,
        secret_key=_session_key(workspace),
        # Cookies ignore ports, so each workspace on a machine needs a name of its own.
        session_cookie=f"stancehouse-{content_id(str(workspace.root))[:8]}",
        max_age=SESSION_SECONDS,
        https_only=settings.https,
    )
    hosts = {name.lower() for name in (*_LOOPBACK_NAMES, host, *settings.allowed_hosts)}

    @app.middleware("http")
    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if _host_name(request.headers.get("host", "")) not in hosts:
            return _turn_away(
                request, 400, "Unknown host. Add it to allowed_hosts under [dashboard]."
            )
        unbounded = "transfer-encoding" in request.headers
        if unbounded or int(request.headers.get("content-length", 0)) > _LARGEST_FORM_BYTES:
            return _turn_away(request, 413, _TOO_LARGE)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        # Otherwise Back would show a page to whoever comes after its reader has signed out.
        if not request.url.path.startswith("/static/"):
            response.headers["Cache-Control"] = "no-store"
        return response

    return app
