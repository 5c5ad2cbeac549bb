"""Fetches 100 pages from 20 loopback hosts that take 200 ms each, at once and one at a time."""

import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from stancehouse.settings import FetchSettings, Settings
from stancehouse.state import State
from stancehouse.web.fetcher import Fetcher

HOSTS, PAGES_EACH = 20, 5
PAGE = (
    f"<html><body><article><p>{'The harbour reopened on Monday. ' * 30}</p></article></body></html>"
)


class Slow(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(0.2)
        self.send_response(404 if self.path == "/robots.txt" else 200)
        self.end_headers()
        self.wfile.write(PAGE.encode())

    def log_message(self, *_: object) -> None:
        pass


def seconds(urls: list[str], workers: int, delay: float) -> float:
    limits = FetchSettings(
        workers=workers, host_delay_seconds=delay, allowed_networks=["127.0.0.0/8"]
    )
    with tempfile.TemporaryDirectory() as folder:
        fetcher = Fetcher(Settings(fetch=limits), State(Path(folder, "state.sqlite")))
        start = time.monotonic()
        assert all(page.article for page in fetcher.fetch_all(urls))
        return time.monotonic() - start


servers = [ThreadingHTTPServer((f"127.0.0.{n}", 0), Slow) for n in range(2, 2 + HOSTS)]
for server in servers:
    threading.Thread(target=server.serve_forever, daemon=True).start()
sites = [f"http://{server.server_address[0]}:{server.server_port}" for server in servers]
urls = [f"{site}/{page}" for site in sites for page in range(PAGES_EACH)]
seconds(urls[:1], 1, 0)
plain = seconds(urls, 1, 0)
together = seconds(urls, FetchSettings().workers, FetchSettings().host_delay_seconds)
print(
    f"{together:.1f} s with the defaults, not {plain:.1f} s: {plain / together:.1f} times as fast"
)
