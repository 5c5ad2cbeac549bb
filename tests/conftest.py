"""One real Prefect server for the whole session, and a fresh workspace for each test."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import requests
import thrift
from hypothesis import settings
from loopback import Site
from playwright.sync_api import sync_playwright
from small_web import KEY, Web

from stancehouse.cli.main import main
from stancehouse.flows.runtime.server import free_port
from stancehouse.flows.runtime.telemetry import turn_telemetry_off
from stancehouse.search.asking import forget_replies
from stancehouse.state import State
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# Prefect reads its settings once, on import, so they are fixed before any test module loads.
HOME = tempfile.TemporaryDirectory(prefix="stancehouse-tests-", ignore_cleanup_errors=True)
PORT = free_port()
for name in list(os.environ):
    own = name.startswith("STANCEHOUSE_") and name != "STANCEHOUSE_TEST_DATA"
    if own or name.endswith("_API_KEY"):
        del os.environ[name]
turn_telemetry_off()
os.environ.update(
    PREFECT_HOME=f"{HOME.name}/prefect",
    PREFECT_API_URL=f"http://127.0.0.1:{PORT}/api",
    PREFECT_SERVER_UI_ENABLED="false",
    PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
    STANCEHOUSE_CACHE=f"{HOME.name}/cache",
)
thrift.trust_one_certificate(Path(HOME.name) / "trusted.pem")


def pytest_configure(config):
    # Otherwise xdist starts with the files that have the most tests, which are the quickest.
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(items):
    items[:] = thrift.longest_first(items, Path(__file__).parent)


@pytest.fixture(scope="session")
def prefect_api():
    url = os.environ["PREFECT_API_URL"]
    Path(os.environ["PREFECT_HOME"]).mkdir(exist_ok=True)
    command = [sys.executable, "-m", "stancehouse.flows.runtime.server_process", str(PORT)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=thrift.server_environment()
    ) as server:
        thrift.retry_at_once()
        for _ in range(600):
            try:
                requests.get(f"{url}/health", timeout=5)
                break
            except requests.ConnectionError:
                assert server.poll() is None
                time.sleep(0.25)
        yield url
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all(timeout=10)
        EventsWorker.drain_all(timeout=10)


@pytest.fixture
def warehouse(tmp_path):
    # A quote, a bracket and a space, which SQL and globs would each misread.
    return Warehouse(Workspace(tmp_path / "desk's [data]"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(warehouse, prefect_api, capsys, monkeypatch):
    """Runs a command in this process, so that the encoders load once."""

    def run(*arguments):
        words = ["stancehouse", "-w", warehouse.workspace.root, *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def add_documents(cli, tmp_path):
    def add(*documents):
        path = tmp_path / "documents.jsonl"
        rows = [dict(zip(("url", "text", "published"), d, strict=False)) for d in documents]
        path.write_text("\n".join(map(json.dumps, rows)))
        assert cli("archive", "add", path).code == 0

    return add


@pytest.fixture
def site():
    """Starts HTTP servers on loopback, each at an address of its own."""
    started = []

    def start():
        started.append(Site(f"127.0.0.{len(started) + 1}"))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def web(site, warehouse, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    return Web(site, warehouse)


@pytest.fixture
def short_grace(monkeypatch):
    """Merges don't wait for readers."""
    monkeypatch.setattr("stancehouse.warehouse.compaction.GRACE_SECONDS", 0)


@pytest.fixture
def user_environment():
    """A subprocess's environment as a user has it: with no Prefect server of their own."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}


@pytest.fixture
def public_data():
    if not (root := os.environ.get("STANCEHOUSE_TEST_DATA")):
        pytest.skip("STANCEHOUSE_TEST_DATA is not set")
    return Path(root)


@pytest.fixture
def schedule(warehouse, prefect_api):
    """Runs what the hourly schedule runs, and gives each claim's status or verdict by its text."""

    def run():
        from stancehouse.flows.checking import collect_and_check

        collect_and_check(str(warehouse.workspace.root))
        sql = "SELECT text, coalesce(verdict, status) FROM claim_statuses"
        return dict(warehouse.query(sql).rows())

    return run


@pytest.fixture
def later(monkeypatch, warehouse):
    """Sets the product's clock so many days ahead, by when the stored replies have expired."""

    def move(days):
        class Later(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + timedelta(days=days)

        monkeypatch.setattr("stancehouse.clock.datetime", Later)
        forget_replies(State(warehouse.workspace.state_file))

    return move


@pytest.fixture
def browser():
    """Headless Chromium."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield launched
        launched.close()
