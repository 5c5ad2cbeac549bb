"""A user's own engines and feeds: those of docs/extending.md, and some that misbehave."""

import re
import sqlite3
import sys
import textwrap
import time
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from stories import AGREES, ALSO_AGREES, CLAIM

from stancehouse import engines, feeds, settings_reference
from stancehouse.claims.polling import PolledFeed
from stancehouse.engines import Query
from stancehouse.errors import InputError, PollError
from stancehouse.search.services import engine_names, outside_engines
from stancehouse.workspace import Workspace

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text(encoding="utf-8")
QUERY = Query("the bridge reopened", "bridge reopened", "en")
URL = "https://news.example/a"
SECRET = "hush-7c41"
ENGINE = """\
import sys, time
from pathlib import Path
from stancehouse.engines import Engine, EngineError, Result
class Mine(Engine):
    requests_per_minute = 60_000
    class Options(Engine.Options):
        depth: int = 1
    def find(self, query, limit):
        {}
"""
FEED = """\
import sys, time
from stancehouse.feeds import Claim, Feed, PollError
class Mine(Feed):
    def claims(self):
        {}
"""


def write_plugin(workspace, name, code):
    workspace.plugins.mkdir(parents=True, exist_ok=True)
    (workspace.plugins / name).write_text(code)


def configure(root, settings):
    """The workspace as a new run finds it."""
    workspace = Workspace(root)
    workspace.settings_file.write_text(settings)
    return workspace


@pytest.fixture
def engine(tmp_path):
    """Makes an engine whose `find` is one line. Without a line, the file is left as it is."""

    def make(line=None, table="", fresh=False):
        workspace = configure(tmp_path, f"[engines.mine]\nclass = 'mine:Mine'\n{table}")
        if line:
            write_plugin(workspace, "mine.py", ENGINE.format(line))
        (made,) = outside_engines(workspace, fresh=fresh)
        return made

    return make


@pytest.fixture
def feed(tmp_path):
    def make(line, table=""):
        workspace = configure(tmp_path, f"[sources.mine]\nclass = 'mine:Mine'\n{table}")
        write_plugin(workspace, "mine.py", FEED.format(line))
        return PolledFeed("mine", workspace)

    return make


def test_the_documented_examples_take_a_tip_to_a_verdict(cli, warehouse, site, monkeypatch):
    workspace, service, publisher = warehouse.workspace, site(), site()
    for name, code in re.findall(r"```python\n# plugins/(\S+)\n(.*?)```", PAGE, re.S):
        write_plugin(workspace, name, code)
    tables = "\n".join(re.findall(r"```toml\n(\[(?:engines|sources)\..*?)```", PAGE, re.S))
    workspace.settings_file.write_text(
        "model = 'fast'\nsearch.subqueries = 0\nfetch.allowed_networks = ['127.0.0.0/8']\n"
        + re.sub(r"https://\w+\.example", service.url, tables)
    )
    origin = "https://rumours.example/1"
    with closing(sqlite3.connect(workspace.root / "clippings.sqlite")) as clippings, clippings:
        clippings.execute("CREATE VIRTUAL TABLE clippings USING fts5(url, text, title, published)")
        rows = [("https://two.example/a", ALSO_AGREES), (origin, f"{CLAIM}, we hear.")]
        clippings.executemany("INSERT INTO clippings VALUES (?, ?, 'News', '2025-03-11')", rows)
    tips = [(CLAIM, 3), ("Apricots cure colds", 2), ("Your horoscope is good", 9)]
    service.routes["/latest"] = {
        "tips": [
            {"text": text, "votes": votes, "seen_at": origin, "sent": "2025-03-12"}
            for text, votes in tips
        ]
    }
    service.routes["/search"] = {"items": [{"link": publisher.page("/a", AGREES)}]}
    monkeypatch.setenv("TIPS_API_KEY", "tips-key")
    monkeypatch.setenv("LIBRARY_API_KEY", "library-key")

    for outcome in ("new sightings: 1", "new sightings: 0"):
        assert cli("ingest", "--sources", "--json").rows == [
            {"from": "tipline", "outcome": outcome}
        ]
    (report,) = cli("check", "--json").rows

    assert (report["claim"], report["status"]) == (CLAIM, "checked")
    read = warehouse.query("SELECT source, published FROM documents ORDER BY 2").rows()
    assert read == [("127.0.0.2", date(2025, 3, 10)), ("two.example", date(2025, 3, 11))]
    assert warehouse.query("SELECT url FROM skipped_results").rows() == [(origin,)]
    poll, _, search = service.requests
    assert poll.headers["Authorization"] == "Bearer tips-key"
    assert search.headers["X-Key"] == "library-key"
    assert search.query == {"q": CLAIM, "in": "press", "size": "20"}


