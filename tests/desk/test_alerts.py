import logging
import re
import smtplib
from concurrent.futures import ThreadPoolExecutor
from email import message_from_string, policy
from unittest.mock import MagicMock

import pytest
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram

from stancehouse.alerts import Changed, News, inert, send
from stancehouse.claims.intake import typed_claims
from stancehouse.errors import NothingAnsweredError
from stancehouse.flows.checking import weigh
from stancehouse.flows.collecting import collect
from stancehouse.tasks.alerting import send_alerts
from stancehouse.tasks.tally import Tally
from stancehouse.warehouse.alerting import enrol_addresses
from stancehouse.warehouse.purging import find_target, purge
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

CLAIM, SECRET = "The port of Tripoli has closed", "s3cretpath"
HOSTILE = (
    "<!here> @channel <b>Oil</b> *rose* [now](https://bad.example/x) at www.bad.\u200bexample\n"
    "&lt;!here&gt; 10.0.0.1 /start tel:123"
)


class Hook:
    """A webhook on loopback."""

    def __init__(self, site):
        self.site, self.up, self.messages = site, True, []
        self.address = f"{site.url.replace('http', 'json')}/{SECRET}"
        site.routes[f"/{SECRET}"] = self._answer

    def _answer(self, request):
        if not self.up:
            return 500, ""
        self.messages.append(request.json)
        return {}

    def heard(self):
        """The lines that have come since the last call."""
        lines = [line for one in self.messages for line in one["message"].splitlines()]
        self.messages.clear()
        return lines


def configure(warehouse, *hooks, more=""):
    addresses = [hook.address for hook in hooks]
    warehouse.workspace.settings_file.write_text(f"[alerts]\naddresses = {addresses}\n{more}")


def run(warehouse, failing=(), answering=()):
    """What a run does about alerts, under the settings as they now stand."""
    fresh, tally = Warehouse(Workspace(warehouse.workspace.root)), Tally()
    tally.failing_engines, tally.answering_engines = dict.fromkeys(failing, ""), set(answering)
    enrol_addresses(fresh)
    send_alerts(fresh, tally)


def see(warehouse, *texts, channel="tips"):
    sightings = typed_claims(texts, channel).sightings
    warehouse.append(sightings=sightings)
    return [row["claim_id"] for row in sightings]


def judge(warehouse, claim_ids, *verdicts):
    for verdict in verdicts:
        warehouse.append(verdicts=[{"claim_id": one, "verdict": verdict} for one in claim_ids])


def test_each_address_hears_once_and_none_hears_a_backlog(warehouse, site, capsys, caplog):
    caplog.set_level(logging.DEBUG, "apprise")
    steady, shaky = Hook(site()), Hook(site())
    ids = see(warehouse, CLAIM)
    judge(warehouse, ids, "unverified", "supported")
    configure(warehouse, shaky, steady, steady)
    run(warehouse)
    assert steady.heard() == shaky.heard() == []

    shaky.up = False
    judge(warehouse, ids, "refuted")
    with ThreadPoolExecutor(3) as runs:
        list(runs.map(lambda _: run(warehouse, failing=["tavily"]), range(3)))
    failure = "The engine tavily is failing. Run stancehouse status to see why."
    told = [failure, f"Verdict changed from supported to refuted (claim {ids[0]}): “{CLAIM}”"]
    assert steady.heard() == told
    said = capsys.readouterr().err
    assert "No alert reached address 1" in said
    assert SECRET not in said + caplog.text
    assert SECRET.encode() not in warehouse.workspace.state_file.read_bytes()
    shaky.up = True
    run(warehouse, answering=["tavily"])
    assert (steady.heard(), shaky.heard()) == ([], told)
    run(warehouse, failing=["tavily"])
    run(warehouse)
    run(warehouse, failing=["tavily"], answering=["tavily"])
    assert steady.heard() == [failure]

    configure(warehouse)
    run(warehouse)
    judge(warehouse, ids, "disputed")
    configure(warehouse, steady)
    run(warehouse)
    assert steady.heard() == []


