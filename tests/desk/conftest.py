import re
import shutil
from contextlib import ExitStack, closing

import pytest
import requests
from playwright.sync_api import sync_playwright

from stancehouse.dashboards.server import running_dashboard
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.workspace import Workspace

ARABIC_CLAIM = "افتتحت شركة Nour Power محطة بقدرة ٤٠ ميغاواط"
ARABIC_QUOTE = "افتتحت شركة Nour Power محطة بقدرة ٤٠ ميغاواط يوم الأحد 🎉."
HOSTILE = "<img src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def checked(cli, add_documents):
    """One checked claim. Its document has emoji before the quote, and markup after it."""
    add_documents(
        ("javascript://one.example/%0Aalert(1)", f"صباح الخير 😀😀. {ARABIC_QUOTE} {HOSTILE}")
    )
    (report,) = cli("check", ARABIC_CLAIM, "--json").rows
    return report | {"quote": ARABIC_QUOTE, "document_id": report["evidence"][0]["document_id"]}


@pytest.fixture
def dashboard(warehouse):
    """Starts it once the test has written its settings, and gives its address."""
    running = ExitStack()

    def start():
        workspace = Workspace(warehouse.workspace.root)
        workers = running.enter_context(closing(WorkerHost(workspace, False, idle_seconds=600)))
        url = running.enter_context(running_dashboard(workspace, None, 0, workers))
        return url.removesuffix("/claims")

    with running:
        yield start


class Visitor:
    """Fills forms over HTTP, as a browser without JavaScript would."""

    def __init__(self, url):
        self.url, self.session = url, requests.Session()

    def get(self, path, **options):
        return self.session.get(self.url + path, **options)

    def post(self, path, headers=None, **fields):
        token = re.search(r'name="token" value="(.*?)"', self.get("/sign-in").text)[1]
        return self.session.post(self.url + path, {"token": token} | fields, headers=headers)


@pytest.fixture
def visitor():
    return Visitor


@pytest.fixture(scope="module")
def browser():
    """One Chromium for a module's tests, with its back-forward cache on, as people have it."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-quic"],
            ignore_default_args=["--disable-back-forward-cache"],
        )


@pytest.fixture
def new_page(browser):
    """Pages in the browser, each a different person's. None may reach past loopback."""
    asked, errors = [], []

    def open_page(**options):
        page = browser.new_context(**options).new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert asked
    assert [url for url in asked if not url.startswith(("http://127.0.0.1:", "file:"))] == []
    assert errors == []
