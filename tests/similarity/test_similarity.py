import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import AGREES, CLAIM, UNRELATED

from stancehouse.encoders import shared
from stancehouse.settings import EncoderSettings, FilterSettings
from stancehouse.similarity.containment import trigram_containment
from stancehouse.similarity.reading import MAX_SENTENCES, read
from stancehouse.similarity.scores import drop_reason, score_pairs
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
    sentences = read(pl.DataFrame({"claim": [CLAIM], "document": [document]}), None).sentences
    assert (sentences.height, sentences["position"][0]) == (MAX_SENTENCES, 400)


@pytest.mark.parametrize(
    ("preset", "kept"),
    [("recall", [True, True, True, False]), ("paper", [True, False, True, False])],
)
def test_the_default_filter_keeps_a_paraphrase_that_the_papers_drops(preset, kept):
    paraphrase = "Cars can cross the bridge at Marwan once more."
    arabic = "الطقس معتدل اليوم. أعيد فتح الجسر أمام حركة المرور."
    pairs = pl.DataFrame({"claim": CLAIM, "document": [AGREES, paraphrase, arabic, UNRELATED]})
    scored = score_pairs(pairs, shared.embedder(EncoderSettings()))
    assert (
        scored.select(drop_reason(FilterSettings(preset=preset)).is_null()).to_series().to_list()
        == kept
    )
