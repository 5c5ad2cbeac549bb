"""Verdicts under the default rule."""

from dataclasses import replace
from datetime import date

import pytest
from verdict.pages import CLAIM, HIGH, agreeing, conflicting, debunking, page, weighed

from stancehouse.dashboards.translation import arabic
from stancehouse.reasons import WORDING
from stancehouse.verdict.evidence import Claim
from stancehouse.verdict.rule import VerdictRule
from stancehouse.verdict.weighing import weigh

EARLIER = {"source": "one.example", "published": date(2024, 1, 1)}
LATER = {"source": "one.example", "published": date(2024, 1, 2)}
CASES = {
    "supported": {
        "two credible voices": agreeing(2, 0.8),
        "one source rated high": agreeing(1, 0.8, **HIGH),
        "twelve against a weak dissent": agreeing(12) + conflicting(1, 0.46),
        "two against a doubtful dissent": agreeing(2, 0.98) + conflicting(1, 0.55),
        "twelve against a conflicting report": agreeing(12) + conflicting(1),
        "twelve against a debunk rated low": agreeing(12) + debunking(1, weight=0.25),
    },
    "refuted": {
        "one sure debunk": debunking(1, 0.85),
        "one Arabic debunk": debunking(1, 0.85, says="ونفت الوزارة الخبر."),
        "a debunk and an unsure rumour": debunking(1, 0.85) + agreeing(1, 0.45),
        "a labelled disagreement": conflicting(1, 1.0, labelled=True),
        "two conflicting reports": conflicting(2, 0.7),
        "a conflicting report rated high": conflicting(1, 0.8, **HIGH),
        "two debunks against the rumour": debunking(2, 0.7) + agreeing(1, 0.98),
        "a publisher's correction": agreeing(1, **EARLIER) + debunking(1, **LATER),
    },
    "disputed": {
        "twelve against a debunk": agreeing(12) + debunking(1, 0.6),
        "twelve against a report rated high": agreeing(12) + conflicting(1, **HIGH),
        "two against a conflicting report": agreeing(2) + conflicting(1),
        "one against one": agreeing(1) + debunking(1),
        "debunks against a source rated high": debunking(3) + agreeing(1, **HIGH),
        "a debunk behind its publisher's report": agreeing(12)
        + conflicting(1, 0.95, source="one.example")
        + debunking(1, 0.7, source="one.example"),
        "a debunk and a follow-up read as agreeing": agreeing(3)
        + debunking(1, **EARLIER)
        + [page(50, "agree", **LATER)],
    },
    "unverified": {
        "nothing": [],
        "discussion": [page(at, "discuss") for at in range(9)],
        "one source": agreeing(1, 1.0),
        "one labelled source": agreeing(1, 1.0, labelled=True),
        "one source with a good record": agreeing(1, 0.95, weight=1.5),
        "one source and a weak voice": [page(1, "agree", 0.95), page(2, "agree", 0.3)],
        "one publisher twice": agreeing(2, source="one.example"),
        "many unsure voices": agreeing(7, 0.75),
        "a sure voice and an unsure one": [page(1, "agree", 0.97), page(2, "agree", 0.55)],
        "many weak voices": agreeing(20, 0.4, weight=1.5),
        "an unsure source rated high": agreeing(1, 0.7, **HIGH),
        "no quotes": agreeing(3, quotes=[]),
        "one conflicting report": conflicting(1, 0.99, weight=1.5),
        "an unsure debunk": debunking(1, 0.7, weight=1.5),
        "a debunk rated mixed": debunking(1, 0.99, weight=0.6),
        "one publisher on both sides": agreeing(1, **LATER) + debunking(1, **LATER),
    },
}


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        pytest.param(evidence, verdict, id=name)
        for verdict, cases in CASES.items()
        for name, evidence in cases.items()
    ],
)
def test_verdicts(evidence, verdict):
    assert weighed(evidence).verdict == verdict


def test_thin_evidence_gives_modest_confidence():
    one, two, many = (weighed(debunking(count, 0.98)).confidence for count in (1, 2, 12))
    assert one <= 0.75
    assert one < two < many <= 0.95


def test_a_word_of_the_claim_itself_is_no_denial():
    claim = Claim("Police seized 40 tonnes of fake medicine")
    report = conflicting(1, says="Police seized 4 tonnes of fake medicine.")
    assert weighed(report, claim).verdict == "unverified"
    assert weighed(debunking(1), claim).verdict == "refuted"


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        (agreeing(2, published=date(2024, 1, 5)), "supported"),
        (agreeing(2, published=date(2020, 1, 5)), "unverified"),
        (agreeing(5), "unverified"),
        (agreeing(2, 1.0, labelled=True, **HIGH), "unverified"),
        (debunking(1), "refuted"),
        (agreeing(2, published=date(2024, 1, 5)) + debunking(1), "disputed"),
    ],
)
def test_a_claim_about_today_is_supported_only_by_recent_dated_pages(evidence, verdict):
    assert weighed(evidence, replace(CLAIM, oldest=date(2024, 1, 1))).verdict == verdict


def test_a_claim_with_an_unbacked_fact_is_unverified():
    claim = replace(CLAIM, facts=["the port closed", "taxes rose"])
    verdict = weigh(claim, agreeing(3, backs=claim.facts[:1]), VerdictRule())
    assert (verdict.verdict, verdict.confidence) == ("unverified", None)
    assert verdict.reasons == (("unbacked_fact", ("taxes rose",)),)
    assert weigh(claim, agreeing(3, backs=claim.facts), VerdictRule()).verdict == "supported"


def test_every_reason_has_its_arabic():
    assert set(WORDING.values()) - arabic().keys() == {WORDING["stated"]}


def test_an_article_dated_only_by_its_last_edit_says_nothing_of_today():
    (page,) = agreeing(1, published=date(2024, 1, 5), **HIGH)
    pages, today = [replace(page, source="wikipedia.org")], replace(CLAIM, oldest=date(2024, 1, 1))
    assert [weighed(pages, claim).verdict for claim in (CLAIM, today)] == [
        "supported",
        "unverified",
    ]
