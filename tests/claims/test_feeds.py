import json

import pytest

from stancehouse.claims.polling import PolledFeed
from stancehouse.errors import InputError
from stancehouse.workspace import Workspace

KEY_VARIABLE = "FACT_CHECK_TOOLS_API_KEY"
FEED = """<rss version="2.0"><channel><title>Wire</title>
<item><title>Oil &amp; gas rose</title><link>https://wire.example/1</link>
<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate></item></channel></rss>"""


@pytest.fixture
def feed(tmp_path):
    def make(**own):
        lines = [f"{key} = {json.dumps(value)}" for key, value in own.items()]
        workspace = Workspace(tmp_path)
        workspace.settings_file.write_text("\n".join(["[sources.wire]", *lines]))
        return PolledFeed("wire", workspace)

    return make


def test_a_feed_is_asked_conditionally_only_once_its_claims_are_stored(site, feed):
    server = site()
    server.routes["/rss"] = lambda request: (
        (304, "") if request.headers["If-None-Match"] == '"1"' else (200, FEED, {"ETag": '"1"'})
    )
    url = f"{server.url}/rss"
    feed(url=url).poll()
    (row,) = (again := feed(url=url)).poll().sightings
    assert (row["text"], row["origin_url"], str(row["claim_date"])) == (
        "Oil & gas rose",
        "https://wire.example/1",
        "2024-03-05",
    )
    again.done()
    assert feed(url=url).poll().sightings == []


def test_a_page_is_no_feed_and_a_gone_feed_is_left_alone(site, feed):
    server = site()
    server.routes |= {"/page": "<html><body>Hello</body></html>", "/gone": (410, "")}
    with pytest.raises(InputError, match="not an RSS or Atom feed"):
        feed(url=f"{server.url}/page").poll()
    for _ in range(2):
        with pytest.raises(InputError, match="gone"):
            feed(url=f"{server.url}/gone").poll()
    assert server.paths().count("/gone") == 1


def test_a_feed_cannot_redirect_into_a_private_network(site, feed):
    server, inside = site(), site()
    server.routes["/rss"] = (302, "", {"Location": f"{inside.url}/rss"})
    with pytest.raises(InputError, match="private"):
        feed(url=f"{server.url}/rss").poll()
    assert not inside.requests


def test_fact_check_tools_is_paged_and_its_key_stays_out_of_errors(site, feed, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "hush-key")
    server = site()
    server.routes["/v1alpha1/claims:search"] = lambda request: (
        {"claims": [{"text": "Gas fell", "claimReview": []}]}
        if request.query.get("pageToken")
        else {"claims": [{"text": "Oil rose", "claimReview": [{}]}], "nextPageToken": "2"}
    )
    tools = feed(kind="factchecktools", url=server.url, query="oil")
    assert [row["text"] for row in tools.poll().sightings] == ["Oil rose", "Gas fell"]
    assert server.requests[0].query["key"] == "hush-key"
    server.close()
    with pytest.raises(InputError) as caught:
        tools.poll()
    error = caught.value
    while error:
        assert "hush-key" not in str(error)
        error = error.__context__


def test_data_commons_keeps_allowed_publishers_for_matching_only(site, feed):
    server = site()
    reviews = [
        {"@type": "ClaimReview", "claimReviewed": "Oil rose", "url": f"https://{name}.example/1"}
        for name in ("good", "junk")
    ]
    server.routes["/data.json"] = {"dataFeedElement": [{"item": [review]} for review in reviews]}
    commons = feed(kind="datacommons", url=f"{server.url}/data.json", publishers=["good.example"])
    assert [(row["review_url"], row["wanted"]) for row in commons.poll().sightings] == [
        ("https://good.example/1", False)
    ]


def test_an_aggregators_feed_is_filtered_by_who_published_each_item(site, feed):
    server = site()
    items = "".join(
        f"<item><title>{claim} - {name}</title><link>https://news.google.com/rss/{name}</link>"
        f'<source url="https://{name}.example">{name}</source></item>'
        for name, claim in [("good", "Oil rose"), ("junk", "Gas fell")]
    )
    server.routes["/rss"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
    (row,) = feed(url=f"{server.url}/rss", publishers=["good.example"]).poll().sightings
    assert (row["text"], row["origin_url"]) == ("Oil rose", "https://good.example")


def test_a_relative_link_starts_from_where_the_feed_moved_to(site, feed):
    server = site()
    server.routes["/rss"] = (301, "", {"Location": "/news/rss"})
    server.routes["/news/rss"] = FEED.replace("https://wire.example/", "")
    (row,) = feed(url=f"{server.url}/rss").poll().sightings
    assert row["origin_url"] == f"{server.url}/news/1"


@pytest.mark.parametrize(
    ("own", "days"), [({}, "30"), ({"max_age_days": 7}, "7"), ({"check": False}, None)]
)
def test_fact_check_tools_is_asked_for_recent_claims(site, feed, monkeypatch, own, days):
    monkeypatch.setenv(KEY_VARIABLE, "hush-key")
    server = site()
    server.routes["/v1alpha1/claims:search"] = {}
    assert feed(kind="factchecktools", url=server.url, query="oil", **own).poll().problem is None
    assert server.requests[0].query.get("maxAgeDays") == days


def test_fact_check_tools_keeps_the_pages_before_an_error(site, feed, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "hush-key")
    server = site()
    server.routes["/v1alpha1/claims:search"] = lambda request: (
        (503, "")
        if request.query.get("pageToken")
        else {"claims": [{"text": "Oil rose", "claimReview": [{}]}], "nextPageToken": "2"}
    )
    poll = feed(kind="factchecktools", url=server.url, query="oil").poll()
    assert [row["text"] for row in poll.sightings] == ["Oil rose"]
    assert (poll.problem, poll.transient) == ("The source wire failed: HTTP 503.", True)
