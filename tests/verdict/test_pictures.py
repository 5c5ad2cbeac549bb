"""Claims that only their evidence shows to be about a picture."""

from dataclasses import replace

import pytest
from verdict.pages import CLAIM, agreeing, debunking, page, weighed

from stancehouse.verdict.evidence import Claim

OLD_PHOTO = "The photo is actually from 2019, and the claim is false."


@pytest.mark.parametrize(
    "says",
    [
        "A photo shared on Monday shows the closed port.",
        "The port has closed, reads the caption.",
        "In the video, the port's gates are shut.",
        "تُظهر صورة متداولة الميناء مغلقاً.",
        "انتشر مقطع فيديو لإغلاق الميناء.",
    ],
)
def test_pages_that_speak_of_a_picture_send_the_claim_to_an_editor(says):
    verdict = weighed(agreeing(3, says=says))
    assert verdict.verdict is None
    assert verdict.confidence is None


@pytest.mark.parametrize(
    "says",
    [
        "The port has closed, records show. Photo: Reuters",
        "The port, seen on Monday, has closed (AP Photo/Staff)",
        "The port has closed, the minister said in a video posted on Monday.",
        "Figures show a mixed picture since the port closed.",
        "أغلق الميناء بصورة نهائية كما يظهر في القرار.",
        "أغلق ميناء صور بحسب بيان نشر أمس.",
        "أغلق الميناء بحسب بيان نشر أمس (صورة أرشيفية)",
        "Your browser does not support the video tag The port has closed, a notice posted says",
        "The port has closed Published on Monday These photos are copyrighted by their owners",
        "المستعرض لا يدعم تشغيل الفيديو أغلق الميناء بحسب بيان نشر أمس",
        "أغلق الميناء بحسب بيان نشر أمس حقوق الصورة محفوظة",
    ],
)
def test_credits_and_other_senses_are_no_picture(says):
    assert weighed(agreeing(2, says=says)).verdict == "supported"


def test_the_sentence_after_a_quote_counts_and_a_distant_one_does_not():
    picture = "The photo was shared widely."
    near = [replace(one, quotes=["It is so."]) for one in agreeing(2, says=f"It is so. {picture}")]
    far = [replace(one, text=f"{one.text}\n{picture}") for one in agreeing(2)]
    assert weighed(near).verdict is None
    assert weighed(far).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("The port has closed", "A video shared on Monday shows a singer at his mother's grave."),
        ("إغلاق ميناء الرملية أمام السفن", "تداول ناشطون مقطع فيديو يظهر مطرباً عند قبر والدته."),
    ],
)
def test_a_picture_of_something_else_sends_nothing_to_an_editor(claim, says):
    assert weighed([page(1, "discuss", says=says)], Claim(claim)).verdict == "unverified"


def test_a_picture_is_the_claims_if_the_sentence_before_it_gives_the_claim():
    says = "The port has closed. Users shared a photo from 2019."
    pages = [replace(one, quotes=["The port has closed."]) for one in agreeing(2, says=says)]
    assert weighed(pages).verdict is None


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([*agreeing(3), page(9, "agree", says="Footage showed the gates shut.")], "supported"),
        ([*agreeing(2), page(9, "discuss", says=OLD_PHOTO)], None),
        (agreeing(6) + debunking(1, says=OLD_PHOTO), None),
        (debunking(1, says=OLD_PHOTO), "refuted"),
    ],
)
def test_a_picture_is_weighed_against_the_other_pages(evidence, verdict):
    assert weighed(evidence).verdict == verdict


def test_a_claim_that_names_a_picture_itself_always_goes_to_an_editor():
    assert weighed(debunking(3), replace(CLAIM, flags=["media"])).verdict is None
