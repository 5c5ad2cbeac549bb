"""A workspace under `serve`, and the ways in that a desk has: command, API and dashboard."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
from commands import command_line
from playwright.sync_api import Page, sync_playwright

_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 900
_SETTINGS = """
model = "{model}"
schedules = {{ check = "", recheck = "", train = "", compact = "" }}
"""


def wait_until(is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting after {_PATIENCE_SECONDS} s.")
        time.sleep(_POLL_SECONDS)


class Terminal:
    """Runs commands on a new workspace, which uses this model and has no schedule."""

    def __init__(self, workspace: Path, model: str) -> None:
        self.workspace = workspace
        workspace.mkdir()
        (workspace / "stancehouse.toml").write_text(_SETTINGS.format(model=model))

    def __call__(self, *arguments: object) -> str:
        """What the command prints."""
        command = command_line(self.workspace, *arguments)
        done = subprocess.run(command, input="", capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"{arguments[0]} failed: {done.stderr}")
        return done.stdout


class Site:
    """The dashboard and the API over HTTP, for an editor who has given a name."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._session = requests.Session()
        self._session.trust_env = False
        self._token = self._form_token()
        self.post("/sign-in", name="editor")
        self._token = self._form_token()

    def _form_token(self) -> str:
        return re.findall(r'name="token" value="(.*?)"', self.get("/sign-in").text)[0]

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self._session.request(method, self.address + path, **options)
        reply.raise_for_status()
        return reply

    def get(self, path: str) -> requests.Response:
        return self._request("GET", path)

    def post(self, path: str, **fields: object) -> requests.Response:
        """Sends a form, and loads the page that it leads to."""
        return self._request("POST", path, data=fields | {"token": self._token})

    def send(self, claim: str, **fields: str) -> str:
        """Sends a claim to the API, and returns its id."""
        reply = self._request("POST", "/api/claims", json={"text": claim, **fields})
        return reply.json()["claim_id"]

    def wait_for_verdict(self, claim_id: str) -> None:
        """Asks the API until the claim is no longer pending."""
        wait_until(lambda: self.get(f"/api/claims/{claim_id}").json()["status"] != "pending")

    def wait_for_page(self, claim_id: str) -> None:
        """Waits until the claim's page no longer says that it is being checked."""
        wait_until(lambda: not self.get(f"/claims/{claim_id}/progress").json()["busy"])


@contextmanager
def serving(workspace: Path) -> Iterator[Site]:
    command = command_line(workspace, "serve", "--port", 0, "--prefect-port", 0)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = ""
            while "Serving" not in printed:
                printed += server.stdout.readline() or sys.exit("`serve` did not start.")
            yield Site(re.findall(r"Dashboard: (\S+)/claims", printed)[0])
        finally:
            server.terminate()


@contextmanager
def browser_page() -> Iterator[Page]:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        sys.exit("Install Chromium, in which the dashboard's checks are timed.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(1_000 * _PATIENCE_SECONDS)
        yield page
