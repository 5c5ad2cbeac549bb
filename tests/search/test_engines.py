import pytest
from loopback import trickle

from stancehouse.search.engine import Answer, Hit, Query, failure, fuse
from stancehouse.search.queries import make_queries
from stancehouse.search.services import WEB_ENGINES
from stancehouse.settings import Settings
from stancehouse.state import State

QUERY = Query("the bridge reopened", "bridge reopened", "en")
URL = "https://news.example/a"
LIMITED = (429, "", {"Retry-After": "600"})
CONTRACT = [
    ("searxng", {"results": [{"url": URL}, {}], "unresponsive_engines": []}, "results"),
    ("searxng", {"results": [], "unresponsive_engines": []}, "empty"),
    ("searxng", {"results": [], "unresponsive_engines": [["brave", "Suspended"]]}, "degraded"),
    ("searxng", (400, {"error": "Invalid value"}), "bad_query"),
    ("searxng", (403, "Forbidden"), "bad_key"),
    ("searxng", (302, "", {"Location": "/"}), "rate_limited"),
    ("searxng", (500, {"error": "crash"}), "failed"),
    ("searxng", '{"results": [', "failed"),
    ("searxng", {"results": "none"}, "failed"),
    ("searxng", trickle, "failed"),
    ("tavily", {"results": [{"url": URL}]}, "results"),
    ("tavily", {"results": []}, "empty"),
    ("tavily", (422, {"detail": []}), "bad_query"),
    ("tavily", (401, {"detail": {"error": "Unauthorized"}}), "bad_key"),
    ("tavily", LIMITED, "rate_limited"),
    ("tavily", (432, {"detail": {"error": "plan"}}), "quota_spent"),
    ("serper", {"organic": [{"link": URL}, {"link": "javascript:alert(1)"}]}, "results"),
    ("serper", {"searchParameters": {}}, "empty"),
    ("serper", (400, {"message": "Query pattern not allowed"}), "bad_query"),
    ("serper", (403, {"message": "Unauthorized."}), "bad_key"),
    ("serper", (400, {"message": "Not enough credits"}), "quota_spent"),
    ("wikipedia", {"query": {"search": []}}, "empty"),
    ("wikipedia", {"error": {"code": "cirrussearch-query-too-long"}}, "bad_query"),
    ("wikipedia", {"error": {"code": "cirrussearch-too-busy-error"}}, "failed"),
    ("wikipedia", LIMITED, "rate_limited"),
]


@pytest.fixture
def server(site):
    return site()


@pytest.fixture
def engine(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tavily-key")
    monkeypatch.setenv("SERPER_API_KEY", "serper-key")

    def make(name, reply, **own):
        server.routes = dict.fromkeys(("/search", "/w/api.php"), reply)
        own = {"base_url": server.url, "requests_per_minute": 60_000, "timeout_seconds": 2} | own
        return WEB_ENGINES[name](Settings(engines={name: own}), State(tmp_path / "state"))

    return make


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