def test_broken_classes_leave_a_claim_pending_until_they_are_mended(cli, warehouse):
    workspace = warehouse.workspace
    workspace.settings_file.write_text(
        "model = 'fast'\nengines.mine.class = 'mine:Mine'\nsources.tips.class = 'tips:Mine'"
    )
    write_plugin(workspace, "tips.py", FEED.format("yield Claim('Oil rose'); 1 / 0"))
    (poll,) = cli("ingest", "--sources", "--json").rows
    assert "ZeroDivisionError in tips.py, line 5" in poll["outcome"]

    write_plugin(workspace, "mine.py", "this is not Python at all")
    checked = cli("check", "--json")
    assert [(row["claim"], row["status"]) for row in checked.rows] == [("Oil rose", "pending")]
    assert "Can't load mine:Mine: SyntaxError" in checked.err
    (status,) = cli("status", "--json").rows
    assert [row["failing"] for row in status["engines"] + status["sources"]] == [True, True]

    write_plugin(workspace, "mine.py", ENGINE.format("return []"))
    assert cli("check", "--json").rows[0]["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("line", "detail"),
    [
        (f"raise OSError('{SECRET}')", "its class raised OSError in mine.py, line 9"),
        ("sys.exit(0)", "its class raised SystemExit in mine.py, line 9"),
        (f"yield Result('{URL}'); 1 / 0", "its class raised ZeroDivisionError in mine.py, line 9"),
        ("raise EngineError('empty', 'x')", "its class raised ValueError in mine.py, line 9"),
        ("raise EngineError('failed', 'it is being rebuilt')", "it is being rebuilt"),
        ("pass", "its class gave NoneType in place of a list of Result"),
        ("return {}", "its class gave dict in place of a list of Result"),
        (f"return ['{URL}']", "its class gave str in a list of Result"),
        ("return [Result('7')]", "its class gave a Result whose url is no http or https address"),
        (f"return [Result('{URL}', b'x')]", "its class gave a Result whose text is not text"),
        ("self.ask(self.endpoint('/search'))", "base_url is not set"),
    ],
)
def test_a_faulty_engine_fails_and_says_why(engine, line, detail):
    faulty = engine(line)
    answer = faulty.search(QUERY, 20)
    assert (answer.outcome, answer.detail, answer.hits) == ("failed", detail, ())
    assert faulty.health().to_row()["failing"]


def test_an_engine_that_hangs_is_left_behind_and_sends_nothing_later(engine, site):
    server = site()
    hanging = engine(f"time.sleep(0.4); self.ask('{server.url}')", "timeout_seconds = 0.05")
    assert hanging.search(QUERY, 20).detail == "no whole answer within 0.05 s"
    time.sleep(0.6)
    assert not server.requests


