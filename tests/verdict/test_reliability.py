"""Ratings, records and publishers."""

import pytest

from stancehouse.errors import InputError
from stancehouse.sources import SOCIAL_MEDIA, is_on, publisher
from stancehouse.verdict.reliability import Reliability, read_source_ratings
from stancehouse.verdict.rule import HIGH_RATING


def test_no_record_earns_a_high_rating():
    record = [("a.example", f"c{number}", True) for number in range(20)]
    reliability = Reliability({"b.example": HIGH_RATING}, record)
    assert reliability.weight("a.example", None, "other") > HIGH_RATING
    assert not reliability.is_rated_high("a.example", None)
    assert reliability.is_rated_high("b.example", None)


def test_a_record_counts_other_claims_only():
    reliability = Reliability(
        {"rated.example": 0.6}, [("a.example", f"c{n}", False) for n in range(6)]
    )
    assert reliability.weight("new.example", None, "c0") == 1
    assert reliability.weight("rated.example", "https://en.rated.example/x", "c0") == 0.6
    assert reliability.weight("a.example", None, "other") == 0.5
    assert Reliability({}, [("a.example", "c0", False)]).weight("a.example", None, "c0") == 1


def test_ratings_are_read_as_words_or_weights(tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("Site;Rating\nhttps://www.A.example/;HIGH\nb.example;0,5\n")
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
