"""Who published a page, as it reaches a verdict; watched publishers; and the Wayback Machine."""

import json
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest
import xlsxwriter
from loopback import article
from stories import AGREES, ALSO_AGREES, CLAIM, DEBUNK, UNRELATED

from stancehouse.errors import NothingAnsweredError
from stancehouse.warehouse import editing

WAYBACK = "https://web.archive.org/web/20250311000000"
LOOPBACK = 'fetch = { allowed_networks = ["127.0.0.0/8"], host_delay_seconds = 0 }\n'
TODAY = date.today()


@pytest.mark.parametrize(
    ("first", "second", "origin", "verdict"),
    [
        ({"url": f"{WAYBACK}/https://one.example/a"}, {"url": f"{WAYBACK}/two.example/b"}, "", 2),
        ({"url": "https://one.example/a"}, {"url": f"{WAYBACK}/https://one.example/b"}, "", 1),
        ({"url": "https://a.wordpress.com/1"}, {"url": "https://b.wordpress.com/1"}, "", 2),
        ({"source": "https://one.example/a.html"}, {"source": "one.example/b.html"}, "", 1),
        ({"source": "The Salt Wire"}, {"url": "https://salt-wire.example/b"}, "", 1),
        ({"url": "https://one.example/a"}, {"url": "https://bit.ly/3xYz"}, "", 1),
        ({"url": "https://one.example/a"}, {"url": "https://two.example/"}, "two.example/x", 1),
    ],
)
def test_only_independent_publishers_support_a_claim(cli, tmp_path, first, second, origin, verdict):
    rows = [first | {"text": AGREES}, second | {"text": ALSO_AGREES}]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("archive", "add", tmp_path / "pages.jsonl")
    with xlsxwriter.Workbook(tmp_path / "claims.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["claim", CLAIM])
        sheet.write_row(0, 1, ["url", "desk notes"])
        if origin:
            sheet.write_url(1, 1, f"{WAYBACK}/https://{origin}", string="Post")
    checked = cli("check", "--file", tmp_path / "claims.xlsx", "--json")
    assert checked.rows[0]["verdict"] == {1: "unverified", 2: "supported"}[verdict]
    assert "Columns not used: desk notes" in checked.err.replace("'", "")


def test_an_origin_behind_a_redirect_does_not_support_its_own_claim(cli, web, warehouse):
    web.engine.routes["/short"] = (301, "", {"Location": web.one.page("/rumour", UNRELATED)})
    editing.submit(warehouse, CLAIM, f"{web.engine.url}/short")
    (report,) = cli("check", "--json").rows
    assert [item["url"] for item in report["evidence"]] == web.urls[1:]


@pytest.mark.parametrize(
    ("rated", "page"),
    [
        ("Salt WIRE", {"source": "The Salt Wire"}),
        ("https://medium.com/@saltwire", {"url": "https://saltwire.medium.com/a"}),
        ("one.example", {"url": f"{WAYBACK}/https://news.one.example/a"}),
    ],
)
def test_a_rating_finds_its_source_however_it_is_spelled(cli, tmp_path, rated, page):
    (tmp_path / "pages.jsonl").write_text(json.dumps(page | {"text": AGREES}))
    (tmp_path / "ratings.csv").write_text(f"source,rating\n{rated},high")
    cli("archive", "add", tmp_path / "pages.jsonl")
    cli("sources", "rate", tmp_path / "ratings.csv")
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"


@pytest.mark.parametrize("name", ["page.txt", "page.jsonl"])
def test_a_read_also_line_is_no_evidence_in_a_text_or_a_table(cli, tmp_path, name):
    text = f"{UNRELATED}\nRead also: {CLAIM}\nThe first harvest is due in June."
    (tmp_path / name).write_text(json.dumps({"text": text}) if "json" in name else text)
    cli("archive", "add", tmp_path / name)
    assert cli("check", CLAIM, "--json").rows[0]["evidence"] == []


class Publisher:
    """A site with an index of sitemaps, or a feed, of what it has printed."""

    def __init__(self, site, warehouse, listing):
        self.site, self.printed = site, {}
        index = f"<sitemapindex><sitemap><loc>{site.url}/news.xml</loc></sitemap></sitemapindex>"
        site.routes |= {"/index.xml": index, "/news.xml": self._sitemap, "/rss": self._feed}
        watched = f'publishers.gazette = {{ url = "{site.url}{listing}", articles_per_poll = 2 }}'
        warehouse.workspace.settings_file.write_text(LOOPBACK + watched)

    def print(self, path, text, day=TODAY):
        self.printed[self.site.page(path, text, published=None)] = day

    def _sitemap(self, _):
        items = (
            f"<url><loc>{url}</loc><news><publication_date>{day}</publication_date></news></url>"
            for url, day in self.printed.items()
        )
        return f"<urlset>{''.join(items)}</urlset>"

    def _feed(self, _):
        items = (
            f"<item><link>{url}</link><pubDate>{day}</pubDate></item>"
            for url, day in self.printed.items()
        )
        return f"<rss version='2.0'><channel>{''.join(items)}</channel></rss>"


@pytest.mark.parametrize("listing", ["/index.xml", "/rss"])
def test_a_watched_publishers_denial_refutes_a_claim_with_no_engine(
    site, warehouse, schedule, listing
):
    gazette = Publisher(site(), warehouse, listing)
    gazette.print("/farm", UNRELATED)
    gazette.print("/old", AGREES, TODAY - timedelta(days=30))
    editing.submit(warehouse, CLAIM, None)
    assert schedule() == {CLAIM: "unverified"}
    gazette.print("/denial", DEBUNK)
    assert schedule() == {CLAIM: "refuted"}
    stored = warehouse.query("SELECT DISTINCT acquired, published FROM documents")
    assert stored.rows() == [("watched", TODAY)]
    assert [gazette.site.paths().count(path) for path in ("/farm", "/old", "/denial")] == [1, 0, 1]


def test_a_backlog_comes_over_several_polls_and_a_purged_article_stays_out(
    cli, site, warehouse, schedule, short_grace
):
    gazette = Publisher(site(), warehouse, "/rss")
    for number in range(3):
        gazette.print(f"/{number}", f"{UNRELATED} It has {number + 2} tractors.")
    sizes = []
    for _ in range(2):
        schedule()
        sizes.append(warehouse.query("FROM documents").height)
    cli("purge", f"{gazette.site.url}/0", "--yes")
    schedule()
    assert [*sizes, warehouse.query("FROM documents").height] == [2, 3, 2]


def test_a_publisher_whose_articles_cannot_be_read_is_failing(cli, site, warehouse, schedule):
    gazette = Publisher(site(), warehouse, "/rss")
    gazette.print("/paid", AGREES)
    gazette.site.routes["/paid"] = (402, "")
    with pytest.raises(NothingAnsweredError, match="HTTP 402"):
        schedule()
    assert cli("status", "--json").rows[0]["sources"][0]["failing"]


@pytest.fixture
def wayback(web, site):
    """Sets what the Wayback Machine captured of a page on 11 March 2025."""
    archive, captured = site(), set()
    web.configure(f'wayback = {{ base_url = "{archive.url}", requests_per_minute = 60000 }}')

    def index(request):
        url = request.query["url"]
        is_there = url in captured and request.query.get("to", "9") >= "20250311"
        return json.dumps([["timestamp", "original"], ["20250311000000", url]] if is_there else [])

    def capture(url, text):
        moment = {"Memento-Datetime": format_datetime(datetime(2025, 3, 11, tzinfo=UTC), True)}
        archive.routes[f"/web/20250311000000id_/{url}"] = (200, article(text), moment)
        captured.add(url)

    archive.routes["/cdx/search/cdx"] = index
    capture.requests = archive.requests
    return capture


def test_a_dead_page_is_read_from_its_capture_under_its_own_publisher(cli, web, wayback):
    web.one.routes["/a"] = (404, "")
    wayback(web.urls[0], AGREES)
    (report,) = cli("check", CLAIM, "--json").rows
    assert report["verdict"] == "supported"
    assert {item["url"] for item in report["evidence"]} == set(web.urls)


def test_as_of_reads_pages_as_they_were_and_no_other_claim_hears_them(cli, web, wayback):
    """Both pages were corrected later, and still show their first date."""
    for url, text, publisher in zip(
        web.urls, (AGREES, ALSO_AGREES), (web.one, web.two), strict=True
    ):
        wayback(url, text)
        publisher.page("/a", DEBUNK)

    def verdict(*arguments):
        return cli("check", *arguments, "--json").rows[0]["verdict"]

    assert verdict(CLAIM, "--as-of", "2025-04-01") == "supported"
    assert web.one.paths() == []
    assert verdict(f"{CLAIM} after repairs") == "refuted"
    asked = len(wayback.requests)
    assert verdict(CLAIM, "--fresh") == "supported"
    assert len(wayback.requests) == asked
    assert verdict(CLAIM, "--as-of", "now") == "refuted"
