from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.errors import InputError
from stancehouse.sources import SOCIAL_MEDIA, is_on, publisher
from stancehouse.verdict.reliability import Reliability, read_source_ratings
from stancehouse.verdict.rule import VerdictRule
from stancehouse.verdict.voices import Evidence
from stancehouse.verdict.weighing import weigh

# One sure voice is enough under this rule, which keeps the cases short.
RULE = VerdictRule((2.0, 1.5), (2.0, 1.5), 0.83, 0.83)


def said(number, stance, probability=0.9, **changes):
    text = " ".join(f"w{number}x{at}" for at in range(12))
    return replace(
        Evidence(f"d{number}", f"s{number}", stance, probability, text, "quote"), **changes
    )


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([], "unverified"),
        ([said(n, "discuss") for n in range(9)], "unverified"),
        ([said(1, "agree")], "supported"),
        ([said(1, "disagree")], "refuted"),
        ([said(1, "agree", 0.6)], "unverified"),
        ([said(1, "agree", 0.6), said(2, "agree", 0.6)], "supported"),
        ([said(1, "agree", 0.6), said(2, "agree", 0.6, source="s1")], "unverified"),
        ([said(n, "agree", 0.3) for n in range(20)], "unverified"),
        ([*(said(n, "agree") for n in range(5)), said(9, "disagree")], "disputed"),
        ([said(1, "agree", weight=0.25)], "unverified"),
        ([said(1, "agree", quote="")], "unverified"),
        ([said(1, "agree"), said(2, "disagree", source="s1")], "unverified"),
        (
            [
                said(1, "agree", published=date(2024, 1, 1)),
                said(2, "disagree", source="s1", published=date(2024, 1, 2)),
            ],
            "refuted",
        ),
    ],
)
def test_verdicts(evidence, verdict):
    assert weigh(evidence, RULE).verdict == verdict


def test_an_untrained_rule_wants_a_second_source():
    evidence = [said(1, "agree", 1.0), said(2, "agree")]
    assert [weigh(evidence[:n], VerdictRule()).verdict for n in (1, 2)] == [
        "unverified",
        "supported",
    ]


STANCES = st.tuples(st.sampled_from(["agree", "disagree", "discuss"]), st.floats(0.3, 1))


@given(st.lists(STANCES, min_size=1, max_size=6), st.randoms())
def test_neither_order_nor_copies_change_a_verdict(stances, random):
    evidence = [said(at, *stance) for at, stance in enumerate(stances)]
    copies = [
        replace(
            item, document_id=f"copy{n}", source=f"mirror{n}", text=f"From the wire: {item.text}"
        )
        for n, item in enumerate(random.choices(evidence, k=4))
    ]
    random.shuffle(shuffled := evidence + copies)
    before, after = weigh(evidence, RULE), weigh(shuffled, RULE)
    assert (before.verdict, before.confidence) == (after.verdict, after.confidence)


def test_old_evidence_pictures_and_unbacked_facts_are_never_supported():
    evidence = [said(1, "agree", published=date(2020, 1, 1))]
    assert weigh(evidence, RULE).verdict == "supported"
    assert weigh(evidence, RULE, oldest=date(2024, 1, 1)).verdict == "unverified"
    assert weigh(evidence, RULE, ["media"]).verdict is None
    assert weigh(evidence, RULE, unbacked_fact=lambda _: "taxes rose").verdict == "unverified"


def test_a_record_counts_other_claims_only():
    reliability = Reliability(
        {"rated.example": 0.6}, [("a.example", f"c{n}", False) for n in range(6)]
    )
    assert reliability.weight("new.example", None, "c0") == 1
    assert reliability.weight("rated.example", "https://en.rated.example/x", "c0") == 0.6
    assert reliability.weight("a.example", None, "other") == 0.5
    assert Reliability({}, [("a.example", "c0", False)]).weight("a.example", None, "c0") == 1


def test_ratings_are_read_as_words_or_weights(tmp_path):
    (path := tmp_path / "r.csv").write_text(
        "Site;Rating\nhttps://www.A.example/;HIGH\nb.example;0,5\n"
    )
    assert {r["source"]: r["weight"] for r in read_source_ratings(path)} == {
        "a.example": 1.25,
        "b.example": 0.5,
    }
    path.write_text("source,rating\na.example,7\n")
    with pytest.raises(InputError, match="line 2"):
        read_source_ratings(path)


def test_publishers_are_registered_domains():
    urls = ["https://arabic.news.co.uk/a", "http://one.blogspot.com", "https://a.b.example/"]
    assert list(map(publisher, urls)) == ["news.co.uk", "one.blogspot.com", "b.example"]
    assert is_on("https://m.facebook.com/x", SOCIAL_MEDIA)
    assert not is_on("https://vox.com/x.com", SOCIAL_MEDIA)
