import json
from datetime import datetime

import pytest

from stancehouse.claims.files import claims_in, read_claims
from stancehouse.claims.intake import IntakeOptions, typed_claims
from stancehouse.claims.ratings import map_rating
from stancehouse.errors import InputError


def seen(claim):
    (sighting,) = typed_claims([claim], "test").sightings
    return sighting


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("أعلنت الحكومة  إغلاق المطار.", "اعلنتْ الحكـومة اغلاق المطار", True),
        ("Oil ROSE, again", " “oil rose ,again.” ", True),
        ("Oil rose", "A viral post claims that oil rose", True),
        ("It was -5 degrees", "It was 5 degrees", False),
        ("It cost 1.5 million", "It cost 15 million", False),
    ],
)
def test_spelling_does_not_make_a_new_claim_but_meaning_does(one, other, same):
    assert (seen(one)["claim_id"] == seen(other)["claim_id"]) == same


@pytest.mark.parametrize(
    ("claim", "statement"),
    [
        ("Posts on Facebook falsely claim the port closed", "the port closed"),
        ("Is it true that the port closed?", "the port closed"),
        ("Has Nouran raised fuel prices?", "Nouran has raised fuel prices"),
        ("Will the museum charge a fee?", "the museum will charge a fee"),
        ("نشرت حسابات خبرا ادعت فيه أن المطار أغلق أبوابه", "المطار أغلق أبوابه"),
        ("هل ارتفع سعر الخبز؟", "ارتفع سعر الخبز"),
        ("The mayor claims that the port closed", "The mayor claims that the port closed"),
    ],
)
def test_framing_comes_off_and_the_original_stays(claim, statement):
    assert (seen(claim)["text"], seen(claim)["original"]) == (statement, claim)


@pytest.mark.parametrize(
    ("claim", "flags"),
    [
        ("Video shows a flood in the market", ["media"]),
        ("A photo claims that the market flooded", ["media"]),
        ("مقطع فيديو لفيضان في السوق", ["media"]),
        ("ارتفعت الأسعار بصورة كبيرة في مدينة صور", []),
        ("The mayor should resign", ["opinion"]),
        ("The mayor should resign for what he said", ["opinion"]),
        ("The governor said that the mayor should resign", []),
        ("قال المحافظ إن العمدة يجب أن يستقيل", []),
        ("The mayor opened the bridge and raised taxes", ["several_facts"]),
        ("افتتح الوزير الجسر ورفع الضرائب", ["several_facts"]),
        ("Trinidad and Tobago won the cup", []),
        ("الوزارة تتهم الشركة بالتلاعب", ["accusation"]),
        ("The ministry denies closing the port", ["denial"]),
        ("The port closed today", ["recent"]),
        ("Who closed the port?", ["open_question"]),
        ("Le président a démissionné hier soir", ["other_language"]),
        ("Президент ушёл в отставку", ["other_language"]),
    ],
)
def test_flags(claim, flags):
    assert seen(claim)["flags"] == flags


REPLY = {
    "claims": [
        {
            "text": "وصول طائرات جديدة",
            "claimReview": [
                {
                    "title": "هذه الصور قديمة",
                    "textualRating": "زائف",
                    "languageCode": "en",
                    "url": "https://r.example/1",
                }
            ],
        }
    ]
}


@pytest.mark.parametrize(("trusted", "truth"), [(False, None), (True, False)])
def test_a_saved_reply_keeps_its_rating_which_is_truth_only_when_trusted(trusted, truth):
    (row,) = claims_in(
        json.dumps(REPLY).encode(), "a.json", IntakeOptions(trust_ratings=trusted)
    ).sightings
    assert (row["rating"], row["mapped_rating"], row["truth"]) == ("زائف", "false", truth)
    assert (row["language"], row["flags"]) == ("ar", ["media"])


def test_a_paragraph_that_mentions_a_rating_is_not_mapped():
    assert map_rating("It is false to say that this is misleading") is None


def test_a_data_feed_may_lack_items_and_wrap_objects_in_lists():
    review = {"@type": "ClaimReview", "claimReviewed": "Oil rose", "author": [{"name": "Desk"}]}
    feed = json.dumps({"dataFeedElement": [{}, {"item": None}, {"item": [review]}]}).encode()
    (row,) = claims_in(feed, "data.json", IntakeOptions()).sightings
    assert row["reviewer"] == "Desk"
    with pytest.raises(InputError, match="cut short"):
        claims_in(feed[:-9], "data.json", IntakeOptions())


def test_keywords_match_under_clitics():
    options = IntakeOptions(include=("حكومة",), exclude=("كرة القدم",))
    lines = "قرار للحكومة بشأن الخبز\nالحكومة تدعم كرة القدم\nارتفع النفط".encode()
    assert [row["line"] for row in claims_in(lines, "a.txt", options).sightings] == [1]


def test_every_real_page_and_feed_gives_claims(public_data):
    folder = public_data / "claim-files"
    paths = [
        *folder.glob("claimreview-pages/*"),
        *folder.glob("feeds/*.rss"),
        *folder.glob("feeds/*.atom"),
    ]
    assert len(paths) == 22
    assert all(read_claims(path, IntakeOptions()).sightings for path in paths)


def test_today_said_on_another_day_is_another_sighting(monkeypatch):
    claims = ("The port closed today", "The port closed")
    before = [seen(claim)["sighting_id"] for claim in claims]
    monkeypatch.setattr("stancehouse.claims.intake.now", lambda: datetime(2001, 1, 1))
    assert [seen(claim)["sighting_id"] in before for claim in claims] == [False, True]
