import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from stories import CLAIM

from stancehouse.encoders.reader import MOST_SENTENCES
from stancehouse.similarity.reading import read
from stancehouse.stance.passages import TITLE_POSITION, skim
from stancehouse.text.sentences import split_sentences

FILLER = [f"Stall {n} of the market sells apricots, figs and plums by weight." for n in range(150)]


def skimmed(sentences, title=None):
    pairs = pl.DataFrame({"claim": [CLAIM], "document": [" ".join(sentences)], "title": [title]})
    return skim(read(pairs).with_meaning(), np.arange(1))[0]


def test_a_short_page_is_read_whole():
    assert skimmed(FILLER[:6]).passage.sentences == tuple(FILLER[:6])


def test_a_long_page_gives_its_title_opening_claim_denial_and_closing():
    telling = ["We looked into a story.", f"{CLAIM}, a post says.", "Officials called it false."]
    page = [telling[0], *FILLER[:70], *telling[1:], *FILLER[70:], "Rating: pants on fire."]
    passage, positions = skimmed(page, "Fact check")
    assert {"Fact check", *telling, page[-1]} <= set(passage.sentences)
    assert positions[0] == TITLE_POSITION
    assert positions == sorted(positions)


def test_a_long_sentence_is_clipped_around_its_denial():
    sentence = f"{CLAIM}, {'so the story goes on and on, ' * 12}but it is false, says the city."
    assert "false" in " ".join(skimmed([*FILLER[:20], sentence]).passage.sentences)


@given(st.lists(st.sampled_from([CLAIM, ". ", "\n", "false ", "جسر ", "x " * 70, "a. b. "])))
def test_a_passage_is_bounded_and_taken_from_its_page(parts):
    page = "Text. " + "".join(parts)
    passage, positions = skimmed([page])
    sentences = [" ".join(found.text.split()) for found in split_sentences(page)]
    assert 0 < len(positions) <= MOST_SENTENCES
    assert sum(len(text.split()) for text in passage.sentences) <= 128
    for text, at in zip(passage.sentences, positions, strict=True):
        assert " ".join(text.split()) in sentences[at]
