import gzip
import time
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import article, trickle
from stories import AGREES
from surroundings import Clock, resolve_only

from stancehouse.settings import FetchSettings, Settings
from stancehouse.state import State
from stancehouse.web.fetcher import Fetcher
from stancehouse.web.http import Client, seconds_to_wait
from stancehouse.web.networks import is_allowed

ARABIC = "افتتحت مدينة نوران يوم الأحد أول محطة للطاقة الشمسية في تاريخها، بعد عامين من البناء."


@pytest.fixture
def fetcher(tmp_path):
    def make(**limits):
        limits = {"allowed_networks": ["127.0.0.0/8"], "host_delay_seconds": 0} | limits
        return Fetcher(Settings(fetch=FetchSettings(**limits)), State(tmp_path / "state"))

    return make


def pdf(text):
    stream = f"BT /F1 12 Tf 10 10 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 99]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


def test_pages_in_windows_arabic_and_pdfs_are_read(site, fetcher):
    server = site()
    server.routes |= {"/ar": article(ARABIC, title="محطة").encode("cp1256"), "/pdf": pdf(AGREES)}
    page, document = (
        one.article for one in fetcher().fetch_all([f"{server.url}/ar", f"{server.url}/pdf"])
    )
    assert page.text == ARABIC
    assert page.title == "محطة"
    assert page.published == date(2025, 3, 10)
    assert document.text == AGREES


def test_loopback_is_refused_by_default_by_address_and_by_name(site, fetcher):
    server = site()
    url = server.page("/a", AGREES)
    pages = fetcher(allowed_networks=[]).fetch_all([url, url.replace("127.0.0.1", "localhost")])
    assert [page.barred for page in pages] == [True, True]
    assert not server.requests


def test_a_redirect_is_checked_too(site, fetcher):
    allowed, inside = site(), site()
    allowed.routes["/a"] = (302, "", {"Location": inside.page("/secret", AGREES)})
    allowed.routes["/b"] = (302, "", {"Location": "file:///nothing"})
    only_first = fetcher(allowed_networks=["127.0.0.1/32"])
    assert only_first.fetch(f"{allowed.url}/a").barred
    assert "not an http" in only_first.fetch(f"{allowed.url}/b").reason
    assert not inside.requests


@pytest.mark.parametrize("address", ["::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"])
def test_loopback_in_ipv6_dress_is_not_public(address):
    assert not is_allowed(address, ())


@pytest.mark.parametrize(
    ("robots", "reason", "transient"),
    [
        ("\ufeffUser-agent: *\nDisallow: /a*", "robots.txt forbids it", False),
        ("User-agent: *\nDisallow: /\nAllow: /a", None, False),
        ("User-agent: Stance\nDisallow: /", None, False),
        ("User-agent: stancehouse-news\nUser-agent: *house\nDisallow: /", None, False),
        ("User-agent: StanceHouse/1.0\rDisallow: /", "robots.txt forbids it", False),
        ("User-agent: s\nAllow: /\nUser-agent: *\nDisallow: /", "robots.txt forbids it", False),
        ((403, "User-agent: *\nDisallow: /"), None, False),
        ((500, ""), "HTTP 500 for robots.txt", True),
    ],
)
def test_robots_txt(site, fetcher, robots, reason, transient):
    server = site()
    server.routes["/robots.txt"] = robots
    page = fetcher().fetch(server.page("/a", AGREES))
    assert page.reason == reason
    assert page.transient == transient
    assert server.paths() == (["/robots.txt"] if reason else ["/robots.txt", "/a"])


@pytest.mark.parametrize(
    ("reply", "reason", "transient"),
    [
        ((404, ""), "HTTP 404", False),
        ((503, ""), "HTTP 503", True),
        (
            (200, gzip.compress(b" " * 30_000_000), {"Content-Encoding": "gzip"}),
            "over 10 MB",
            False,
        ),
        ((302, "", {"Location": "/a"}), "too many redirects", False),
        ((200, b"\x89PNG", {"Content-Type": "image/png"}), "not an article", False),
        (b"%PDF-1.4 cut short", "not a readable PDF", False),
        (
            article("We use cookies to improve this site. Accept all cookies to go on."),
            "wall",
            False,
        ),
    ],
    ids=["404", "503", "too large", "a loop", "a picture", "a broken PDF", "a wall"],
)
def test_failures_have_reasons(site, fetcher, reply, reason, transient):
    server = site()
    server.routes["/a"] = reply
    page = fetcher().fetch(f"{server.url}/a")
    assert reason in page.reason
    assert page.article is None
    assert page.transient == transient


def test_a_page_that_trickles_in_is_cut_off_at_the_deadline(site, fetcher):
    server = site()
    fetcher().fetch(server.page("/b", AGREES))
    server.routes["/a"] = trickle
    page = fetcher(deadline_seconds=0.5).fetch(f"{server.url}/a")
    assert page.reason == "no whole answer within 0.5 s"
    assert page.transient


def test_one_host_is_paced_and_its_retry_after_is_remembered(site, fetcher):
    server = site()
    fetcher(host_delay_seconds=0.2).fetch_all([server.page(f"/{n}", AGREES) for n in range(3)])
    assert min(b.at - a.at for a, b in pairwise(server.requests[1:])) >= 0.2
    server.routes["/0"] = (429, "", {"Retry-After": "600"})
    assert fetcher().fetch(f"{server.url}/0").transient
    assert fetcher().fetch(f"{server.url}/1").transient
    assert server.paths().count("/1") == 1


