"""Which requests the API answers, and how it refuses the others."""

import asyncio
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from fastapi.security.utils import get_authorization_scheme_param

from stancehouse.files.rows import storable

_WRONG_TOKEN_SECONDS = 1


def refusal(status: int, message: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": storable(message)}, status, headers)


def _is_from_another_site(request: Request) -> bool:
    # "none" is an address that a person typed.
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers["host"]


def _is_json(request: Request) -> bool:
    kind = request.headers.get("content-type", "").partition(";")[0]
    return kind.strip().lower() == "application/json"


async def admit(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    """Sets `request.state.holder`, before any body is read. A cookie counts for nothing."""
    desk, holder = request.app.state.desk, None
    if "authorization" in request.headers:
        scheme, secret = get_authorization_scheme_param(request.headers["authorization"])
        if scheme.lower() == "bearer":
            holder = desk.tokens.holder(secret.strip())
        if holder is None:
            # This wait holds no thread and no lock, so other requests go on.
            await asyncio.sleep(_WRONG_TOKEN_SECONDS)
            return refusal(401, "That token is wrong, or was replaced or revoked.")
    elif desk.sign_in:
        return refusal(
            401, "Send `Authorization: Bearer TOKEN`. `stancehouse users token NAME` makes a token."
        )
    elif _is_from_another_site(request):
        return refusal(403, "This request came from another site's page, and has no token.")
    # Another site's form can send any body, but not under this type.
    if request.method == "POST" and not _is_json(request):
        return refusal(415, "Send JSON, with `Content-Type: application/json`.")
    request.state.holder = holder
    return await proceed(request)
