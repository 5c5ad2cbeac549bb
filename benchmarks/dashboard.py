"""Times queries, pages and votes on 100,000 invented claims, written in 10,000 commits."""

import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import requests

from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.server import running_dashboard
from stancehouse.expectations.runner import warm_up
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.ids import content_id
from stancehouse.names import VERDICTS
from stancehouse.warehouse import compaction
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

CLAIMS, COMMITS, BATCH, DOCUMENTS_EACH = 100_000, 10_000, 1_000, 5
QUOTE = {"start": 0, "end": 21, "text": "The harbour reopened."}
TEXT = f"{QUOTE['text']} {'Boats came and went all day. ' * 60}"


def checked_claims(numbers: range) -> dict[str, list[dict]]:
    tables: dict[str, list[dict]] = {
        name: [] for name in ("sightings", "documents", "pairs", "stances", "verdicts", "checks")
    }
    for number in numbers:
        text = f"Harbour {number} reopened after the storm of week {number % 52}"
        claim = {"claim_id": content_id(number), "language": "en", "model_version": "m"}
        seen = {"text": text, "original": text, "flags": [], "channel": "feed", "wanted": True}
        tables["sightings"].append(claim | seen | {"sighting_id": claim["claim_id"]})
        evidence = []
        for rank in range(DOCUMENTS_EACH):
            source = f"site{(number + rank) % 500}.example"
            document = {"document_id": content_id(number, rank), "source": source}
            document |= {"url": f"https://{source}/{number}", "stance": "agree"}
            pair = (
                claim
                | document
                | {"pair_id": content_id(claim["claim_id"], document["document_id"])}
            )
            tables["documents"].append(document | {"text": TEXT})
            tables["pairs"].append(
                pair | {"filter_version": "f", "kept": True, "trigram_containment": 0.1}
            )
            tables["stances"].append(pair | {"p_agree": 0.5 + number % 50 / 100})
            evidence.append(
                document | {"probability": 0.9, "weight": 1.0, "share": 0.2, "rationale": [QUOTE]}
            )
        verdict = {
            "verdict": VERDICTS[number % 4],
            "confidence": 0.9,
            "partial": False,
            "reason": ".",
        }
        tables["verdicts"].append(claim | verdict | {"evidence": evidence})
        tables["checks"].append(claim | {"status": "checked", "retry": False})
    return tables


def fill(warehouse: Warehouse) -> None:
    for start in range(0, CLAIMS, BATCH):
        warehouse.append(**checked_claims(range(start, start + BATCH)))
    for number in range(COMMITS - CLAIMS // BATCH):
        ids = {"claim_id": content_id(number), "document_id": content_id(number, 0)}
        vote = {"pair_id": content_id(*ids.values()), "annotator": "a", "stance": "discuss"}
        warehouse.append(annotations=[ids | vote | {"rationale": []}])
    start = time.monotonic()
    print(
        f"compacted {compaction.compact(warehouse):,} commits in {time.monotonic() - start:.0f} s"
    )


def timed(name: str, work: Callable[[int], object], repeats: int = 5) -> None:
    times = []
    for attempt in range(repeats):
        start = time.perf_counter()
        work(attempt)
        times.append(1_000 * (time.perf_counter() - start))
    print(f"{name}: median {statistics.median(times):.0f} ms, first {times[0]:.0f} ms", flush=True)


def measure(warehouse: Warehouse) -> None:
    page = (Path(__file__).parent.parent / "docs/queries.md").read_text()
    for number, sql in enumerate(re.findall(r"```sql\n(.*?)```", page, re.S), 1):
        timed(f"query {number}", lambda _, sql=sql: warehouse.connect(sql).sql(sql).pl(), 3)
    workers = WorkerHost(warehouse.workspace, keep=False)
    with (
        patch.object(Errands, "check"),
        running_dashboard(warehouse.workspace, None, 0, workers) as address,
        requests.Session() as session,
    ):
        site = address.removesuffix("/claims")

        def token() -> str:
            return re.findall(r'name="token" value="(.*?)"', session.get(f"{site}/sign-in").text)[0]

        def vote(number: int) -> None:
            ids = {"claim_id": content_id(number), "document_id": content_id(number, 1)}
            reply = session.post(f"{site}/annotate", form | ids, allow_redirects=False)
            assert reply.status_code == 303

        def send(number: int) -> None:
            claim = {"text": f"Ferry {number} was sold at {time.time_ns()}"}
            session.post(f"{site}/api/claims", json=claim).raise_for_status()

        # The dashboard does this in its first seconds, during which every page is slower.
        warm_up()
        session.post(f"{site}/sign-in", {"token": token(), "name": "b"}, allow_redirects=False)
        form = {"token": token(), "stance": "discuss"}
        pages = {
            "list": lambda n: f"/claims?page={n + 1}",
            "search": lambda n: f"/claims?q=storm+week+{n}&verdict=refuted",
            "claim": lambda n: f"/claims/{content_id(n * 777)}",
            "next pair": lambda _: "/annotate",
            "overview": lambda _: "/",
            "adjudicate": lambda _: "/adjudicate",
            "API, a claim": lambda n: f"/api/claims/{content_id(n * 777)}",
            "API, changes": lambda _: "/api/claims",
        }
        for name, path in pages.items():
            timed(name, lambda n, path=path: session.get(site + path(n)).raise_for_status())
        timed("vote", vote)
        timed("API, sending", send)


with tempfile.TemporaryDirectory() as scratch:
    # A folder that is named is filled once and kept.
    warehouse = Warehouse(Workspace(Path(sys.argv[1] if sys.argv[1:] else scratch)))
    if not compaction.data_commits(warehouse):
        fill(warehouse)
    measure(warehouse)
