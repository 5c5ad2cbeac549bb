import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from stories import AGREES, CLAIM, UNRELATED

from stancehouse.settings import FilterSettings
from stancehouse.similarity.containment import trigram_containment
from stancehouse.similarity.reading import MAX_SENTENCES, read
from stancehouse.similarity.scores import drop_reason, similarity_scores
from stancehouse.text.normalise import words

TEXTS = st.lists(
    st.sampled_from(["a", "B", "b,", "أ", "ا", "٣", "3", ".", "a-b\0b", "ﷺ", "ß\nss", ""]),
    max_size=9,
).map(" ".join)


def plain_containment(claim, document):
    one, other = (
        {tuple(w[at : at + 3]) for at in range(len(w) - 2)} for w in map(words, (claim, document))
    )
    return len(one & other) / len(one) if one else 0


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=8))
def test_containment_equals_a_plain_reference(pairs):
    frame = pl.DataFrame(pairs, schema=["claim", "document"], orient="row")
    expected = [plain_containment(*pair) for pair in pairs]
    assert trigram_containment(frame).to_list() == pytest.approx(expected)


def test_the_hundred_sentences_read_are_the_relevant_ones():
    document = " ".join([f"Stall {n} sells apricots." for n in range(400)] + [AGREES])
    sentences = read(pl.DataFrame({"claim": [CLAIM], "document": [document]})).sentences
    assert (sentences.height, sentences["position"][0]) == (MAX_SENTENCES, 400)


@pytest.mark.parametrize(
    ("preset", "kept"),
    [("recall", [True, True, True, False]), ("paper", [True, False, True, False])],
)
def test_the_default_filter_keeps_a_paraphrase_that_the_papers_drops(preset, kept):
    paraphrase = "Cars can cross the bridge at Marwan once more."
    arabic = "الطقس معتدل اليوم. أعيد فتح الجسر أمام حركة المرور."
    pairs = pl.DataFrame({"claim": CLAIM, "document": [AGREES, paraphrase, arabic, UNRELATED]})
    scored = similarity_scores(read(pairs))
    assert (
        scored.select(drop_reason(FilterSettings(preset=preset)).is_null()).to_series().to_list()
        == kept
    )


def scores(claim, *documents):
    return similarity_scores(read(pl.DataFrame({"claim": claim, "document": documents})))


def test_embedding_similarity_is_over_every_sentence_whatever_words_they_share():
    paraphrase = "Cars can cross the river once more."
    decoys = " ".join(f"Marwan sells {fruit}." for fruit in ("figs", "dates", "plums", "pears"))
    alone, decoyed, both = scores(CLAIM, paraphrase, decoys, f"{decoys} {paraphrase}")[
        "embedding_similarity"
    ]
    assert both == max(alone, decoyed)


@pytest.mark.parametrize(
    ("forward", "page"),
    [
        (
            "يا جماعة بيقولوا المدارس هتقفل بكرة 😱😱 انشروا",
            "قررت وزارة التعليم إغلاق المدارس غدا بسبب الطقس.",
        ),
        ("الحكومة رح تغلي البنزين الأسبوع الجاي", "أعلن مجلس الوزراء رفع أسعار الوقود."),
        ("Guys!! They shut the airport 😱 pls share", "أغلقت السلطات المطار حتى إشعار آخر."),
    ],
)
def test_a_forward_or_dialect_keeps_its_evidence_through_the_filter(forward, page):
    assert scores(forward, page).select(drop_reason(FilterSettings())).item() is None


@given(st.lists(st.booleans(), min_size=4, max_size=4).filter(any))
def test_part_of_a_reading_scores_as_a_reading_of_that_part(chosen):
    pairs = pl.DataFrame(
        {"claim": [CLAIM, "Apricots grow"] * 2, "document": [AGREES, AGREES, UNRELATED, "جسر"]}
    )
    part = similarity_scores(read(pairs).with_meaning().only(np.array(chosen)))
    assert_frame_equal(part, similarity_scores(read(pairs.filter(chosen))), abs_tol=1e-4)