def test_only_the_pages_own_refusal_is_its_status(site, fetcher):
    gone, down = site(), site()
    gone.routes["/a"], down.routes["/robots.txt"] = (410, ""), (500, "")
    pages = fetcher().fetch_all([f"{gone.url}/a", f"{down.url}/a"])
    assert [page.status for page in pages] == [410, None]


def test_a_site_that_blocks_requests_without_accept_is_read(site, fetcher):
    server = site()
    server.routes["/a"] = lambda request: (
        article(AGREES) if request.headers["Accept"] else (403, "")
    )
    assert fetcher().fetch(f"{server.url}/a").article.text == AGREES
    assert Client("", 5, 2**20).send(f"{server.url}/a").status == 200


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone can't be set")
def test_a_retry_after_with_no_zone_is_in_utc(site, monkeypatch):
    server = site()
    server.routes["/a"] = (429, "", {"Retry-After": time.asctime(time.gmtime(time.time() + 300))})
    with monkeypatch.context() as abroad:
        abroad.setenv("TZ", "GST-4")
        time.tzset()
        wait = Client("", 5, 2**20).send(f"{server.url}/a").retry_after
    time.tzset()
    assert wait == pytest.approx(300, abs=5)


def test_a_long_crawl_delay_parts_pages_and_not_a_redirects_hops(site, fetcher, monkeypatch):
    Clock(monkeypatch)
    server = site()
    server.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 25"
    for name in "abc":
        server.routes[f"/{name}"] = (301, "", {"Location": server.page(f"/{name}/", AGREES)})
    pages = fetcher(workers=1).fetch_all(f"{server.url}/{name}" for name in "abc")
    assert [page.article.url for page in pages] == [f"{server.url}/{name}/" for name in "abc"]
    firsts = server.requests[1::2]
    assert min(later.at - earlier.at for earlier, later in pairwise(firsts)) >= 25


def test_a_crawl_delay_of_an_hour_does_not_hold_the_batch(site, fetcher, monkeypatch):
    clock, server = Clock(monkeypatch), site()
    server.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    pages = fetcher(workers=1).fetch_all([server.page("/a", AGREES), server.page("/b", AGREES)])
    assert [page.transient for page in pages] == [False, True]
    assert clock.skipped == 0


def test_a_redirects_cookie_goes_back_to_its_own_site_for_that_page_only(site, fetcher):
    server, other, shared = site(), site(), fetcher()
    give = (302, "", {"Location": "/a", "Set-Cookie": "seen=1; Path=/"})
    onward = (302, "", {"Location": other.page("/story", AGREES)})
    server.routes["/a"] = lambda request: onward if request.headers["Cookie"] == "seen=1" else give
    assert shared.fetch(f"{server.url}/a").article.text == AGREES
    shared.fetch(server.page("/b", AGREES))
    assert [asked.headers["Cookie"] for asked in other.requests] == [None, None]
    assert server.requests[-1].path == "/b"
    assert server.requests[-1].headers["Cookie"] is None


@pytest.mark.parametrize(
    ("head", "ends_at"),
    [
        ('<meta http-equiv="refresh" content="0; url=/new">', "/new"),
        ("<META CONTENT=\"3;URL='new'\" HTTP-EQUIV=Refresh>", "/new"),
        ('<meta http-equiv="refresh" content="600; url=/new">', "/old"),
        ('<meta http-equiv="refresh" content="5">', "/old"),
        ('<meta http-equiv="refresh" content="5; url=/old#top">', "/old"),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', "/old"),
    ],
)
def test_a_prompt_meta_refresh_is_a_redirect(site, fetcher, head, ends_at):
    server = site()
    server.page("/new", AGREES)
    server.routes["/old"] = article(AGREES).replace("<head>", f"<head>{head}")
    assert fetcher().fetch(f"{server.url}/old").article.url == server.url + ends_at


@pytest.fixture
def proxy(site, monkeypatch):
    """A forward proxy, on a network where outside names don't resolve."""
    server = site()
    resolve_only(monkeypatch, {"wiki.desk.example": "127.0.0.1"})
    monkeypatch.setenv("http_proxy", server.url)
    server.page("/a", AGREES)
    return server


def test_the_proxy_is_used_only_when_asked_for_and_is_hinted_at(proxy, fetcher):
    url = "http://news.example/a"
    assert "use_proxy = true" in fetcher(allowed_networks=[]).fetch(url).reason
    assert not proxy.requests
    assert fetcher(allowed_networks=[], use_proxy=True).fetch(url).article.text == AGREES
    assert {request.headers["Host"] for request in proxy.requests} == {"news.example"}


@pytest.mark.parametrize(
    "name",
    ["127.0.0.1", "127.0.0.1.", "2130706433", "wiki.desk.example", "localhost", "wiki.internal"],
)
def test_the_proxy_is_never_asked_for_a_private_address(proxy, fetcher, name):
    port = proxy.url.rpartition(":")[2]
    proxy.routes["/out"] = (302, "", {"Location": f"http://{name}:{port}/a"})
    assert fetcher(allowed_networks=[], use_proxy=True).fetch("http://news.example/out").barred
    assert proxy.paths() == ["/robots.txt", "/out"]


def test_a_host_that_bypasses_the_proxy_is_still_checked(proxy, fetcher, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert fetcher(allowed_networks=[], use_proxy=True).fetch(f"{proxy.url}/a").barred
    assert not proxy.requests


@given(st.lists(st.sampled_from("Sun, 6 Nov 0001 9999 08:49:37 1.2.3 GMT -2359 - : ٣ 1e9".split())))
def test_any_retry_after_gives_no_wait_or_one_of_at_most_a_day(parts):
    wait = seconds_to_wait(" ".join(parts))
    assert wait is None or 0 <= wait <= 86_400
