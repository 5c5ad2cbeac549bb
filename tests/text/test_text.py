from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.text.normalise import normalise, printable, words
from stancehouse.text.sentences import MAX_SENTENCE_WORDS, split_sentences
from stancehouse.text.stems import stems

MIXED = st.text("aB .!?\n\r\"'؟،أإاةهبدـًَ٣4😀\u200f\u00a0ﷺİß", max_size=200) | st.text(max_size=80)


@given(MIXED)
def test_sentences_index_the_text_and_lose_no_word(text):
    sentences = split_sentences(text)
    assert all(text[start:end] == sentence for start, end, sentence in sentences)
    assert all(a.end <= b.start for a, b in pairwise(sentences))
    kept = "".join(sentence.text for sentence in sentences)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@given(MIXED)
def test_normalising_twice_changes_nothing(text):
    assert normalise(normalise(text)) == normalise(text)


def test_spellings_and_digits_are_folded():
    assert words("أَعْلَنَتْ الحكـــومةُ ٢٠٢٤") == words("اعلنت الحكومه 2024")


@pytest.mark.parametrize(
    "forms",
    ["حكومة الحكومة والحكومة للحكومة حكومات بالحكومات", "لبنان بلبنان ولبنان", "bridge Bridges"],
)
def test_clitics_and_endings_share_a_stem(forms):
    assert len(set(stems(forms))) == 1


def test_initials_decimals_and_wrapped_lines_end_no_sentence():
    text = "قال د. سمير إن السعر 4 . 7 مليون؟ نعم.\nMr. Hale came\nlate. Then he left."
    assert [s.text for s in split_sentences(text)] == [
        "قال د. سمير إن السعر 4 . 7 مليون؟",
        "نعم.",
        "Mr. Hale came\nlate.",
        "Then he left.",
    ]


def test_a_page_without_punctuation_is_cut_into_windows():
    sentences = split_sentences("كلمة " * 5_000)
    assert sum(len(s.text.split()) for s in sentences) == 5_000
    assert max(len(s.text.split()) for s in sentences) <= MAX_SENTENCE_WORDS


def test_terminal_codes_are_removed():
    assert printable("a\x1b[2Jb\u202e\n") == "ab\n"
