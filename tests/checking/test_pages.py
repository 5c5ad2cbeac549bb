"""Pages that change, die, can't be read, or were purged."""

import pytest
from loopback import article
from stories import AGREES, ALSO_AGREES, ALSO_DISAGREES, CLAIM, DEBUNK, DISAGREES, UNRELATED

from stancehouse.warehouse import labelling


def tagged(text):
    """A page that has an ETag, and honours it."""
    tag = f'"{len(text)}"'

    def reply(request):
        unchanged = request.headers.get("If-None-Match") == tag
        return (304, "") if unchanged else (200, article(text), {"ETag": tag})

    return reply


@pytest.fixture
def recheck(warehouse, prefect_api, later):
    """Runs the daily schedule on a later day, and gives the one claim's outcome."""

    def run(day):
        from stancehouse.flows.checking import recheck

        later(day + 0.01)
        recheck(str(warehouse.workspace.root))
        return warehouse.query("SELECT coalesce(verdict, status) FROM claim_statuses").item()

    return run


def test_a_decided_claim_follows_its_pages_there_and_back(cli, web, warehouse, recheck):
    originals = tagged(AGREES), tagged(ALSO_AGREES)
    web.one.routes["/a"], web.two.routes["/a"] = originals
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"
    # The engine no longer finds them, and they are asked for all the same.
    web.urls = []
    assert recheck(1) == "supported"
    assert web.one.requests[-1].headers["If-None-Match"] == f'"{len(AGREES)}"'
    web.one.routes["/a"], web.two.routes["/a"] = tagged(DISAGREES), tagged(ALSO_DISAGREES)
    assert recheck(3) == "refuted"
    assert warehouse.query("SELECT stance FROM evidence")["stance"].to_list() == ["disagree"] * 2
    web.one.routes["/a"], web.two.routes["/a"] = originals
    assert recheck(7) == "supported"
    history = warehouse.query("SELECT verdict FROM verdict_history ORDER BY row_id")["verdict"]
    assert history.to_list() == ["supported", "refuted", "supported"]
    assert warehouse.query("FROM documents").height == 4


def test_a_page_that_has_died_keeps_its_last_version(cli, web, warehouse, recheck):
    cli("check", CLAIM)
    web.one.routes["/a"], web.two.routes["/a"] = (404, ""), (503, "")
    assert recheck(1) == "supported"
    assert warehouse.query("SELECT partial, retry FROM claim_statuses").row(0) == (False, False)


def test_a_correction_seen_for_one_claim_reaches_the_others_of_that_page(cli, web, schedule):
    cli("check", CLAIM, f"{CLAIM} after repairs")
    web.one.page("/a", DEBUNK)
    web.two.page("/a", "We have withdrawn this article.")
    assert (
        cli("check", f"{CLAIM} after repairs", "--fresh", "--json").rows[0]["verdict"]
        != "supported"
    )
    assert schedule()[CLAIM] == "refuted"


@pytest.mark.parametrize(
    ("changed", "verdict"),
    [(f"{ALSO_AGREES} Updated five minutes ago.", "unverified"), (DEBUNK, "disputed")],
)
def test_a_ruling_outlasts_a_small_change_to_its_page_but_not_a_correction(
    cli, web, warehouse, recheck, changed, verdict
):
    (report,) = cli("check", CLAIM, "--json").rows
    (page,) = [item["document_id"] for item in report["evidence"] if item["url"] == web.urls[1]]
    ruling = labelling.label_row(report["claim_id"], page, "unrelated", [])
    labelling.record(warehouse, rulings=[ruling | {"gold": False, "editor": "e"}])
    web.two.page("/a", changed)
    assert recheck(1) == verdict


def test_a_claim_as_of_a_date_keeps_the_version_that_it_had(cli, web, schedule):
    cli("check", CLAIM, "--as-of", "2025-04-01")
    web.one.page("/a", DEBUNK)
    cli("check", f"{CLAIM} after repairs", "--fresh")
    assert schedule()[CLAIM] == "supported"


def test_an_old_wikipedia_revision_stops_agreeing(cli, site, warehouse, recheck):
    wiki, revision = site(), {"extract": AGREES}

    def api(request):
        found = {"search": [{"pageid": 7, "title": "Marwan Bridge", "timestamp": "2025-03-10"}]}
        return {"query": found if "list" in request.query else {"pages": [revision]}}

    wiki.routes["/w/api.php"] = api
    warehouse.workspace.settings_file.write_text(
        f'engines.wikipedia = {{ base_url = "{wiki.url}", requests_per_minute = 60000 }}'
    )
    warehouse.append(source_ratings=[{"source": "127.0.0.1", "rating": "high", "weight": 1.25}])
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"
    revision["extract"] = "The Marwan Bridge is a suspension bridge with four lanes."
    assert recheck(1) == "unverified"


@pytest.mark.parametrize("walls", [0, 19])
def test_unreadable_pages_give_neither_a_complete_verdict_nor_an_endless_wait(
    web, cli, warehouse, schedule, later, walls
):
    web.urls = [f"{web.one.url}/gone"]
    if walls:
        web.two.routes |= {f"/{number}": (402, "") for number in range(walls)}
        web.urls = [web.one.page("/farm", UNRELATED), *(f"{web.two.url}/{n}" for n in range(walls))]
    assert cli("check", CLAIM, "--json").rows[0]["status"] == "pending"
    assert [schedule()[CLAIM] for _ in range(2)] == ["pending"] * 2
    later(0.1)
    assert schedule() == {CLAIM: "unverified"}
    partial, retry, problem = warehouse.query(
        "SELECT partial, retry, problem FROM claim_statuses"
    ).row(0)
    assert (partial, retry) == (True, False)
    assert ("19 of its 20 pages" if walls else "HTTP 404") in problem


def test_a_purged_page_does_not_return_by_a_redirect_or_another_address(
    cli, web, warehouse, recheck, short_grace
):
    cli("check", CLAIM)
    assert cli("purge", web.urls[0], "--yes").code == 0
    web.engine.routes["/short"] = (302, "", {"Location": web.urls[0]})
    web.one.page("/a", f"{AGREES} Updated.")
    web.urls = [f"{web.engine.url}/short", f"{web.urls[0]}?utm_source=x", web.urls[1]]
    assert recheck(1) == "unverified"
    assert "/short" in web.engine.paths()
    assert warehouse.query("SELECT url FROM documents").rows() == [(web.urls[2],)]
