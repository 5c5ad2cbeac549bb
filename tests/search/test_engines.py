import json
from datetime import date
from itertools import pairwise

import pytest
from loopback import trickle
from surroundings import Clock

from stancehouse.search.engine import Answer, Hit, Query, failure, fuse
from stancehouse.search.queries import make_queries
from stancehouse.search.services import outside_engines
from stancehouse.workspace import Workspace

QUERY = Query("the bridge reopened", "bridge reopened", "en")
URL = "https://news.example/a"
LIMITED = (429, "", {"Retry-After": "600"})
SUSPENDED = [["startpage", "Suspended: CAPTCHA"]]
BUSY = {"error": {"code": "cirrussearch-too-busy-error"}}
NO_ARTICLES = {"query": {"search": []}}


def brave_error(status, code, **headers):
    return status, {"type": "ErrorResponse", "error": {"status": status, "code": code}}, headers


CONTRACT = [
    ("brave", {"type": "search", "web": {"results": [{"url": URL}, {"title": "x"}]}}, "results"),
    ("brave", {"type": "search", "query": {"original": "the bridge reopened"}}, "empty"),
    ("brave", brave_error(422, "VALIDATION"), "bad_query"),
    ("brave", brave_error(422, "SUBSCRIPTION_TOKEN_INVALID"), "bad_key"),
    ("brave", brave_error(429, "RATE_LIMITED"), "rate_limited"),
    ("brave", brave_error(429, "QUOTA_LIMITED"), "quota_spent"),
    ("brave", brave_error(200, "INTERNAL"), "failed"),
    ("brave", (402, ""), "quota_spent"),
    ("brave", (502, "<h1>Bad gateway</h1>"), "failed"),
    ("searxng", {"results": [{"url": URL}], "unresponsive_engines": SUSPENDED}, "results"),
    ("searxng", {"results": [{"url": URL}, {}], "unresponsive_engines": []}, "results"),
    ("searxng", {"results": [], "unresponsive_engines": []}, "empty"),
    ("searxng", {"results": [], "unresponsive_engines": [["brave", "Suspended"]]}, "degraded"),
    ("searxng", (400, {"error": "Invalid value"}), "bad_query"),
    ("searxng", (403, "Forbidden"), "forbidden"),
    ("searxng", (302, "", {"Location": "/"}), "rate_limited"),
    ("searxng", (500, {"error": "crash"}), "failed"),
    ("searxng", '{"results": [', "failed"),
    ("searxng", {"results": "none"}, "failed"),
    ("searxng", trickle, "failed"),
    ("tavily", {"results": [{"url": URL}]}, "results"),
    ("tavily", {"results": []}, "empty"),
    ("tavily", (422, {"detail": []}), "bad_query"),
    ("tavily", (401, {"detail": {"error": "Unauthorized"}}), "bad_key"),
    ("tavily", (403, {"detail": {"error": "Forbidden"}}), "forbidden"),
    ("tavily", LIMITED, "rate_limited"),
    ("tavily", (432, {"detail": {"error": "plan"}}), "quota_spent"),
    ("serper", {"organic": [{"link": URL}, {"link": "javascript:alert(1)"}]}, "results"),
    ("serper", {"searchParameters": {}}, "empty"),
    ("serper", (400, {"message": "Query pattern not allowed"}), "bad_query"),
    ("serper", (403, {"message": "Unauthorized."}), "bad_key"),
    ("serper", (400, {"message": "Not enough credits"}), "quota_spent"),
    ("wikipedia", {"query": {"search": []}}, "empty"),
    ("wikipedia", {"error": {"code": "cirrussearch-query-too-long"}}, "bad_query"),
    ("wikipedia", (403, "Set a user agent"), "forbidden"),
    ("wikipedia", LIMITED, "rate_limited"),
]


@pytest.fixture
def server(site):
    return site()


