"""What holds under any rule, whether shipped, learned or stored."""

from dataclasses import replace
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st
from verdict.pages import CLAIM, agreeing, conflicting, debunking, page

from stancehouse.verdict.rule import VerdictRule
from stancehouse.verdict.weighing import weigh

quick = settings(max_examples=60, derandomize=True, deadline=None)
COEFFICIENTS = st.tuples(st.floats(0, 50), st.floats(0, 50))
THRESHOLDS = st.floats(0, 1)
RULES = st.just(VerdictRule()) | st.builds(
    VerdictRule, COEFFICIENTS, COEFFICIENTS, THRESHOLDS, THRESHOLDS
)


@st.composite
def evidence(draw, stances=("agree", "disagree", "discuss")):
    return [
        page(
            at,
            draw(st.sampled_from(stances)),
            draw(st.floats(0.3, 1)),
            draw(st.sampled_from(["It is so.", "That is false."])),
            source=f"s{draw(st.integers(0, 5))}.example",
            weight=draw(st.sampled_from([0.25, 1, 1.5])),
        )
        for at in range(draw(st.integers(0, 7)))
    ]


@quick
@given(evidence(("agree", "discuss")), RULES)
def test_supported_takes_two_credible_publishers_where_none_is_rated(pages, rule):
    backers = {one.source for one in pages if one.stance == "agree" and one.credible}
    if len(backers) < 2:
        assert weigh(CLAIM, pages, rule).verdict != "supported"


@quick
@given(evidence(), RULES, st.floats(0.6, 1))
def test_a_credible_debunk_stops_supported(pages, rule, probability):
    strong = [page(300 + at, "agree", 0.99) for at in range(8)]
    assert weigh(CLAIM, pages + strong + debunking(1, probability), rule).verdict != "supported"


@quick
@given(RULES, st.floats(0.3, 0.7))
def test_one_weak_dissent_does_not_dispute_twelve_strong_voices(rule, probability):
    assert weigh(CLAIM, agreeing(12) + conflicting(1, probability), rule).verdict != "disputed"


@quick
@given(RULES, st.floats(0.3, 1), st.floats(0, 1.5))
def test_one_unrated_conflicting_report_refutes_nothing(rule, probability, weight):
    assert weigh(CLAIM, conflicting(1, probability, weight=weight), rule).verdict == "unverified"


@quick
@given(evidence(), RULES)
def test_undated_pages_never_support_a_claim_about_today(pages, rule):
    assert weigh(replace(CLAIM, oldest=date(2024, 1, 1)), pages, rule).verdict != "supported"


@quick
@given(evidence(), RULES)
def test_satire_supports_nothing(pages, rule):
    satire = [replace(one, title="Satire: the port has closed") for one in pages]
    assert weigh(CLAIM, satire, rule).verdict != "supported"


@quick
@given(evidence(), RULES)
def test_only_unverified_has_no_confidence(pages, rule):
    verdict = weigh(CLAIM, pages, rule)
    assert (verdict.confidence is None) == (verdict.verdict == "unverified")


@quick
@given(evidence(), RULES, st.randoms())
def test_neither_order_nor_copies_make_a_claim_supported_or_refuted(pages, rule, random):
    copies = [
        replace(one, document_id=f"z{at}", source=f"mirror{at}", text=f"From the wire: {one.text}")
        for at, one in enumerate(pages)
    ]
    shuffled = random.sample(pages + copies, 2 * len(pages))
    before, after = weigh(CLAIM, pages, rule), weigh(CLAIM, shuffled, rule)
    if {before.verdict, after.verdict} & {"supported", "refuted"}:
        assert after.verdict == before.verdict
        assert after.confidence == before.confidence
