import io
import json
from datetime import date, datetime

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from stancehouse.claims.claim_review import claim_review, missing_settings
from stancehouse.claims.headlines import feed_rows
from stancehouse.claims.ratings import map_rating
from stancehouse.claims.reviews import data_feed_rows, page_rows, review_rows
from stancehouse.errors import InputError
from stancehouse.settings import DeskSettings

CLAIM = "The salt mills shut"
ORIGIN = "https://gossip.example/mills"
REVIEW = {"@type": "ClaimReview", "claimReviewed": CLAIM, "url": "https://desk.example/mills"}


def feed(item):
    return (
        '<rss version="2.0" xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0">'
        f"<channel><link>https://quay.example/</link><item>{item}</item></channel></rss>"
    ).encode()


def column(rows, name):
    return [row.values.get(name) for row in rows]


def page(body):
    head = '<link rel="canonical" href="https://desk.example/ar/mills">'
    return f"<html><head>{head}</head><body><p>Checked</p>{body}</body></html>".encode()


def script(content):
    return f'<script type="application/ld+json">{content}</script>'


@pytest.mark.parametrize(
    ("item", "claim", "origins"),
    [
        (
            "<title>Mills shut - for good - Gossip - Daily</title>"
            "<link>https://news.google.com/rss/articles/CBMiXyz</link>"
            '<source url="https://gossip.example">Gossip - Daily</source>',
            "Mills shut - for good",
            ["https://gossip.example"],
        ),
        (
            "<title>أغلقت المطاحن | الثرثار</title><link>https://gather.example/9</link>"
            '<source url="https://gossip.example">الثرثار</source>',
            "أغلقت المطاحن",
            ["https://gossip.example"],
        ),
        (
            "<title>Mills shut - minister</title><link>https://quay.example/9</link>"
            '<source url="https://gossip.example/rss">Gossip</source>',
            "Mills shut - minister",
            ["https://quay.example/9", "https://gossip.example/rss"],
        ),
        (
            "<title>Mills shut</title><link>https://feedproxy.google.com/~r/x/9</link>"
            f"<feedburner:origLink>{ORIGIN}</feedburner:origLink>",
            "Mills shut",
            [ORIGIN],
        ),
        ("<title>Mills shut</title><link>/9</link>", "Mills shut", ["https://quay.example/9"]),
        (
            "<description><![CDATA[<p>Mills <b>sh</b>ut</p><p>Bread is dear<br>Salt too</p>]]>"
            "</description>",
            "Mills shut\nBread is dear\nSalt too",
            [""],
        ),
    ],
)
def test_a_feeds_claim_and_origins(item, claim, origins):
    rows = feed_rows(feed(item), "feed")
    assert (set(column(rows, "claim")), column(rows, "origin_url")) == ({claim}, origins)


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Wed, 01 Jan 2025 00:10:00 +0400", date(2025, 1, 1)),
        ("Tue, 31 Dec 2024 23:10:00 -0800", date(2024, 12, 31)),
        ("2025-01-01T00:10:00+04:00", date(2025, 1, 1)),
        ("17 فبراير 2025", date(2025, 2, 17)),
        ("05/06/2025", None),
    ],
)
def test_a_feeds_day_is_the_day_as_written(written, day):
    rows = feed_rows(feed(f"<title>Mills shut</title><pubDate>{written}</pubDate>"), "feed")
    assert column(rows, "claim_date") == [day]


def test_an_old_feed_may_declare_a_character():
    declared = b'<!DOCTYPE rss [\n<!ENTITY pound "&#163;">\n]>\n'
    rows = feed_rows(declared + feed("<title>Salt costs &pound;9</title>"), "feed")
    assert column(rows, "claim") == ["Salt costs £9"]


@pytest.mark.parametrize(
    ("item", "origins"),
    [
        ({"@type": "CreativeWork", "url": ORIGIN}, [ORIGIN]),
        ({"@id": ORIGIN}, [ORIGIN]),
        (ORIGIN, [ORIGIN]),
        ({"url": REVIEW["url"], "author": {"sameAs": "https://wiki.example/miller"}}, [None]),
        ({"appearance": f"{ORIGIN}?a=1&region=2&amp;b=3"}, [f"{ORIGIN}?a=1&region=2&b=3"]),
        (
            {"appearance": [{"url": "https://b.example"}, ORIGIN], "firstAppearance": ORIGIN},
            [ORIGIN, "https://b.example"],
        ),
    ],
)
def test_a_review_keeps_every_origin(item, origins):
    assert column(review_rows(REVIEW | {"itemReviewed": item}), "origin_url") == origins


RATED = REVIEW | {"reviewRating": {"name": "False"}, "author": {"name": "Desk"}}
EXPANDED = {
    "@type": ["http://schema.org/ClaimReview"],
    "http://schema.org/claimReviewed": [{"@value": CLAIM, "@language": "en"}],
    "http://schema.org/url": [{"@id": REVIEW["url"]}],
    "http://schema.org/reviewRating": [{"http://schema.org/alternateName": [{"@value": "False"}]}],
    "http://schema.org/author": [{"http://schema.org/name": [{"@value": "Desk"}]}],
}
UNSTATED = {key: value for key, value in RATED.items() if key != "claimReviewed"}


