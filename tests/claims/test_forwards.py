import pytest

from stancehouse.claims.intake import identified, typed_claims
from stancehouse.claims.statement import claim_id, verbatim_id
from stancehouse.warehouse.recognising import recognised


def seen(claim):
    (sighting,) = typed_claims([claim], "test").sightings
    return sighting


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("the port closed 😱😱", "the port closed"),
        ("Guys, is it true the port closed?? 🙏 Please share", "the port closed"),
        ("I heard that the port closed", "the port closed"),
        ("Did you hear that the port closed?", "the port closed"),
        ("the port closed, right?", "the port closed"),
        ("Hi all! Has Nouran raised fuel prices??? 🤔", "Nouran has raised fuel prices"),
        ("🚨 A post claims that the port closed", "the port closed"),
        ("يا جماعة بيقولوا إن المطار اتقفل 😱 انشروا", "المطار اتقفل"),
        ("سمعت إنو المطار تسكر", "المطار تسكر"),
        ("صحيح إن المطار اتقفل؟؟", "المطار اتقفل"),
        ("عنجد المطار تسكر؟", "المطار تسكر"),
        ("واش بصح المطار تسد؟ خويا خدام تما", "المطار تسد"),
        ("هو المطار اتقفل ولا لأ؟", "المطار اتقفل"),
        ("المطار اتقفل؟", "المطار اتقفل"),
        ("ما في كهربا بالمدينة؟", "ما في كهربا بالمدينة"),
        ("سمعت انفجارات في المدينة", "سمعت انفجارات في المدينة"),
        ("صدق البرلمان على القانون؟", "صدق البرلمان على القانون"),
        ("الوزير بيقول إن المطار اتقفل", "الوزير بيقول إن المطار اتقفل"),
    ],
)
def test_a_forward_is_the_same_claim_as_its_bare_text(message, text):
    sighting = seen(message)
    assert sighting["text"] == text
    assert sighting["original"] == message
    assert sighting["claim_id"] == seen(text)["claim_id"]
    assert "open_question" not in sighting["flags"]


@pytest.mark.parametrize(
    ("message", "flags"),
    [
        ("المطار هيتقفل بكرة", ["recent"]),
        ("المطار اتقفل النهارده", ["recent"]),
        ("عاجل 🚨 أغلق المطار", ["recent"]),
        ("The port closed. Share now!", []),
        ("شوفوا هالفيديو، ثلج بالبصرة", ["media"]),
        ("المطار هيفتح إمتى؟؟", ["open_question"]),
        ("يا جماعة ليش سكروا المطار؟ 🤔", ["open_question"]),
        ("Guys, who closed the port???", ["open_question"]),
        ("چان اكو حريق چبير بالسوگ", []),
        ("دولت فرودگاه را برای چند روز بست", ["other_language"]),
    ],
)
def test_flags_of_forwards(message, flags):
    assert seen(message)["flags"] == flags


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("😱😱", "has no words"),
        ("Good morning! 🌹", "only a greeting"),
        ("السلام عليكم، انشروها", "only a greeting"),
    ],
)
def test_a_message_with_no_claim_is_rejected(message, cause):
    intake = typed_claims([message], "test")
    assert intake.sightings == []
    (rejection,) = intake.rejections
    assert cause in rejection.reason


def test_a_claim_stored_with_its_chatter_keeps_its_id(warehouse):
    message, text = "Is it true that the port closed 😱", "the port closed 😱"
    assert verbatim_id(message) == claim_id(text)
    stored = identified(seen(message) | {"claim_id": claim_id(text), "text": text})
    warehouse.append(sightings=[stored])
    arrivals = [seen(message), seen("THE PORT CLOSED 😱"), seen("The dam broke 😱")]
    again, respelled, other = recognised(warehouse, arrivals)
    assert again == stored
    assert (respelled["claim_id"], respelled["text"]) == (stored["claim_id"], text)
    assert other == arrivals[2]