def test_each_request_is_paced_and_counted_but_not_against_the_deadline(engine, site):
    server = site()
    server.routes["/"] = {}
    line = f"return [Result('{URL}') for _ in 'abc' if self.ask('{server.url}/') == {{}}]"
    paging = engine(line, "requests_per_minute = 120\ntimeout_seconds = 0.6")
    assert paging.search(QUERY, 20).outcome == "results"
    assert server.requests[2].at - server.requests[0].at > 0.7
    assert paging.health().spent_today == 3


def test_an_engine_that_sends_no_request_has_a_budget_and_stored_results(engine):
    budget = "daily_budget = 1"
    line = f"return [Result('{URL}', 'It is open.', 'Bridge', '2024-03-05T10:00:00Z')]"
    first = engine(line, budget).search(QUERY, 20)
    assert first.hits[0].article == ("It is open.", "Bridge", date(2024, 3, 5), URL)
    assert engine(None, budget).search(QUERY, 20) == first
    assert engine(None, budget, fresh=True).search(QUERY, 20).outcome == "quota_spent"


def test_stored_results_give_way_to_new_code_and_new_options(engine):
    def found(made):
        return [hit.url for hit in made.search(QUERY, 20).hits]

    assert found(engine("return []")) == []
    assert found(engine(f"return [Result(f'{URL}{{self.options.depth}}')]")) == [f"{URL}1"]
    assert found(engine(None, "depth = 2")) == [f"{URL}2"]


def test_endless_results_are_cut_and_a_page_without_words_is_fetched(engine):
    hits = engine(f"while True: yield Result('{URL}', ' … ')").search(QUERY, 2).hits
    assert [(hit.url, hit.article) for hit in hits] == [(URL, None)] * 2


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (f"dept = '{SECRET}'", "engines.mine.dept: there is no such setting. The table takes"),
        (f"depth = '{SECRET}'", "engines.mine.depth: Input should be a valid integer"),
    ],
)
def test_a_wrong_key_of_a_users_class_is_named_without_its_value(engine, table, problem):
    answer = engine("return []", table).search(QUERY, 20)
    assert answer.outcome == "failed"
    assert answer.detail.startswith(problem)
    assert SECRET not in answer.detail


