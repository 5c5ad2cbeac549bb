"""A report of a similar event refutes nothing."""

from datetime import date

import pytest
from verdict.pages import HIGH, conflicting, debunking, weighed

from stancehouse.verdict.evidence import Claim
from stancehouse.verdict.stated_dates import stated_date

MADE_ON = date(2027, 1, 3)
FIRE = "A fire killed five at a factory in Port Selim on Monday"
ARABIC_FIRE = "مقتل خمسة في حريق مصنع بمدينة نوران"


@pytest.mark.parametrize(
    ("claim", "says", "verdict"),
    [
        (FIRE, "A factory fire in Port Darwa killed two on Monday.", "unverified"),
        (FIRE, "Nobody died in Port Selim's factory fire.", "refuted"),
        (FIRE, "لم يقتل أحد في حريق مصنع بورسليم.", "refuted"),
        ("The Marwan Bridge reopened", "The Darwa Bridge stays shut.", "unverified"),
        ("The Marwan Bridge reopened", "Marwan stays shut.", "refuted"),
        ("Prices rose in Italy in March", "Italy's prices fell.", "refuted"),
        ("Prices Rose In Every Shop", "Food got cheaper.", "refuted"),
        (ARABIC_FIRE, "قتل اثنان في حريق مصنع بمدينة قرنايا.", "unverified"),
        (ARABIC_FIRE, "لم يقتل أحد في حريق المصنع بنوران.", "refuted"),
        (ARABIC_FIRE, "Nobody died in the factory fire in Nouran.", "refuted"),
        ("اندلع حريق في مصنع في نوران أمس", "اندلع حريق في مصنع في قرنايا.", "unverified"),
        ("ارتفع الخبز في بلدة عين الصفصاف", "انخفض الخبز في عين الزيتون.", "unverified"),
        ("ارتفع سعر الخبز 20 في المئة", "انخفض سعر الخبز 5%.", "refuted"),
    ],
)
def test_a_conflicting_report_must_have_the_claims_place_or_name(claim, says, verdict):
    report = conflicting(1, says=says, text=says, **HIGH)
    assert weighed(report, Claim(claim)).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Pilots struck on 28 December 2026", date(2026, 12, 28)),
        ("Pilots struck on Monday, 28 December", date(2026, 12, 28)),
        ("Pilots struck on December 28th, 2026", date(2026, 12, 28)),
        ("Pilots struck in March 2026", date(2026, 3, 1)),
        ("Fares fell in 2025", date(2025, 1, 1)),
        ("أضرب الطيارون يوم ٢٨ ديسمبر ٢٠٢٦", date(2026, 12, 28)),
        ("أضرب الطيارون في 28 كانون الأول/ديسمبر 2026", date(2026, 12, 28)),
        ("Pilots will strike on 28 December 2026", None),
        ("Pilots strike on 28 January 2027", None),
        ("سيضرب الطيارون يوم 28 ديسمبر 2026", None),
        ("Pilots struck on 28 routes", None),
    ],
)
def test_the_date_that_a_claim_states(claim, expected):
    assert stated_date(claim, MADE_ON) == expected


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        (conflicting(2, published=date(2026, 6, 1)), "unverified"),
        (conflicting(2, published=date(2026, 12, 28)), "refuted"),
        (conflicting(2), "refuted"),
        (debunking(1, published=date(2026, 6, 1)), "refuted"),
    ],
)
def test_a_conflicting_report_must_not_predate_the_event(evidence, verdict):
    claim = Claim("Pilots struck on 28 December 2026", made_on=MADE_ON)
    assert weighed(evidence, claim).verdict == verdict


def test_a_debunk_need_not_name_the_place():
    assert weighed(debunking(1), Claim(FIRE)).verdict == "refuted"
