import gzip
from datetime import date

import pytest

from stancehouse.errors import InputError, PollError
from stancehouse.search.publishers import LISTING_BYTES, Listed, listed_articles
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.polling import Poller

SITE = "https://quay.example"
SPACES = (
    'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    ' xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"'
)


def news(path, title, written):
    return (
        f"<url><loc> {SITE}{path} </loc><lastmod>2025-06-01</lastmod><n:news>"
        f"<n:publication_date>{written}</n:publication_date><n:title>{title}</n:title>"
        "</n:news></url>"
    )


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_a_news_sitemap_lists_its_newest_first(packed):
    urls = [
        "<url><loc>/about</loc></url><url><loc>javascript:x</loc></url>",
        news("/1", "Salt &amp; flour", "2025-02-17T00:30:00+03:00"),
        news("/2", "<![CDATA[الملح]]>", "2025-02-17T09:00:00+03:00"),
        news("/2/", "Again", "2025-02-16"),
        f"<url><loc>{SITE}/3</loc><lastmod>2025-02-18</lastmod></url>",
    ]
    sitemap = f'\n<?xml version="1.0"?><urlset {SPACES}>{"".join(urls)}</urlset>'
    assert listed_articles(packed(sitemap.encode()), f"{SITE}/news.xml", {}).articles == [
        Listed(f"{SITE}/3", None, date(2025, 2, 18), edited=True),
        Listed(f"{SITE}/2", "الملح", date(2025, 2, 17)),
        Listed(f"{SITE}/1", "Salt & flour", date(2025, 2, 17)),
        Listed(f"{SITE}/about", None, None),
    ]


def test_an_index_lists_sitemaps():
    children = "".join(
        f"<sitemap><loc>{SITE}/{month}.xml</loc><lastmod>2025-0{month}-20</lastmod></sitemap>"
        for month in (1, 2)
    )
    listing = listed_articles(f"<sitemapindex {SPACES}>{children}</sitemapindex>".encode(), SITE)
    assert [child.url for child in listing.sitemaps] == [f"{SITE}/2.xml", f"{SITE}/1.xml"]
    assert not listing.articles


def test_a_feed_lists_articles():
    entries = "".join(
        f'<entry><title>Day {day}</title><link href="{day}"/>'
        f"<updated>2025-02-{day}T01:00:00+04:00</updated></entry>"
        for day in (17, 18)
    )
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'.encode()
    assert listed_articles(feed, f"{SITE}/news/atom").articles == [
        Listed(f"{SITE}/news/{day}", f"Day {day}", date(2025, 2, day)) for day in (18, 17)
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an RSS or Atom feed, or a sitemap"),
        (b"<html><body>Hello</body></html>", "not an RSS or Atom feed, or a sitemap"),
        (b"<urlset><url><loc>https://quay.example/1", "not valid XML"),
        (gzip.compress(b"<urlset/>", mtime=0)[:-9], "damaged gzip"),
    ],
)
def test_what_is_no_listing_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        listed_articles(content, SITE)


def test_a_gzip_bomb_is_refused():
    with pytest.raises(InputError, match="over 50 MB"):
        listed_articles(gzip.compress(bytes(LISTING_BYTES // 10)) * 200, SITE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "body",
    [
        "<rss version='2.0'><channel><item><title>&e9;</title></item></channel></rss>",
        "<urlset><url><loc>https://quay.example/&e9;</loc></url></urlset>",
    ],
)
def test_an_entity_bomb_is_refused(body, encoding):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
    bomb = f'{declaration}<!DOCTYPE x [<!ENTITY e0 "salt">{entities}]>{body}'
    with pytest.raises(InputError, match=r"entit"):
        listed_articles(bomb.encode(encoding), SITE)


def test_a_sitemap_cannot_read_a_file(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hush")
    sitemap = (
        f'<!DOCTYPE x [<!ENTITY file SYSTEM "{secret.as_uri()}">]>'
        f"<urlset><url><loc>{SITE}/&file;</loc></url></urlset>"
    )
    assert "hush" not in str(listed_articles(sitemap.encode(), SITE))


def test_a_listing_that_could_not_be_read_is_asked_for_whole_again(site, tmp_path):
    server = site()
    server.routes["/map"] = (200, "<html></html>", {"ETag": '"1"'})
    for _ in range(2):
        poller = Poller(f"{server.url}/map", "map", Settings(), State(tmp_path / "state"))
        with pytest.raises(InputError), poller.download() as download:
            listed_articles(download.body.read(), download.url, download.headers)
        poller.done()
    assert [request.headers["If-None-Match"] for request in server.requests] == [None, None]


def test_a_sitemap_that_an_index_names_cannot_be_on_another_private_host(site, tmp_path):
    chosen, inside = site(), site()
    state = State(tmp_path / "state")
    poller = Poller(f"{inside.url}/map", "map", Settings(), state, chosen_url=chosen.url)
    with pytest.raises(PollError, match="private"), poller.download():
        pass
    assert not inside.requests
