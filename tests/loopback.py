"""A real HTTP server on loopback, whose replies a test sets."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    json: dict | None
    at: float


def _in_full(reply):
    """A route's reply is a body, or a status and a body, or those and headers."""
    if not isinstance(reply, tuple):
        return 200, reply, {}
    if len(reply) == 2:
        return *reply, {}
    return reply


def article(text, published="2025-03-10", title="News"):
    date = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f"<html><head><title>{title}</title>{date}</head><body><nav>Home</nav>"
        f"<article><p>{text}</p></article></body></html>"
    )


def trickle(_):
    def drip():
        for _ in range(100):
            yield b" "
            time.sleep(0.1)

    return 200, drip()


class Site:
    """`routes` maps a path to a body, (status, body[, headers]), or a function of the request."""

    def __init__(self, address):
        self.routes, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    site._answer(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        try:
            self._server = ThreadingHTTPServer((address, 0), Handler)
        except OSError:
            pytest.skip(f"this system has no loopback address {address}")
        self.url = f"http://{address}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _answer(self, handler):
        parts = urlsplit(handler.path)
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        request = Request(
            parts.path,
            dict(parse_qsl(parts.query)),
            handler.headers,
            sent and json.loads(sent),
            time.time(),
        )
        self.requests.append(request)
        reply = self.routes.get(parts.path, (404, ""))
        reply = reply(request) if callable(reply) else reply
        status, body, headers = _in_full(reply)
        kind = "application/json" if isinstance(body, dict) else "text/html"
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        handler.send_response(status)
        for name, value in ({"Content-Type": kind} | headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            handler.wfile.write(chunk)

    def page(self, path, text, **details):
        self.routes[path] = article(text, **details)
        return self.url + path

    def paths(self):
        return [request.path for request in self.requests]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