@pytest.mark.parametrize(
    "body",
    [
        script(json.dumps(RATED | {"@type": "https://schema.org/ClaimReview"})),
        script(json.dumps(RATED | {"@type": "schema:ClaimReview", "url": "/mills"})),
        script(json.dumps(RATED | {"url": "../mills"})),
        script(json.dumps({"@type": "NewsArticle", "hasPart": [{"review": RATED}]})),
        script(json.dumps({"@type": "Claim", "text": CLAIM, "review": UNSTATED})),
        script(json.dumps(EXPANDED)),
        script(json.dumps(RATED | {"author": {"@id": "#us"}}))
        + script(json.dumps({"@graph": [{"@id": "#us", "name": "Desk"}]})),
        script(f"/*<![CDATA[*/ {json.dumps(RATED, indent=1)} /*]]>*/"),
        script(f"// <![CDATA[\n{json.dumps(RATED, indent=1)};\n// ]]>"),
        script(f"<!-- {json.dumps(RATED)} -->"),
        f"""<div itemscope itemtype="https://schema.org/ClaimReview">
        <a itemprop="url" href="/mills">Link</a><h2 itemprop="claimReviewed">{CLAIM}</h2>
        <div itemprop="author" itemscope><meta itemprop="name" content="Desk"></div>
        <div itemprop="reviewRating" itemscope><b itemprop="alternateName">False</b></div></div>""",
        f"""<div vocab="https://schema.org/" typeof="ClaimReview">
        <a property="url" href="/mills">Link</a><h2 property="claimReviewed">{CLAIM}</h2>
        <div property="author" typeof="Organization"><b property="name">Desk</b></div>
        <div property="reviewRating" typeof="Rating"><b property="name">False</b></div></div>""",
    ],
)
def test_every_shape_of_claim_review_says_the_same(body):
    (row,) = page_rows(page(body))
    said = [row.values[name] for name in ("claim", "review_url", "reviewer", "rating")]
    assert said == [CLAIM, REVIEW["url"], "Desk", "False"]


def test_broken_json_ld_is_left_out_under_its_pages_name():
    (row,) = page_rows(page(script('{"@type": "ClaimReview", ')), name="mills.html")
    assert "mills.html" in row.problem


KEYS = st.sampled_from(["@id", "@type", "@list", "url", "author", "itemReviewed", "appearance"])
LEAVES = st.sampled_from([None, 1, "", "#a", "ClaimReview", "http://[", ORIGIN])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@seed(1)
@given(st.dictionaries(KEYS, VALUES))
def test_odd_properties_do_not_cost_a_review_its_claim(odd):
    review = odd | {"@type": "ClaimReview", "claimReviewed": CLAIM}
    assert CLAIM in column(review_rows(review, "https://desk.example/"), "claim")


@pytest.mark.parametrize("other", [{"items": [REVIEW]}, [REVIEW], {"dataFeedElement": [{"a": 1}]}])
def test_json_of_another_shape_is_no_data_feed(other):
    with pytest.raises(InputError, match="not a Data Commons feed"):
        list(data_feed_rows(io.BytesIO(json.dumps(other).encode()), "data.json"))


def test_half_a_character_costs_a_data_feed_only_that_character():
    claims = [f"{'😀' * n} \udc00 \ud83d \\udc00" for n in range(400)]
    elements = [{"item": REVIEW | {"claimReviewed": claim}} for claim in claims]
    stream = io.BytesIO(json.dumps({"dataFeedElement": elements}).encode())
    assert column(data_feed_rows(stream, "data.json"), "claim") == [
        f"{'😀' * n} \ufffd \ufffd \\udc00" for n in range(400)
    ]


def test_a_data_feed_may_have_one_element_or_none():
    for elements, claims in [({"item": REVIEW}, [CLAIM]), ([], [])]:
        stream = io.BytesIO(json.dumps({"dataFeedElement": elements}).encode())
        assert column(data_feed_rows(stream, "data.json"), "claim") == claims


@pytest.mark.parametrize(
    ("mapped", "ratings"),
    [
        ("false", ["شائعة", "إشاعة", "صورة مفبركة", "الخبر غير صحيح", "Fake news", "False / زائف"]),
        ("misleading", ["خادعة", "خارج السياق", "Altered video", "Context missing", "عنوان مضلل"]),
        ("partly true", ["نصف صحيح", "صحيحة جزئياً", "Half-True", "Partially false"]),
        ("true", ["معلومة صحيحة", "True."]),
        (None, ["صورة حقيقية", "Not fake", "True/False", "True (in 1990)", "Video", "ليس زائفا"]),
    ],
)
def test_ratings_map_in_their_usual_forms(mapped, ratings):
    assert {rating: map_rating(rating) for rating in ratings} == dict.fromkeys(ratings, mapped)


def exported(desk=None, **changes):
    rated = {
        "claim_id": "c1",
        "text": CLAIM,
        "rating": "false",
        "recorded_at": datetime(2025, 2, 1),
    }
    unknown = dict.fromkeys(["origin_url", "claimant", "claim_date"])
    return claim_review(rated | unknown | changes, desk or DeskSettings())


def test_an_exported_review_has_a_scale_and_an_author():
    desk = DeskSettings(name="Desk", review_url="https://desk.example/c/{claim_id}")
    review = exported(desk)
    assert review["author"]["url"] == "https://desk.example/"
    scale = [review["reviewRating"][name] for name in ("ratingValue", "worstRating", "bestRating")]
    assert scale == [1, 1, 5]
    assert "ratingValue" not in exported(rating="satire")["reviewRating"]
    assert (missing_settings(desk), missing_settings(DeskSettings())) == (
        [],
        ["name", "review_url"],
    )


@pytest.mark.parametrize(
    ("claimant", "kind"),
    [
        ("Ministry of Supply", "Organization"),
        ("وزارة التموين", "Organization"),
        ("المتحدث باسم وزارة التموين", "Person"),
        ("A miller", "Person"),
    ],
)
def test_a_ministry_is_no_person(claimant, kind):
    assert exported(claimant=claimant)["itemReviewed"]["author"]["@type"] == kind
