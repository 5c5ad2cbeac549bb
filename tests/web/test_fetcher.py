import gzip
from datetime import date
from itertools import pairwise

import pytest
from loopback import article, trickle
from stories import AGREES

from stancehouse.settings import FetchSettings, Settings
from stancehouse.state import State
from stancehouse.web.fetcher import Fetcher
from stancehouse.web.http import is_allowed
from stancehouse.web.pdf import reading_order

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
    assert (page.text, page.title, page.published) == (ARABIC, "محطة", date(2025, 3, 10))
    assert document.text == AGREES


def test_an_arabic_line_in_a_pdf_is_turned_round_but_for_its_numbers_and_latin():
    drawn = [*"Nour Power ", *" شركة"[::-1], *"40.5", *"بقدرة "[::-1]]
    assert reading_order(drawn) == "بقدرة 40.5 شركة Nour Power"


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
        ((403, "User-agent: *\nDisallow: /"), None, False),
        ((500, ""), "HTTP 500 for robots.txt", True),
    ],
)
def test_robots_txt(site, fetcher, robots, reason, transient):
    server = site()
    server.routes["/robots.txt"] = robots
    page = fetcher().fetch(server.page("/a", AGREES))
    assert (page.reason, page.transient, "/a" in server.paths()) == (reason, transient, not reason)


@pytest.mark.parametrize(
    ("reply", "reason", "transient"),
    [
        ((404, ""), "HTTP 404", False),
        ((503, ""), "HTTP 503", True),
        (trickle, "no whole answer", True),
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
    ids=range(8),
)
def test_failures_have_reasons(site, fetcher, reply, reason, transient):
    server = site()
    server.routes["/a"] = reply
    page = fetcher(deadline_seconds=2).fetch(f"{server.url}/a")
    assert reason in page.reason
    assert (page.article, page.transient) == (None, transient)


def test_one_host_is_paced_and_its_retry_after_is_remembered(site, fetcher):
    server = site()
    fetcher(host_delay_seconds=0.2).fetch_all([server.page(f"/{n}", AGREES) for n in range(3)])
    assert min(b.at - a.at for a, b in pairwise(server.requests[1:])) >= 0.2
    server.routes["/0"] = (429, "", {"Retry-After": "600"})
    assert fetcher().fetch(f"{server.url}/0").transient
    assert fetcher().fetch(f"{server.url}/1").transient
    assert server.paths().count("/1") == 1
