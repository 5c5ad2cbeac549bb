import json
from datetime import datetime

import pytest

from stancehouse.claims.files import claims_in, read_claims
from stancehouse.claims.intake import IntakeOptions, typed_claims
from stancehouse.claims.ratings import map_rating
from stancehouse.claims.statement import claim_id, verbatim_id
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
        ("Is the new toll bridge really open?", "the new toll bridge is open"),
        ("Was the mayor of Tarsh arrested on Friday?", "the mayor of Tarsh was arrested on Friday"),
        ("Has the bread subsidy just been cut?", "the bread subsidy has just been cut"),
        ("Is Tarsh the largest port in Nouran?", "Tarsh is the largest port in Nouran"),
        ("Is the council raising taxes?", "the council is raising taxes"),
        ("Can raw garlic cure flu?", "raw garlic can cure flu"),
        ("Did the dam burst?", "the dam did burst"),
        ("Do phone masts harm bees?", "phone masts harm bees"),
        ("The mayor claims that the port closed", "The mayor claims that the port closed"),
    ],
)
def test_framing_comes_off_and_the_original_stays(claim, statement):
    sighting = seen(claim)
    assert sighting["text"] == statement
    assert sighting["original"] == claim


@pytest.mark.parametrize(
    ("claim", "flags"),
    [
        ("Video shows a flood in the market", ["media"]),
        ("A photo claims that the market flooded", ["media"]),
        ("مقطع فيديو لفيضان في السوق", ["media"]),
        ("ارتفعت الأسعار بصورة كبيرة في مدينة صور", []),
        ("The mayor should resign", ["opinion"]),
        ("The mayor should resign for what he said", ["opinion"]),
        ("The report should be withdrawn", ["opinion"]),
        ("The governor tweeted that the mayor should resign", []),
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


@pytest.mark.parametrize(
    "question",
    [
        "Can eating raw onions stop a cold?",
        "Will Nouran cut fuel prices?",
        "Will the travel ban end soon?",
        "Is closing the port legal?",
        "Is the tower built in 1990 crooked?",
        "Has the state owned airline collapsed?",
        "Has the mayor ever lied?",
        "Was the man who fled arrested?",
        "Is Nouran Planning a New Tax?",
        "Do farmers not pay tax?",
    ],
)
def test_a_question_whose_subject_is_not_plain_is_checked_as_asked(question):
    for message in (question, f"Fact check: {question}", f"Hi all! {question}??"):
        sighting = seen(message)
        assert sighting["text"] == question, message
        assert sighting["flags"] == [], message


def test_a_question_that_is_stored_in_another_word_order_is_still_found():
    stored = claim_id("eating can raw onions stop a cold")
    assert verbatim_id("Can eating raw onions stop a cold?") == stored


@pytest.mark.parametrize(
    "question",
    [
        "شو صحيح الجسر وقع؟",
        "شو، الجسر وقع؟",
        "إيه ده الجسر وقع؟",
        "وش صحة ان الجسر وقع؟",
        "من جد الجسر وقع؟",
        "الجسر وقع ولا إيه؟",
        "الجسر وقع، صح ولا إشاعة؟",
    ],
)
def test_a_yes_or_no_question_in_dialect_is_its_statement(question):
    sighting = seen(question)
    assert sighting["text"] == "الجسر وقع"
    assert sighting["flags"] == []


@pytest.mark.parametrize("question", ["شو صار بالجسر؟", "إيه ده اللي وقع؟", "Do you know who won?"])
def test_an_open_question_stays_open(question):
    assert seen(question)["flags"] == ["open_question"]


@pytest.mark.parametrize(
    ("claim", "language"),
    [
        ("wazir el se77a esta2al mbare7", "other"),
        ("se3r el khobz 3am yetla3", "other"),
        ("ya nas fi idrab bokra", "other"),
        ("Regierung will Grenzen schließen", "other"),
        ("Streik bei Lufthansa", "other"),
        ("Governo aumenta preço do pão", "other"),
        ("Greve de professores em Lisboa", "other"),
        ("Ana El Masri wins Cairo marathon", "en"),
        ("H5N1 hits 3rd farm at 2am", "en"),
        ("G7 bans B2B sales of PS5", "en"),
        ("Floods hit São Paulo suburbs", "en"),
        ("Tour de France rider fails drug test", "en"),
    ],
)
def test_only_english_is_called_english(claim, language):
    assert seen(claim)["language"] == language


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("https://mill.example/a?b=1", "only a link"),
        ("www.mill.example", "only a link"),
        ("mill.example/story 😱", "only a link"),
        ("Is this true? https://mill.example/a", "only a link"),
        ("شوف الرابط https://mill.example/a", "only a link"),
        ("Thanks a lot for the help!", "thanks"),
        ("ألف شكر يا جماعة 🌹", "thanks"),
        ("ok", "thanks"),
    ],
)
def test_links_and_thanks_are_no_claims(message, cause):
    (rejection,) = typed_claims([message], "test").rejections
    assert cause in rejection.reason


@pytest.mark.parametrize(
    "claim", ["Oil rose https://mill.example/a", "Oil rose thanks to the war", "الوزير شكر الجيش"]
)
def test_a_claim_may_have_a_link_or_thanks_in_it(claim):
    assert seen(claim)["text"] == claim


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
    assert row["rating"] == "زائف"
    assert row["mapped_rating"] == "false"
    assert row["truth"] is truth
    assert row["language"] == "ar"
    assert row["flags"] == ["media"]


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
    assert [path.name for path in paths if not read_claims(path, IntakeOptions()).sightings] == []


def test_today_said_on_another_day_is_another_sighting(monkeypatch):
    claims = ("The port closed today", "The port closed")
    before = [seen(claim)["sighting_id"] for claim in claims]
    monkeypatch.setattr("stancehouse.claims.intake.now", lambda: datetime(2001, 1, 1))
    assert [seen(claim)["sighting_id"] in before for claim in claims] == [False, True]
