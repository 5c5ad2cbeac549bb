import os
from contextlib import suppress
from pathlib import Path

import polars as pl
from loopback import trickle
from small_web import KEY
from stories import AGREES, ALSO_AGREES, CLAIM, DISAGREES, UNRELATED

from stancehouse.errors import NothingAnsweredError
from stancehouse.warehouse import queue


def test_no_failure_gives_a_verdict_or_leaks_the_key_and_a_later_run_finishes(cli, web, warehouse):
    printed = ""
    for web.reply in [
        (429, ""),
        (500, KEY),
        trickle,
        '{"results": [',
        (432, {}),
        (401, {"detail": KEY}),
    ]:
        outcome = cli("check", CLAIM, "Apricots cure colds", "--json")
        assert [(row["status"], row["verdict"]) for row in outcome.rows] == [("pending", None)] * 2
        printed += outcome.out + outcome.err
    assert outcome.err.count("TAVILY_API_KEY") == 1
    assert cli("status", "--json").rows[0]["engines"][0]["outcome"] == "bad_key"
    assert queue.claims_to_gather(warehouse, patient=True) == []
    web.reply = None
    assert cli("status", "--try", "--json").rows[0]["engines"][0]["outcome"] == "ok"
    assert {row["verdict"] for row in cli("check", "--json").rows} == {"supported", "unverified"}
    assert web.one.paths() == ["/robots.txt", "/a"]
    for folder in (warehouse.workspace.root, Path(os.environ["PREFECT_HOME"])):
        for path in filter(Path.is_file, folder.rglob("*")):
            parquet = path.suffix == ".parquet"
            content = (
                pl.read_parquet(path, glob=False).write_json().encode()
                if parquet
                else path.read_bytes()
            )
            assert KEY.encode() not in content, path
    assert KEY not in printed


def test_if_no_page_loads_the_claim_waits_and_the_retry_spends_no_quota(cli, web, warehouse):
    pages = web.one.routes["/a"], web.two.routes["/a"]
    web.one.routes["/a"] = web.two.routes["/a"] = (503, "")
    assert cli("check", CLAIM, "--json").rows[0]["status"] == "pending"
    assert warehouse.query("SELECT DISTINCT outcome, reason FROM fetches").rows() == [
        ("retry", "HTTP 503")
    ]
    web.one.routes["/a"], web.two.routes["/a"] = pages
    assert cli("check", "--json").rows[0]["verdict"] == "supported"
    assert len(web.engine.requests) == 1
    assert cli("check", CLAIM, "--engine", "archive", "--json").rows[0]["verdict"] == "supported"


def test_a_partial_verdict_is_marked_and_checked_again(cli, web, add_documents):
    add_documents(("https://one.example/", AGREES), ("https://two.example/", ALSO_AGREES))
    web.reply = (500, "")
    (row,) = cli("check", CLAIM, "--json").rows
    assert (row["verdict"], row["partial"]) == ("supported", True)
    web.reply, web.urls = None, [web.one.page("/b", DISAGREES)]
    (row,) = cli("check", "--json").rows
    assert (row["verdict"], row["partial"]) == ("disputed", False)


def test_rechecks_come_at_growing_intervals_and_a_failed_one_changes_nothing(
    cli, web, warehouse, later
):
    from stancehouse.flows.checking import recheck

    def recheck_on(day):
        later(day + 0.001)
        before = len(web.engine.requests)
        with suppress(NothingAnsweredError):
            recheck(str(warehouse.workspace.root))
        return len(web.engine.requests) > before

    news, web.urls = web.urls, [web.one.page("/farm", UNRELATED)]
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "unverified"
    web.reply = (500, "")
    assert [recheck_on(day) for day in (0, 1, 2)] == [False, True, False]
    assert warehouse.query("SELECT status, verdict FROM claim_statuses").rows() == [
        ("checked", "unverified")
    ]
    web.reply, web.urls = None, news
    assert [recheck_on(day) for day in (3, 5, 7, 30)] == [True, False, True, False]
    history = warehouse.query("SELECT verdict FROM verdict_history ORDER BY row_id")
    assert history["verdict"].to_list() == ["unverified", "supported"]


def test_the_inbox_waits_for_a_file_being_written_and_sets_a_bad_one_aside(cli, warehouse):
    inbox = warehouse.workspace.inbox
    inbox.mkdir()
    files = {
        "good.csv": "claim\nOil rose",
        "bad.csv": "a,b\n1,2",
        "fresh.txt": "Gas f",
        "x.csv.part": "claim",
    }
    for name, content in files.items():
        (inbox / name).write_text(content)
        if name != "fresh.txt":
            os.utime(inbox / name, (1e9, 1e9))
    warehouse.workspace.settings_file.write_text("[inbox]\nsettle_seconds = 600")
    assert cli("ingest", "--sources").code == 0
    assert warehouse.query("SELECT text FROM claims").rows() == [("Oil rose",)]
    assert {path.relative_to(inbox).as_posix() for path in inbox.rglob("*.*")} == {
        "done/good.csv",
        "rejected/bad.csv",
        "rejected/bad.csv.reason.txt",
        "fresh.txt",
        "x.csv.part",
    }
    assert "no column 'claim'" in (inbox / "rejected/bad.csv.reason.txt").read_text()
