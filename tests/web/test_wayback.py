import json
from datetime import UTC, date, datetime
from email.utils import format_datetime

import pytest
from loopback import article
from stories import AGREES, DISAGREES
from surroundings import Clock, resolve_only

from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.wayback import Wayback

URL = "https://news.example/plant"
INDEX = "/cdx/search/cdx"
MARCH, MAY = "20250311235959", "20250502080000"


class Archive:
    """The Wayback Machine's index and captures, for one page."""

    def __init__(self, server):
        self.server = server
        server.routes[INDEX] = self._index
        for timestamp, text in ((MARCH, AGREES), (MAY, DISAGREES)):
            moment = datetime.strptime(timestamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            headers = {"Memento-Datetime": format_datetime(moment, usegmt=True)}
            self.serve(timestamp, (200, article(text), headers))

    def serve(self, timestamp, reply):
        self.server.routes[f"/web/{timestamp}id_/{URL}"] = reply

    def _index(self, request):
        asked = request.query
        last = asked.get("to", "").ljust(14, "9")
        rows = [[timestamp, URL] for timestamp in (MARCH, MAY) if timestamp <= last]
        return json.dumps([asked["fl"].split(","), rows[-1]] if rows else [])


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def archive(site, monkeypatch, clock):
    resolve_only(monkeypatch, {"wiki.desk.example": "127.0.0.1"})
    return Archive(site())


@pytest.fixture
def wayback(archive, tmp_path):
    def make(**fetch):
        settings = Settings(wayback={"base_url": archive.server.url}, fetch=fetch)
        return Wayback(settings, State(tmp_path / "state"))

    return make


@pytest.mark.parametrize(
    ("until", "text", "captured"),
    [
        (None, DISAGREES, date(2025, 5, 2)),
        (date(2025, 5, 1), AGREES, date(2025, 3, 11)),
        (date(2025, 3, 11), AGREES, date(2025, 3, 11)),
    ],
)
def test_the_last_capture_by_a_day_is_read_under_the_pages_address(wayback, until, text, captured):
    capture = wayback().fetch(URL, until)
    page = capture.fetched
    assert page.url == page.article.url == URL
    assert page.article.text == text
    assert capture.captured == captured


def test_the_index_is_asked_for_the_last_capture_that_was_a_page(archive, wayback):
    wayback().fetch(URL, date(2025, 5, 1))
    assert archive.server.requests[0].query == {
        "url": URL,
        "output": "json",
        "filter": "statuscode:200",
        "fl": "timestamp,original",
        "limit": "-1",
        "to": "20250501",
    }


def test_no_capture_is_a_lasting_refusal(wayback):
    page, captured = wayback().fetch(URL, date(2025, 3, 10))
    assert page.reason == "the Wayback Machine has no capture by 2025-03-10"
    assert not page.transient
    assert captured is None


def test_a_capture_of_another_page_is_not_taken(archive, wayback):
    assert "no capture" in wayback().fetch("https://news.example/PLANT", None).fetched.reason
    archive.serve(MAY, (302, "", {"Location": f"/web/{MAY}id_/https://news.example/"}))
    assert "another page" in wayback().fetch(URL, None).fetched.reason


def test_a_redirect_to_another_capture_must_stay_within_the_date(archive, wayback):
    archive.serve(MARCH, (302, "", {"Location": f"/web/{MAY}id_/{URL}"}))
    page, captured = wayback().fetch(URL, date(2025, 4, 1))
    assert page.article is None
    assert captured is None
    assert not page.transient
    assert "after 2025-04-01" in page.reason


def test_a_redirect_to_an_earlier_capture_gives_its_day(archive, wayback):
    archive.serve(MAY, (302, "", {"Location": f"/web/{MARCH}id_/{URL}"}))
    assert wayback().fetch(URL, None).captured == date(2025, 3, 11)


def test_the_archives_own_page_is_no_capture(archive, wayback):
    archive.serve(MAY, article("Our services are offline for maintenance until the evening."))
    page = wayback().fetch(URL, None).fetched
    assert page.article is None
    assert page.transient


@pytest.mark.parametrize(
    ("reply", "reason", "transient"),
    [
        ((403, "org.archive.AdministrativeAccessControlException: Blocked"), "withholds", False),
        (
            (503, "", {"X-Archive-Wayback-Runtime-Error": "RobotAccessControlException"}),
            "withholds",
            False,
        ),
        ("", "no capture", False),
        ((504, ""), "HTTP 504", True),
        ("<html>Offline</html>", "not what it documents", True),
        ('[["timestamp"], [7]]', "not what it documents", True),
    ],
)
def test_the_indexs_failures_have_reasons(archive, wayback, reply, reason, transient):
    archive.server.routes[INDEX] = reply
    page = wayback().fetch(URL, None).fetched
    assert reason in page.reason
    assert page.transient == transient
    assert page.status is None


def test_separate_clients_share_one_pace(archive, wayback):
    for _ in range(3):
        wayback().fetch(URL, None)
    first, _, third = (asked.at for asked in archive.server.requests if asked.path == INDEX)
    assert third - first > 4.5


@pytest.mark.parametrize(("headers", "seconds"), [({}, 60), ({"Retry-After": "200"}, 200)])
def test_a_429_holds_every_client_back(archive, wayback, clock, headers, seconds):
    archive.serve(MAY, (429, "", headers))
    assert wayback().fetch(URL, None).fetched.transient
    refused_at = archive.server.requests[-1].at
    assert wayback().fetch(URL, date(2025, 4, 1)).fetched.transient
    clock.skip(seconds - 5)
    assert wayback().fetch(URL, date(2025, 4, 1)).captured
    assert archive.server.requests[2].at - refused_at >= seconds


def test_an_archive_that_is_down_is_not_asked_for_every_page(archive, wayback):
    archive.server.routes[INDEX] = (502, "")
    client = wayback()
    assert all(client.fetch(f"{URL}/{n}", None).fetched.transient for n in range(9))
    assert len(archive.server.requests) == 5


@pytest.mark.parametrize("name", ["127.0.0.1", "[::1]", "wiki.desk.example", "wiki", "wiki.local"])
def test_a_private_address_is_not_sent(archive, wayback, name):
    assert wayback().fetch(f"http://{name}/drafts", None).fetched.barred
    assert not archive.server.requests


def test_an_allowed_network_is_sent_but_never_a_password(archive, wayback):
    wayback(allowed_networks=["127.0.0.0/8"]).fetch("http://desk:hush@127.0.0.1/a#top", None)
    assert archive.server.requests[0].query["url"] == "http://127.0.0.1/a"


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("", "not an http or https address"),
        ("ftp://news.example/a", "not an http or https address"),
        ("http://[news/a", "not an http or https address"),
        ("http://a..b/", "the Wayback Machine has no capture"),
    ],
)
def test_a_bad_address_has_a_reason(wayback, url, reason):
    assert wayback().fetch(url, None).fetched.reason == reason
