"""Prefect's server as a child process: on loopback, for this machine's pages only."""

import math
import os
import sys
import threading
import time
from http import HTTPStatus
from typing import Any

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stancehouse.flows.runtime.telemetry import turn_telemetry_off

_SHUTDOWN_SECONDS = 15
_QUICK_RETRY_SECONDS = 0.15
# A refusal this soon after another is no passing clash, and is left to the client's slow retries.
_REPEATED_WITHIN_SECONDS = 1


def own_pages_only(app: ASGIApp) -> ASGIApp:
    """The API has no sign-in and can start code, so no other site's page may reach it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            local = host.partition(":")[0] in ("127.0.0.1", "localhost")
            if not local or headers.get("origin", f"http://{host}") != f"http://{host}":
                return await PlainTextResponse("Forbidden", 403)(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


def with_quick_retries(app: ASGIApp) -> ASGIApp:
    """The server refuses a write that meets another, and its client would wait two seconds."""
    last_refusal = -math.inf

    async def advising(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_advice(message: Message) -> None:
            nonlocal last_refusal
            if message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE:
                if time.monotonic() - last_refusal > _REPEATED_WITHIN_SECONDS:
                    MutableHeaders(scope=message)["Retry-After"] = str(_QUICK_RETRY_SECONDS)
                last_refusal = time.monotonic()
            await send(message)

        await app(scope, receive, send_with_advice)

    return advising


def _stop_with_parent(server: Any) -> None:
    """Standard input closes when the parent ends, however it ends."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    server.should_exit = True
    time.sleep(_SHUTDOWN_SECONDS)
    os._exit(1)


def main(port: int) -> None:
    turn_telemetry_off()
    from prefect.server.api.server import create_app

    app = own_pages_only(with_quick_retries(create_app(final=True)))
    server = uvicorn.Server(
        uvicorn.Config(app, "127.0.0.1", port, log_level="warning", timeout_graceful_shutdown=2)
    )
    threading.Thread(target=_stop_with_parent, args=[server], daemon=True).start()
    server.run()
    # The database is closed by now, and tearing the interpreter down would take a second.
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
