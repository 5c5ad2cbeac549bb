import re
import shutil

import pytest
import requests
from playwright.sync_api import sync_playwright

from stancehouse.dashboards.server import running_dashboard
from stancehouse.workspace import Workspace

ARABIC_CLAIM = "افتتحت شركة Nour Power محطة بقدرة ٤٠ ميغاواط"
ARABIC_QUOTE = "افتتحت شركة Nour Power محطة بقدرة ٤٠ ميغاواط يوم الأحد 🎉."
HOSTILE = "<img src=x onerror=\"document.title='hacked'\">"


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
    running = []

    def start():
        running.append(running_dashboard(Workspace(warehouse.workspace.root), None, 0))
        return running[-1].__enter__().removesuffix("/claims")

    yield start
    for server in running:
        server.__exit__(None, None, None)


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


@pytest.fixture
def new_page():
    """Pages in headless Chromium, each a different person. None may reach past loopback."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    asked, errors = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])

        def open_page(**options):
            page = browser.new_context(**options).new_page()
            page.on("request", lambda request: asked.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            return page

        yield open_page
        browser.close()
    assert asked
    assert [url for url in asked if not url.startswith(("http://127.0.0.1:", "file:"))] == []
    assert errors == []
