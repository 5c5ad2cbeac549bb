import pytest

from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex


def test_only_the_same_words_score_one():
    known = ["The dam burst", "The dam burst after a week of rain in the north", "A dam"]
    found = ClaimIndex([Described.of(known)]).nearest(["The dam burst"], 3)[0]
    same, longer, shorter = (dict(found)[position] for position in range(3))
    assert same == pytest.approx(1, abs=1e-4)
    assert 0 < longer < 0.9
    assert 0 < shorter < 0.9
    assert found[0][0] == 0


def test_a_tweets_date_tells_two_fact_checks_apart():
    index = ClaimIndex([Described.of(["A dam burst in July 2019", "A dam burst in March 2016"])])
    tweets = [f"A dam burst — News (@news) {day}" for day in ("July 2, 2019", "March 9, 2016")]
    assert [found[0][0] for found in index.nearest(tweets, 1)] == [0, 1]
