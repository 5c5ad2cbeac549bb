"""What it costs to keep verdicts current beside 100,000 checked claims.

    python benchmarks/currency.py [FOLDER]

The invented workspace takes minutes to make, so it is kept in FOLDER if one is given. Runs are
those of the hourly schedule, in a process that is warm, as `serve`'s worker is.
"""

import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import invented
import requests
from commands import fresh_cache, run, standing_server

from stancehouse.dashboards.server import running_dashboard
from stancehouse.flows.runtime.commands import run_flow
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.ids import content_id
from stancehouse.search.documents import make_document
from stancehouse.warehouse.indexing import indexed_archive, indexed_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.extraction import Article
from stancehouse.workspace import Workspace

CLAIMS, PAIRS_EACH, DOCUMENTS_EACH, BATCH = 100_000, 20, 2, 1_000
TRIALS = 5


def fill(root: Path) -> None:
    warehouse = Warehouse(Workspace(root))
    for start in range(0, CLAIMS, BATCH):
        invented.add_history(warehouse, range(start, start + BATCH), PAIRS_EACH, DOCUMENTS_EACH)
    run(root, "compact")
    indexed_archive(warehouse)
    indexed_claims(warehouse)


def scheduled_run(warehouse: Warehouse) -> tuple[float, set[str]]:
    """Its seconds, and the claims that it wrote any row about."""
    before, start = warehouse.ledger.latest(), time.perf_counter()
    run_flow("checking:collect_and_check", warehouse.workspace)
    seconds = time.perf_counter() - start
    rows = (warehouse.stored_rows(name) for name in ("gatherings", "readings", "weighings"))
    sql = " UNION ".join(f"SELECT claim_id FROM {some} WHERE row_id > '{before}~'" for some in rows)
    return seconds, set(warehouse.query(sql)["claim_id"])


def report(name: str, seconds: list[float], remark: str = "") -> None:
    print(f"{name}: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f}. {remark}")


def new_documents(warehouse: Warehouse) -> None:
    seconds, others = [], 0
    for number in range(1_234, CLAIMS, CLAIMS // TRIALS):
        denial = Article(
            invented.document(number, "disagree", 20), url=f"https://a.example/{number}"
        )
        warehouse.append(documents=[make_document(denial, "added", "")])
        took, touched = scheduled_run(warehouse)
        assert content_id(number) in touched
        seconds.append(took)
        others += len(touched) - 1
    report("a new document", seconds, f"Other claims touched: {others}.")


def source_ratings(warehouse: Warehouse) -> None:
    seconds = []
    for site in range(100, 100 + TRIALS):
        source = f"site{site}.example"
        citing = warehouse.query("SELECT claim_id FROM evidence WHERE source = ?", [source])
        warehouse.append(source_ratings=[{"source": source, "rating": "low", "weight": 0.25}])
        took, touched = scheduled_run(warehouse)
        assert touched == set(citing["claim_id"])
        seconds.append(took)
    report("a source rating", seconds, f"Each touched just the {len(touched)} claims that cite it.")


def corrections(warehouse: Warehouse, url: str) -> None:
    """From an editor's click until the page has the new verdict, with the worker following up."""
    session, seconds = requests.Session(), []
    token = re.search(r'name="token" value="(.*?)"', session.get(url).text)[1]
    for number in range(4_321, CLAIMS, CLAIMS // TRIALS):
        time.sleep(15)
        pair = f"{content_id(number)}/documents/{content_id('page', number * DOCUMENTS_EACH)}"
        assert 'class="badge supported"' in session.get(f"{url}/{content_id(number)}").text
        start = time.perf_counter()
        page = session.post(f"{url}/{pair}", {"token": token, "stance": "unrelated"}).text
        seconds.append(time.perf_counter() - start)
        assert re.search(r'id="verdict">\s*<span class="badge unverified"', page)
    report("an editor's correction", seconds)


def main(kept: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, standing_server(folder := Path(scratch)):
        made = Path(kept or folder / "made")
        if not made.exists():
            fill(made)
        fresh_cache(folder)
        warehouse = Warehouse(Workspace(shutil.copytree(made, folder / "desk")))
        report("an idle run, cold", [scheduled_run(warehouse)[0]])
        report("an idle run", [scheduled_run(warehouse)[0] for _ in range(TRIALS)])
        new_documents(warehouse)
        source_ratings(warehouse)
        with (
            closing(WorkerHost(warehouse.workspace, False, idle_seconds=600)) as workers,
            running_dashboard(warehouse.workspace, None, 0, workers) as url,
        ):
            corrections(warehouse, url)


if __name__ == "__main__":
    main(*sys.argv[1:])