def test_a_rated_claim_returns_though_a_command_lacked_the_variable(warehouse, site, monkeypatch):
    hook = Hook(site())
    monkeypatch.setenv("STANCEHOUSE_ALERTS__ADDRESSES", f"nonsense {hook.address}")
    run(warehouse)
    rated, _ = see(warehouse, CLAIM, "Oil rose by a tenth")
    warehouse.append(ratings=[{"claim_id": rated, "rating": "false", "note": "private"}])
    see(warehouse, CLAIM, channel="editor")
    see(warehouse, CLAIM)
    run(warehouse)
    assert hook.heard() == []
    see(warehouse, CLAIM, "Oil rose by a tenth", channel="wire")
    monkeypatch.delenv("STANCEHOUSE_ALERTS__ADDRESSES")
    run(warehouse)
    monkeypatch.setenv("STANCEHOUSE_ALERTS__ADDRESSES", f'["{hook.address}"]')
    run(warehouse)
    run(warehouse)
    assert hook.heard() == [f"Seen again, and rated false by the desk (claim {rated}): “{CLAIM}”"]


def test_a_burst_is_one_digest_without_what_was_purged(warehouse, site, short_grace):
    hook = Hook(site())
    configure(warehouse, hook)
    ids = see(warehouse, CLAIM, *(f"Bread costs {number} pounds" for number in range(2_000)))
    run(warehouse)
    judge(warehouse, ids, "unverified", "refuted")
    hook.up = False
    run(warehouse)
    assert b"Tripoli" not in warehouse.workspace.state_file.read_bytes()
    purge(warehouse, find_target(warehouse, CLAIM))
    hook.up = True
    run(warehouse)
    assert [one["title"] for one in hook.messages] == ["stancehouse: 2,000 verdicts changed"]
    *listed, rest = hook.heard()
    assert ["Bread" in line for line in listed] == [True] * 10
    assert rest == "1,990 more are on the dashboard."


def test_the_flows_send_alerts(warehouse, site, prefect_api):
    hook, root = Hook(site()), str(warehouse.workspace.root)
    configure(warehouse, hook, more=f'[sources.wire]\nurl = "{hook.site.url}/gone"')
    for _ in range(2):
        with pytest.raises(NothingAnsweredError):
            collect(root)
    assert hook.heard() == ["The source wire is failing. Run stancehouse status to see why."]
    judge(warehouse, see(warehouse, CLAIM), "unverified", "refuted")
    weigh(root)
    (line,) = hook.heard()
    assert line.startswith("Verdict changed from unverified to refuted")


def test_a_claim_stays_text_in_every_service(site, monkeypatch):
    server, mail = site(), MagicMock()
    server.routes = {"/T1/B2/C3": "ok", "/bot123456789:abcdefg_hijklmnop/sendMessage": {"ok": True}}
    monkeypatch.setattr(NotifySlack, "webhook_url", server.url)
    monkeypatch.setattr(NotifyTelegram, "notify_url", f"{server.url}/bot")
    monkeypatch.setattr(smtplib, "SMTP", mail)
    mail.return_value.sendmail.return_value = {}
    news, hook = News([], [Changed("1", HOSTILE, "supported", "refuted")], []), Hook(site())
    for address in (
        "slack://T1/B2/C3",
        "tgram://123456789:abcdefg_hijklmnop/42",
        "mailto://127.0.0.1:2525?from=desk@desk.example&to=desk@desk.example",
        hook.address,
    ):
        assert send(address, news) is None
    slack, telegram = (request.json for request in server.requests)
    letter = message_from_string(mail.return_value.sendmail.call_args[0][2], policy=policy.default)
    for text in (
        slack["attachments"][0]["text"],
        telegram["text"],
        letter.get_body().get_content(),
        *hook.heard(),
    ):
        quoted = text.partition("“")[2].partition("”")[0]
        assert "‹b›Oil‹∕b›" in quoted
        assert not re.search(r"[<>@*\[\n]|&lt|://|\.example|0\.0\.|/start|tel:1", quoted), quoted


@pytest.mark.parametrize("text", ["Oil rose 3.5% at 10:30 on 1/2/2025.", "ارتفع سعر الخبز ٤٠٪."])
def test_ordinary_claims_are_quoted_as_they_are(text):
    assert inert(text) == text
