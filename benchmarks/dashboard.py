"""Times queries, pages and votes on 100,000 invented claims, 5,000 of which lead rated rumours."""

import re
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import requests
from busy_desk import ORIGIN, RATED_EVERY, claim_text, fill

from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.server import WARMING, running_dashboard
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.ids import content_id
from stancehouse.warehouse import compaction
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace


def timed(name: str, work: Callable[[int], object], repeats: int = 5) -> None:
    times = []
    for attempt in range(repeats):
        start = time.perf_counter()
        work(attempt)
        times.append(1_000 * (time.perf_counter() - start))
    print(f"{name}: median {statistics.median(times):.0f} ms, first {times[0]:.0f} ms", flush=True)


def time_queries(warehouse: Warehouse) -> None:
    page = (Path(__file__).parent.parent / "docs/queries.md").read_text()
    for number, sql in enumerate(re.findall(r"```sql\n(.*?)```", page, re.S), 1):
        timed(f"query {number}", lambda _, sql=sql: warehouse.connect(sql).sql(sql).pl(), 3)


def alone(number: int) -> str:
    return content_id(number * 777 * RATED_EVERY + 5)


def rated(number: int) -> str:
    return content_id(number * 777 * RATED_EVERY)


PAGES: dict[str, Callable[[int], str]] = {
    "list": lambda n: f"/claims?page={n + 1}",
    "search": lambda n: f"/claims?q=storm+week+{n}&verdict=refuted",
    "a claim": lambda n: f"/claims/{alone(n)}",
    "a rated rumour": lambda n: f"/claims/{rated(n)}",
    "its report": lambda n: f"/claims/{rated(n)}/report",
    "publishing it": lambda n: f"/claims/{rated(n)}/publish",
    "next pair": lambda _: "/annotate",
    "a ruling": lambda n: f"/claims/{content_id(n)}/documents/{content_id(n, 0)}",
    "overview": lambda _: "/",
    "adjudicate": lambda _: "/adjudicate",
    "models": lambda _: "/models",
    "API, a claim": lambda n: f"/api/claims/{rated(n)}",
    "API, changes": lambda _: "/api/claims",
}


def time_requests(session: requests.Session, site: str) -> None:
    def post(path: str, **fields: str) -> None:
        reply = session.post(site + path, fields | {"token": token}, allow_redirects=False)
        assert reply.status_code == 303

    def form_token() -> str:
        return re.findall(r'name="token" value="(.*?)"', session.get(f"{site}/sign-in").text)[0]

    def vote(number: int) -> None:
        ids = {"claim_id": content_id(number), "document_id": content_id(number, 1)}
        post("/annotate", stance="discuss", **ids)

    def rule(number: int) -> None:
        post(f"/claims/{content_id(number)}/documents/{content_id(number, 2)}", stance="unrelated")

    def remove_origin(number: int) -> None:
        post(f"/claims/{content_id(number)}/origin", url=ORIGIN, removed="true")

    def send(text: str) -> None:
        session.post(f"{site}/api/claims", json={"text": text}).raise_for_status()

    token = form_token()
    post("/sign-in", name="b")
    token = form_token()
    for name, path in PAGES.items():
        timed(name, lambda n, path=path: session.get(site + path(n)).raise_for_status())
    timed("vote", vote)
    timed("ruling", rule)
    timed("removing an origin", remove_origin)
    timed("rating", lambda n: post(f"/claims/{rated(n)}/rate", rating="true", note=str(n)))
    timed("API, a new claim", lambda n: send(f"Ferry {n} was sold at {time.time_ns()}"))
    timed("API, a rated rumour", lambda n: send(claim_text(n * RATED_EVERY).replace("the ", "")))
    timed("list, after those", lambda _: session.get(f"{site}/claims").raise_for_status())


def time_dashboard(warehouse: Warehouse) -> None:
    workers = WorkerHost(warehouse.workspace, keep=False)
    with (
        patch.object(Errands, "_run"),
        running_dashboard(warehouse.workspace, None, 0, workers) as address,
        requests.Session() as session,
    ):
        # Until the dashboard has warmed up, every page is slower.
        start = time.monotonic()
        for thread in threading.enumerate():
            if thread.name == WARMING:
                thread.join()
        print(f"warmed up in {time.monotonic() - start:.1f} s")
        time_requests(session, address.removesuffix("/claims"))


with tempfile.TemporaryDirectory() as scratch:
    # A folder that is named is filled once and kept.
    warehouse = Warehouse(Workspace(Path(sys.argv[1] if sys.argv[1:] else scratch)))
    if not compaction.data_commits(warehouse):
        fill(warehouse)
    time_queries(warehouse)
    time_dashboard(warehouse)
