"""Satire, its copies and the pages that cite it support nothing."""

from dataclasses import replace

import pytest
from verdict.pages import HIGH, agreeing, debunking, page, weighed

from stancehouse.verdict.evidence import Claim


def with_footer(footer, number=1, **changes):
    plain = page(number, "agree", **HIGH, **changes)
    return replace(plain, text=f"{plain.text}\n{footer}")


@pytest.mark.parametrize(
    "footer",
    [
        "This article is satire.",
        "Disclaimer: this is a work of satire and should not be taken seriously.",
        "Note: This story is a parody.",
        "All articles on this site are fictional.",
        "Everything we publish is satire.",
        "The Daily Turnip is a satirical news website.",
        "We are a satirical publication.",
        "Filed under: politics, satire",
        "SATIRE",
        "The news came from a satirical website.",
        "It happened on Monday, according to The Onion.",
        "Source: https://babylonbee.com/news/port",
        "تنويه: هذا المقال ساخر ولا يمت للواقع بصلة.",
        "هذا خبر ساخر.",
        "جميع الأخبار المنشورة هنا ساخرة.",
        "كل ما ينشر هنا من نسج الخيال.",
        "«اللفت اليومي» موقع إخباري ساخر.",
        "نقلاً عن موقع اللفت الساخر.",
        "بحسب شبكة الحدود.",
    ],
)
def test_a_page_that_declares_or_cites_satire_supports_nothing(footer):
    assert weighed([with_footer(footer)]).verdict == "unverified"


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "Satire: port closes"},
        {"title": "Port closes [parody]"},
        {"title": "إغلاق الميناء (خبر ساخر)"},
        {"url": "https://paper.example/satire/port-closes"},
        {"url": "https://paper.example/%D8%B3%D8%A7%D8%AE%D8%B1/1"},
        {"url": "https://www.theonion.com/port-closes"},
        {"rated_satire": True},
        {"title": "Port closes | Satire", "labelled": True},
    ],
)
def test_satire_is_known_by_title_address_and_rating(changes):
    assert weighed(agreeing(1, **HIGH, **changes)).verdict == "unverified"


@pytest.mark.parametrize(
    "footer",
    [
        "This is not satire.",
        "No, this article isn't satire.",
        "The satirist, known for a parody of the mayor, attended.",
        "He wrote for a satirical magazine for ten years.",
        "“This is a parody of justice,” her lawyer said.",
        "Prices from the onion farms rose.",
        "هذا ليس خبراً ساخراً.",
        "هذا الخبر ليس ساخرا.",
        "وحضر الكاتب الساخر الافتتاح.",
        "وعمل سابقاً في مجلة ساخرة.",
        "وأغلقت الحدود أمس.",
    ],
)
def test_a_page_that_only_mentions_satire_counts(footer):
    url = "https://paper.example/news/satire-show-cancelled"
    assert weighed([with_footer(footer, url=url)]).verdict == "supported"


def test_a_report_on_a_satirical_outlet_supports_a_claim_about_it():
    report = with_footer("The Daily Turnip is a satirical news website.")
    assert weighed([report], Claim("The Daily Turnip was sold")).verdict == "supported"


def test_reposts_and_pages_that_name_the_outlet_support_nothing():
    original = with_footer("This article is satire.", source="dailyturnip.example")
    repost = replace(page(1, "agree", **HIGH), document_id="repost", source="mirror.example")
    citing = with_footer("So the Daily Turnip reported.", number=2)
    assert weighed([repost, citing]).verdict == "supported"
    assert weighed([original, repost, citing]).notes.keys() == {"d1", "repost", "d2"}


def test_a_debunk_that_calls_the_story_satire_still_refutes():
    assert weighed(debunking(1, says="This story is satire, from The Onion.")).verdict == "refuted"


def test_a_denial_that_may_be_a_joke_refutes_nothing_but_stops_supported():
    denial = debunking(1, title="Satire: ministry denies everything")
    assert weighed(denial).verdict == "unverified"
    assert weighed(denial + agreeing(3)).verdict == "disputed"