@pytest.mark.parametrize(
    ("attribute", "problem"),
    [
        ("daily_budget = None", "engines.mine.daily_budget: Input should be a valid integer"),
        ("key_variable = ('MINE_API_KEY',)", "key_variable must be the name of a variable"),
        ("key_variable = 'MINE_API_KEY'", "MINE_API_KEY is not set"),
        ("class Options: pass", "Options must be a subclass of Engine.Options"),
    ],
)
def test_a_class_that_is_not_ready_is_not_asked(engine, attribute, problem):
    answer = engine(f"return []\n    {attribute}").search(QUERY, 20)
    assert not answer.complete
    assert problem in answer.detail


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("[engines.bing]", "engines.bing: there is no such engine. Choose from archive, brave, "),
        ("engines.archive.class = 'a:B'", "the archive is built in"),
        ("engines.archive.depth = 1", "engines.archive.depth: there is no such setting"),
        ("engines.mine.class = 'mine.py'", "engines.mine.class: write it as module:Class"),
        ("sources.a.kind = 'rss'", "sources.a.kind: there is no such kind. Choose from claimrev"),
        ("sources.a = {kind = 'feed', class = 'a:B'}", "give either kind or class"),
        ("sources.a.inclde = []", "sources.a.inclde: there is no such setting"),
    ],
)
def test_a_mistake_in_a_table_is_named(tmp_path, settings, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        _ = configure(tmp_path, settings).settings


@pytest.mark.parametrize(
    ("ending", "problem"),
    [
        (f"raise OSError('{SECRET}')", "its class raised OSError in mine.py, line 5"),
        ("yield 'Gas fell'", "its class gave str in a list of Claim"),
        ("raise PollError('the line is closed')", "the line is closed"),
        ("time.sleep(5)", "no whole answer within 0.5 s"),
    ],
)
def test_a_feed_that_fails_keeps_the_claims_that_it_gave(feed, ending, problem):
    poll = feed(f"yield Claim('Oil rose'); {ending}", "timeout_seconds = 0.5").poll()
    assert [row["text"] for row in poll.sightings] == ["Oil rose"]
    assert poll.problem == f"The source mine failed: {problem}."


@pytest.mark.parametrize(
    ("line", "table", "problem"),
    [
        ("pass", "", "its class gave NoneType in place of a list of Claim"),
        ("return []", "votes = 2", "sources.mine.votes: there is no such setting"),
        ("self.ask(self.url)", "", "it needs a url"),
    ],
)
def test_a_feed_that_gives_nothing_usable_fails(feed, line, table, problem):
    with pytest.raises(PollError, match=problem):
        feed(line, table).poll()


def test_an_unusable_claim_is_rejected_and_an_endless_feed_is_cut(feed, monkeypatch):
    monkeypatch.setattr("stancehouse.claims.polling._MOST_ROWS", 3)
    poll = feed("while True: yield Claim(None); yield Claim('Oil rose')").poll()
    assert {rejection.reason for rejection in poll.rejections} == {"the claim is not text"}
    assert {row["text"] for row in poll.sightings} == {"Oil rose"}
    assert "it gave over 3 claims" in poll.problem


def test_a_class_is_never_taken_from_a_flows_parameter(warehouse, prefect_api):
    from stancehouse.flows.checking import collect_and_check

    workspace = warehouse.workspace
    mark = workspace.root / "imported"
    marking = f"\nPath({str(mark)!r}).touch()"
    write_plugin(workspace, "mine.py", ENGINE.format("return []") + marking)
    with pytest.raises(InputError, match="There is no engine 'mine:Mine'"):
        collect_and_check(str(workspace.root), [CLAIM], engines=["mine:Mine"])
    assert not mark.exists()
    named = configure(workspace.root, "engines.mine.class = 'mine:Mine'")
    assert engine_names(named.settings) == ["archive", "mine"]
    assert not mark.exists()
    outside_engines(named)
    assert mark.exists()


def test_an_installed_class_needs_no_plugins_folder(tmp_path, site):
    server = site()
    server.routes["/search"] = {"results": [{"url": URL}]}
    table = f"class = 'stancehouse.engines.searxng:Searxng'\nbase_url = '{server.url}'"
    (second,) = outside_engines(configure(tmp_path, f"[engines.second]\n{table}"))
    assert [hit.url for hit in second.search(QUERY, 20).hits] == [URL]


@pytest.fixture
def drop_in(tmp_path, monkeypatch):
    """Adds a module called `dropped` to one of our packages."""

    def drop(package, code):
        folder = tmp_path / package.__name__
        folder.mkdir()
        (folder / "dropped.py").write_text(textwrap.dedent(code))
        folders = [*package.__path__, str(folder)]
        monkeypatch.setattr(package, "__path__", folders)
        monkeypatch.setattr(package.__spec__, "submodule_search_locations", folders)

    yield drop
    for package in (engines, feeds):
        sys.modules.pop(f"{package.__name__}.dropped", None)


def test_one_module_in_our_folder_adds_an_engine_or_a_kind(tmp_path, drop_in):
    drop_in(engines, ENGINE.format(f"return [Result(f'{URL}{{self.options.depth}}')]"))
    drop_in(feeds, FEED.format("yield Claim('Oil rose')"))
    workspace = configure(tmp_path, "engines.dropped.depth = 4\nsources.wire.kind = 'dropped'")
    (dropped,) = outside_engines(workspace)
    assert [hit.url for hit in dropped.search(QUERY, 20).hits] == [f"{URL}4"]
    assert [row["text"] for row in PolledFeed("wire", workspace).poll().sightings] == ["Oil rose"]
    assert settings_reference.page().count("- `dropped`") == 2
    assert "It also takes `depth`." in settings_reference.page()
