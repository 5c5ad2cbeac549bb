"""A search engine and three publishers on loopback, with pages about the invented claims."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import invented

ON_THE_WEB = ("agree", "discuss")
_HOSTS = ("127.0.0.1", "127.0.0.2", "127.0.0.3")


@contextmanager
def invented_web(claims: int) -> Iterator[str]:
    """Yields the address of an engine that answers as SearXNG does."""
    numbers, sites = {invented.claim(number): number for number in range(claims)}, []

    def reply(path: str, query: str) -> str:
        if path == "/search":
            number = numbers[parse_qs(query)["q"][0]]
            urls = [f"{sites[(number + at) % 3]}/{number}/{s}" for at, s in enumerate(ON_THE_WEB)]
            return json.dumps({"results": [{"url": url} for url in urls]})
        if path == "/robots.txt":
            return ""
        _, number, stance = path.split("/")
        return f"<html><body><article><p>{invented.document(int(number), stance)}</p></article>"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Its client may have been killed.
            with suppress(ConnectionError):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply(*urlsplit(self.path)[2:4]).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ExitStack() as stack:
        for host in _HOSTS:
            server = stack.enter_context(ThreadingHTTPServer((host, 0), Handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            sites.append(f"http://{host}:{server.server_port}")
        yield sites[0]