@pytest.fixture
def engine(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tavily-key")
    monkeypatch.setenv("SERPER_API_KEY", "serper-key")
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key")

    def make(name, reply, contact="", **own):
        server.routes = dict.fromkeys(("/search", "/w/api.php", "/res/v1/web/search"), reply)
        own = {"base_url": server.url, "requests_per_minute": 60_000, "timeout_seconds": 2} | own
        lines = [f"{key} = {json.dumps(value)}" for key, value in own.items() if value is not None]
        workspace = Workspace(tmp_path)
        workspace.settings_file.write_text(
            "\n".join([f"contact = '{contact}'", f"[engines.{name}]", *lines])
        )
        (made,) = outside_engines(workspace)
        return made

    return make


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def in_order(*replies):
    waiting = list(replies)
    return lambda _: waiting.pop(0)


def ask(engine, texts):
    return [engine.search(Query(text, text, "en"), 20).outcome for text in texts]


def gaps(server):
    return [later.at - earlier.at for earlier, later in pairwise(server.requests)]


@pytest.mark.parametrize(("name", "reply", "outcome"), CONTRACT)
def test_outcomes_stay_distinct(engine, name, reply, outcome):
    answer = engine(name, reply).search(QUERY, 20)
    assert answer.outcome == outcome
    assert [hit.url for hit in answer.hits] == [URL] * (outcome == "results")


def test_requests_follow_each_contract(engine, server, monkeypatch):
    engine("tavily", {"results": []}).search(QUERY, 50)
    engine("serper", {}).search(QUERY, 20)
    engine("searxng", {"results": []}).search(Query('!!g :fr <3 site:x -no "a"', "", "ar"), 20)
    monkeypatch.delenv("TAVILY_API_KEY")
    engine("tavily", {"results": []}).search(Query("word " * 200, "", "en"), 5)
    tavily, serper, searxng, keyless = server.requests
    assert (tavily.headers["Authorization"], tavily.json["max_results"]) == (
        "Bearer tavily-key",
        20,
    )
    assert (serper.headers["X-API-KEY"], serper.json["num"]) == ("serper-key", 10)
    assert searxng.query == {"format": "json", "q": "g fr 3 site x no a", "language": "ar"}
    assert keyless.headers["X-Tavily-Access-Mode"] == "keyless"
    assert len(keyless.json["query"]) < 400


def test_wikipedia_searches_by_keywords_and_brings_the_text(engine, server):
    page = {
        "pageid": 7,
        "title": "Bridge",
        "timestamp": "2024-03-05T10:00:00Z",
        "extract": "It is open.",
    }
    (hit,) = (
        engine("wikipedia", {"query": {"search": [page], "pages": [page]}}).search(QUERY, 20).hits
    )
    assert (hit.url, hit.article.text) == (f"{server.url}/?curid=7", "It is open.")
    assert server.requests[0].query["srsearch"] == "bridge reopened"


def test_budget_and_replies_survive_a_restart(engine, server):
    outcomes = [
        engine("searxng", {"results": []}, daily_budget=2)
        .search(Query(text, text, "en"), 20)
        .outcome
        for text in ("one", "one", "two", "three", "one")
    ]
    assert outcomes == ["empty", "empty", "empty", "quota_spent", "empty"]
    assert len(server.requests) == 2


def test_a_bad_key_is_tried_once_and_retry_after_outlives_the_run(engine, server):
    bad = engine("serper", (403, {}))
    assert {bad.search(Query(text, text, "en"), 20).outcome for text in "abc"} == {"bad_key"}
    assert [engine("tavily", LIMITED).search(QUERY, 20).outcome for _ in "ab"] == [
        "rate_limited"
    ] * 2
    assert len(server.requests) == 2


def test_requests_are_paced(engine, server):
    paced = engine("searxng", {"results": []}, requests_per_minute=120)
    for text in "abc":
        paced.search(Query(text, text, "en"), 20)
    assert server.requests[2].at - server.requests[0].at > 0.7


def test_a_clock_that_is_set_back_costs_one_gap(engine, clock):
    paced = engine("searxng", {"results": []}, requests_per_minute=2)
    ask(paced, "a")
    clock.skip(-3 * 3600)
    ask(paced, "b")
    assert clock.skipped + 3 * 3600 == pytest.approx(30, abs=2)


@pytest.mark.parametrize(
    ("name", "refusal", "answer", "seconds"),
    [
        ("wikipedia", (429, "", {"Retry-After": "39"}), NO_ARTICLES, 39),
        ("wikipedia", (503, "", {"Retry-After": "12"}), NO_ARTICLES, 12),
        ("wikipedia", BUSY, NO_ARTICLES, 5),
        ("tavily", (429, {"error": {"retry_after_seconds": 21.5}}), {"results": []}, 21.5),
        ("brave", brave_error(429, "RATE_LIMITED", **{"X-RateLimit-Reset": "3, 904511"}), {}, 3),
    ],
)
def test_a_short_wait_is_sat_out(engine, server, clock, name, refusal, answer, seconds):
    assert ask(engine(name, in_order(refusal, answer)), "a") == ["empty"]
    assert seconds <= gaps(server)[0] < seconds + 2


@pytest.mark.parametrize(
    ("name", "refusal", "answer"),
    [
        ("wikipedia", LIMITED, NO_ARTICLES),
        ("wikipedia", (429, ""), NO_ARTICLES),
        ("wikipedia", (503, "", {"Retry-After": "600"}), NO_ARTICLES),
        ("tavily", (429, {"error": {"retry_after_seconds": 600}}), {"results": []}),
    ],
)
def test_an_engine_resumes_after_a_long_wait(engine, server, clock, name, refusal, answer):
    resting = engine(name, in_order(refusal, answer))
    assert "empty" not in ask(resting, "abcdefg")
    assert (resting.has_given_up, len(server.requests)) == (True, 1)
    assert clock.skipped < 1
    clock.skip(601)
    assert (resting.has_given_up, ask(resting, "h")) == (False, ["empty"])


def test_an_engine_that_only_ever_asks_to_wait_does_not_hold_the_run(engine, server, clock):
    limited = engine("wikipedia", (429, "", {"Retry-After": "50"}))
    assert set(ask(limited, "abcdefghijkl")) == {"rate_limited"}
    assert (limited.has_given_up, len(server.requests)) == (True, 10)


@pytest.mark.parametrize(
    ("contact", "rate"),
    [("", 9), ("Amman desk", 9), ("@desk", 9), ("desk@news.example", 100), (URL, 100)],
)
def test_only_an_email_or_address_raises_wikipedias_pace(engine, server, clock, contact, rate):
    ask(engine("wikipedia", NO_ARTICLES, contact, requests_per_minute=None), "ab")
    assert gaps(server) == [pytest.approx(60 / rate, abs=0.5)]


@pytest.mark.parametrize(
    ("name", "status", "advice"),
    [
        ("searxng", 403, "search.formats"),
        ("searxng", 429, "server.limiter"),
        ("searxng", 302, "server.limiter"),
        ("wikipedia", 429, "set contact"),
        ("brave", 401, "BRAVE_API_KEY"),
        ("tavily", 403, "HTTP 403"),
    ],
)
def test_a_refusal_is_explained_and_not_repeated(engine, server, name, status, advice):
    refused = engine(name, (status, ""))
    assert advice in refused.search(QUERY, 20).detail
    ask(refused, "ab")
    assert len(server.requests) == 1


def test_brave_is_asked_within_its_limits(engine, server):
    engine("brave", {}).search(Query("سد " * 90, "", "ar", until=date(2023, 6, 9)), 50)
    (request,) = server.requests
    assert request.query == {
        "q": " ".join(["سد"] * 50),
        "count": "20",
        "search_lang": "ar",
        "country": "ALL",
        "spellcheck": "false",
        "freshness": "1970-01-01to2023-06-09",
    }
    assert request.headers["X-Subscription-Token"] == "brave-key"
    assert request.headers["Accept"] == "application/json"


def test_brave_without_a_key_sends_nothing(engine, server, monkeypatch):
    monkeypatch.delenv("BRAVE_API_KEY")
    answer = engine("brave", {}).search(QUERY, 20)
    assert (answer.outcome, answer.detail) == ("bad_key", "BRAVE_API_KEY is not set")
    assert not server.requests


def wikipedia(request):
    if request.query.get("list") == "search":
        pages = [
            {"pageid": 3, "title": "جسر نوران (من بناه؟)", "timestamp": "2024-03-05T23:59:00Z"},
            {"pageid": 4, "title": "Why? Bridge", "timestamp": "2024-03-06T00:01:00Z"},
        ]
        return {"query": {"search": pages}}
    heading = "Repairs" if request.query.get("exsectionformat") == "plain" else "== Repairs =="
    return {"query": {"pages": [{"extract": f"It is open.\n\n{heading}\nThey took a year."}]}}


def test_wikipedia_spends_nothing_on_an_article_edited_after_the_as_of_date(engine, server):
    query = Query("bridge", "bridge", "en", until=date(2024, 3, 5))
    (hit,) = engine("wikipedia", wikipedia).search(query, 20).hits
    assert hit.article.text == "It is open.\n\nRepairs\nThey took a year."
    assert [request.query.get("pageids") for request in server.requests] == [None, "3"]


def test_an_article_found_by_its_title_and_by_its_id_is_one_result(engine, server):
    articles = engine("wikipedia", wikipedia).search(QUERY, 20).hits
    titles = ["Why%3F_Bridge", "جسر_نوران_(من_بناه؟)"]
    links = [Hit(f"{server.url}/wiki/{title}") for title in titles]
    stored = Hit(f"{server.url}/?curid=4", "an earlier revision")
    fused = fuse([(1, links), (1, [stored]), (1, articles)], 2)
    assert fused == [articles[1], stored, articles[0]]


def test_only_the_claim_itself_can_be_degraded():
    found, degraded = Answer("results"), Answer("degraded")
    assert [failure([found, degraded]), failure([degraded, found])] == [None, degraded]


def test_an_engine_has_answered_only_if_no_query_failed():
    empty, bad, down = Answer("empty"), Answer("bad_query"), Answer("failed")
    assert [failure(a) for a in ([empty, bad], [bad, bad], [empty, down])] == [None, bad, down]


def test_fusion_puts_what_both_engines_found_first():
    first = [Hit("https://a.example/"), Hit("https://b.example/x")]
    second = [Hit("https://c.example/"), Hit("http://www.b.example/x/?utm_source=feed")]
    assert [hit.url for hit in fuse([(1, first), (1, second)], 2)] == [first[1].url, first[0].url]


def test_sub_queries_keep_names_and_then_the_highest_tf_df():
    claim = "the old harbour wall in Nouran fell after heavy winter storms struck"
    queries = make_queries(claim, {"storm": 90, "wall": 50, "harbour": 40, "old": 1}, 2)
    assert [queries[0].text, queries[2].text] == [claim, "harbour wall Nouran storms"]
