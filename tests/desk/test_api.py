import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import requests

from stancehouse.cli.common import print_json
from stancehouse.cli.main import app
from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.tokens import Tokens
from stancehouse.errors import InputError
from stancehouse.warehouse import compaction, editing
from stancehouse.warehouse.backups import back_up
from stancehouse.warehouse.purging import find_target, purge
from stancehouse.warehouse.reports import claim_reports
from stancehouse.warehouse.restoring import restore

CLAIM, PASSWORD = "The port of Tripoli has closed", "a long pass phrase"


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The ids that the worker was asked to check."""
    ids = []

    def run(_, job):
        ids.extend(job.parameters["request"].contents.claim_ids)

    monkeypatch.setattr(Errands, "_run", run)
    return ids


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def rate(warehouse, claim_id, rating):
    row = {"claim_id": claim_id, "rating": rating, "note": "our source is", "editor": "desk"}
    warehouse.append(ratings=[row])


def follow(url, cursor=None):
    """All the changes after a cursor, two at a time, and the next cursor."""
    claims, more = [], True
    while more:
        page = requests.get(url, {"cursor": cursor, "limit": 2}).json()
        claims += page["claims"]
        cursor, more = page["cursor"], page["more"]
    return claims, cursor


def test_twenty_clients_make_one_sighting_and_get_the_rating(dashboard, warehouse, asked, capsys):
    url = f"{dashboard()}/api/claims"
    body = {
        "text": CLAIM,
        "date": "2025-03-10",
        "origin_url": "https://a.example/1",
        "truth": False,
    }
    with ThreadPoolExecutor(20) as clients:
        replies = list(clients.map(lambda _: requests.post(url, json=body).json(), range(20)))
    claim_id = replies[0]["claim_id"]
    ids = {"claim_id": claim_id, "rumour_id": claim_id}
    assert replies == [ids | {"status": "pending", "editor_rating": None}] * 20
    stored = f"SELECT claim_date, origin_url, truth FROM {warehouse.stored_rows('sightings')}"
    assert warehouse.query(stored).rows() == [(date(2025, 3, 10), "https://a.example/1", False)]
    assert set(asked) == {claim_id}

    rate(warehouse, claim_id, "false")
    evidence = [{"document_id": "d", "published": date(2025, 3, 9), "probability": 0.9}]
    verdict = {"claim_id": claim_id, "verdict": "refuted", "confidence": 0.8, "evidence": evidence}
    warehouse.append(verdicts=[verdict], checks=[{"claim_id": claim_id, "status": "checked"}])
    again = requests.post(url, json={"text": f"{CLAIM.upper()}!"}).json()
    assert again == ids | {"status": "checked", "editor_rating": "false"}
    report = requests.get(f"{url}/{claim_id}")
    print_json(claim_reports(warehouse, [claim_id]))
    assert report.json() == json.loads(capsys.readouterr().out)
    assert report.json()["evidence"][0]["published"] == "2025-03-09"
    assert "our source" not in report.text + requests.get(url).text
    described = requests.get(url.replace("claims", "openapi.json")).json()
    assert set(described["paths"]) == {"/api/claims", "/api/claims/{claim_id}"}
    assert set(described["components"]["schemas"]["Report"]["properties"]) == set(report.json())


def test_bad_requests_get_json_and_store_nothing(dashboard, warehouse):
    url, as_json = f"{dashboard()}/api/claims", {"Content-Type": "application/json"}
    good = {"text": CLAIM}
    for status, cause, sent in (
        (422, "text: Field required", {"json": {}}),
        (422, "no words", {"json": {"text": "123"}}),
        (422, "2000", {"json": {"text": "a" * 2001}}),
        (422, "text", {"json": {"text": "half \ud800 a pair"}}),
        (422, "claimnt: there is no such field", {"json": good | {"claimnt": "A"}}),
        (422, "no such field", {"json": good | {"claim": "Oil rose"}}),
        (422, "2024-12-31", {"json": good | {"date": "01/02/2024"}}),
        (422, "2024-12-31", {"json": good | {"date": "soon"}}),
        (422, "neither true nor false", {"json": good | {"truth": "perhaps"}}),
        (422, "not valid JSON", {"data": "{", "headers": as_json}),
        (413, "Content-Length", {"data": iter([b"{}"]), "headers": as_json}),
        (415, "Content-Type", {"data": json.dumps(good)}),
        (403, "another site", {"json": good, "headers": {"Origin": "https://other.example"}}),
        (403, "another site", {"json": good, "headers": {"Sec-Fetch-Site": "same-site"}}),
        (400, "Unknown host", {"json": good, "headers": {"Host": "rebound.example"}}),
        (401, "wrong", {"json": good, "headers": bearer("guess")}),
    ):
        reply = requests.post(url, **sent)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    for path, status in (("/none", 404), ("/a'%00", 404), ("?cursor=x", 422), ("?limit=0", 422)):
        reply = requests.get(url + path)
        assert (reply.status_code, list(reply.json())) == (status, ["detail"])
    assert warehouse.ledger.present() == []


def test_beyond_loopback_only_a_current_token_opens_it(
    dashboard, visitor, warehouse, capsys, tmp_path
):
    workspace = warehouse.workspace
    workspace.settings_file.write_text('[dashboard]\nallowed_hosts = ["desk.example"]')
    accounts, tokens = Accounts(workspace), Tokens(workspace)
    accounts.add("night-desk", PASSWORD, "editor")
    accounts.add("labeller", PASSWORD, "annotator")

    def users(*words):
        app(["users", *words, "-w", str(workspace.root)], standalone_mode=False)
        return capsys.readouterr().out.removesuffix("\n")

    replaced, token, own = (users("token", name) for name in ("tipline", "tipline", "night-desk"))
    with pytest.raises(InputError, match="annotator"):
        users("token", "labeller")
    editor = visitor(dashboard())
    editor.post("/sign-in", name="night-desk", password=PASSWORD)
    assert editor.get("/claims", allow_redirects=False).status_code == 200
    assert editor.get("/api/claims").status_code == 401
    url = f"{editor.url}/api/claims"
    assert requests.post(url, json={"text": CLAIM}, headers=bearer(token)).ok
    assert warehouse.query("SELECT channel FROM sightings").item() == "api:tipline"
    page = requests.get(f"{editor.url}/claims", headers=bearer(token), allow_redirects=False)
    assert page.status_code == 303

    with ThreadPoolExecutor(60) as guessers:
        wrong = [guessers.submit(requests.get, url, headers=bearer(replaced)) for _ in range(60)]
        assert requests.get(url, headers=bearer(own)).ok
        assert {one.result().status_code for one in wrong} == {401}
    waits = [one.result().elapsed.total_seconds() for one in wrong]
    assert 1 <= min(waits) <= max(waits) < 10

    back_up(warehouse, tmp_path / "backup")
    kept = tmp_path / "backup" / "tokens.json"
    assert "tipline" in kept.read_text()
    assert token not in kept.read_text()
    assert kept.stat().st_mode & 0o077 == 0
    accounts.remove("night-desk")
    accounts.add("night-desk", PASSWORD, "editor")
    assert tokens.holder(own) is None
    assert json.loads(users("tokens", "--json"))["name"] == "tipline"
    users("revoke", "tipline")
    assert tokens.holder(token) is None


def test_a_cursor_misses_no_change_and_outlives_compaction(dashboard, warehouse, monkeypatch):
    url = f"{dashboard()}/api/claims"
    nothing, cursor = follow(url)
    assert nothing == []
    ids = [editing.submit(warehouse, f"Bread costs {n} pounds", None) for n in range(5)]
    claims, cursor = follow(url, cursor)
    assert [one["claim_id"] for one in claims] == ids
    # These three rows have one row_id, and a page ends among them.
    warehouse.append(
        ratings=[{"claim_id": ids[0], "rating": "false"}],
        checks=[{"claim_id": ids[1], "status": "failed"}],
        triage=[{"claim_id": ids[2], "dismissed": True}],
    )
    expected = {(ids[0], "pending", "false"), (ids[1], "failed", None), (ids[2], "dismissed", None)}

    def changed():
        claims, _ = follow(url, cursor)
        return sorted((one["claim_id"], one["status"], one["editor_rating"]) for one in claims)

    with monkeypatch.context() as patch:
        midway = []
        patch.setattr(compaction.time, "sleep", lambda _: midway.append(changed()))
        compaction.compact(warehouse)
    assert midway[0] == changed() == sorted(expected)
    _, last = follow(url, cursor)
    assert follow(url, last) == ([], last)


def test_it_tells_of_a_loss_a_restore_and_a_purge(dashboard, warehouse, tmp_path, short_grace):
    url = f"{dashboard()}/api/claims"
    claim_id = requests.post(url, json={"text": CLAIM}).json()["claim_id"]
    rate(warehouse, claim_id, "true")
    back_up(warehouse, tmp_path / "backup")
    _, before = follow(url)
    rate(warehouse, claim_id, "false")
    _, after = follow(url)

    shutil.rmtree(warehouse.commits / warehouse.ledger.latest())
    replies = (requests.get(url), requests.get(f"{url}/{claim_id}"))
    for reply in (*replies, requests.post(url, json={"text": CLAIM})):
        assert (reply.status_code, "restore" in reply.json()["detail"]) == (503, True)

    restore(warehouse.workspace, tmp_path / "backup", replace=True)
    requests.post(url, json={"text": "Oil rose by a tenth"})
    assert requests.get(url, {"cursor": after}).status_code == 410
    assert [one["claim"] for one in follow(url, before)[0]] == ["Oil rose by a tenth"]

    purge(warehouse, find_target(warehouse, claim_id))
    assert requests.get(url, {"cursor": before}).status_code == 410
    assert requests.post(url, json={"text": CLAIM}).status_code == 410
    assert requests.get(f"{url}/{claim_id}").status_code == 404
