import shutil
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.corpora.corpus import make_corpus
from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.papers.article import SLOTS, parts
from stancehouse.papers.baseline import baseline_features
from stancehouse.papers.catalogue import check_ready
from stancehouse.papers.inputs import shown
from stancehouse.papers.lexicons import Lexicons
from stancehouse.papers.masood import FEATURES
from stancehouse.papers.masood_features import MasoodFeatures
from stancehouse.papers.masood_tables import MASOOD_AKER, paired_test
from stancehouse.papers.toolkit import Toolkit
from stancehouse.settings import EncoderSettings, PaperSettings


def pair(claim, document):
    return pl.DataFrame({"claim": [claim], "document": [document]})


def masood(kit, claim, document):
    pairs = pair(claim, document)
    return {name: rows[0] for name, rows in MasoodFeatures(pairs, kit).of(pairs).items()}


def plain_kit(**settings):
    return Toolkit(PaperSettings(**settings), EncoderSettings())


def test_the_baseline_has_44_features_and_neither_bug_of_the_original(kit):
    document = "Fake mice. " + "Rain fell. " * 30 + "The harbour bridges reopened."
    (row,) = baseline_features(pair("Fake mouse harbour bridges", document), kit, english=True)
    assert len(row) == 44
    # Of the lemmas, only "the", "rain", "fell" and "reopened" are not shared.
    assert row[0] == 0.5
    assert row[1:18].tolist() == [1, *[0] * 14, 1, 1]
    # Without stop words: three hits in all, and one of them early.
    assert row[20:22].tolist() == [3, 1]
    # The 16-grams "e harbour bridge" and " harbour bridges" are there, though not early.
    assert row[-3:].tolist() == [2, 0, 0]


def test_the_baseline_reads_arabic_under_clitics_and_needs_no_wordnet_for_it(tmp_path):
    pairs = pair("الحكومة نفت الخبر", "نفت والحكومات بالخبر")
    (row,) = baseline_features(pairs, plain_kit(wordnet=tmp_path), english=False)
    assert (row[0], row[1:16].sum()) == (1, 1)


def test_wordnet_gives_lemmas_and_the_first_senses_hypernyms(kit):
    assert [kit.wordnet.lemma(word) for word in ("geese", "cities", "qzxs")] == [
        "goose",
        "city",
        "qzxs",
    ]
    assert "canine" in kit.wordnet.hypernyms("dog", "noun")
    assert "acquire" in kit.wordnet.hypernyms("buy", "verb")


@given(st.integers(0, 300))
def test_the_parts_of_an_article(count):
    heading, middle, tail = parts(count)
    assert heading == list(range(min(5, count)))
    assert sorted(tail) == list(range(max(0, count - 4), count))
    assert len(set(middle)) == min(count, max(2, round(count / 10)))
    assert all(abs(at - count // 2) <= len(middle) / 2 for at in middle)


def test_every_feature_of_masood_and_aker_responds_and_is_ablated(kit):
    document = (
        "The outrageous regime did not purchase the harbour, they allegedly say. "
        "It is a fake story! The council bought the old harbour bridge. The council sold it."
    )
    found = masood(kit, "Has the council bought the old harbour bridge?", document)
    ablated = {trial.without[0] for trial in MASOOD_AKER.trials if len(trial.without) == 1}
    assert set(found) == set(FEATURES) == ablated
    assert [name for name, values in found.items() if not values.any()] == []
    assert found["Bias"].tolist() == [0, 2]
    assert (found["H-Len"], found["H-Q"]) == (8, 1)
    # "the council bought the old harbour bridge" is a run of seven.
    assert found["W-Overlap"].tolist() == [49, 49]
    assert found["Lemma Count"][:4].tolist() == [1, 0, 5, 1]
    assert found["Cos-Sim"][2] == pytest.approx(1)
    assert found["Root-Dist"][1] > found["Root-Dist"][2] == 0 < found["Root-Dist"][SLOTS]


@pytest.mark.parametrize(
    ("sentence", "negations", "alignment"),
    [
        ("The council purchased the port.", 0, 2 / 3),
        ("The council did not buy the harbour.", 1, 1),
        ("The council sold the harbour.", 1, 0.75),
        ("The council did not sell the harbour.", 0, 0.75),
    ],
)
def test_alignment_sees_paraphrases_negations_and_antonyms(kit, sentence, negations, alignment):
    found = masood(kit, "The council bought the harbour", sentence)
    assert (found["Neg"][-1], found["PPDB"][0]) == (negations, pytest.approx(alignment))
    assert found["SVO"][0] == 1


def test_the_four_inputs(kit):
    document = "Apricots ripen in June.\nThe harbour has closed.\nBoats were sent away."
    row = {"claim": "The port is shut", "document": document}
    marked = {"stance": "agree", "rationale": [{"start": 48, "end": len(document)}]}
    labels = make_corpus([row | marked, row | {"stance": "discuss"}])
    best, gold = "The harbour has closed.", "Boats were sent away."
    expected = {
        "document": [document, document],
        "sentence": [best, best],
        "sentence+rationale": [gold, best],
        "document+rationale": [gold, document],
    }
    assert {name: shown(labels, name, kit)["document"].to_list() for name in expected} == expected
    with pytest.raises(InputError, match="gold rationales"):
        shown(labels[1:], "document+rationale", kit)


def test_a_missing_resource_is_named(kit, lexicons, tmp_path, monkeypatch):
    shutil.copytree(
        lexicons, partial := tmp_path / "partial", ignore=lambda *_: ["ppdb_synonyms.txt"]
    )
    labels = pair("The port is shut", "It is.")
    for settings, named in (
        ({}, "--lexicons"),
        ({"lexicons": partial}, "ppdb_synonyms.txt"),
        ({"lexicons": lexicons, "wordnet": tmp_path}, "wordnet-base"),
        ({"lexicons": lexicons, "parser": "no_such_parser"}, "no_such_parser"),
        ({"lexicons": lexicons, "vectors": tmp_path / "none.bin"}, "none.bin"),
    ):
        with pytest.raises(ModelUnavailableError, match=named):
            check_ready("masood-2step", labels, plain_kit(**settings))
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(ModelUnavailableError, match=r"xgboost.*papers"):
        check_ready("talos", labels, plain_kit())
    with pytest.raises(InputError, match="English only"):
        check_ready("talos", pair("أغلق الميناء", "أغلق"), kit)


@pytest.mark.parametrize("library", ["torch", "transformers"])
def test_without_the_extra_a_system_says_what_to_install(library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ModelUnavailableError, match=rf"^{library} is not installed.*\[papers\]"):
        check_ready("ucl", pair("The port closed", "It closed."), plain_kit())


def test_lexicons_read_alike_however_they_were_saved(lexicons, tmp_path):
    for path in lexicons.rglob("*.txt"):
        text = path.read_text().upper().replace(" ", "\t").replace("\n", "\r\n\r\n")
        (tmp_path / path.name.upper()).write_bytes(text.encode("utf-16"))
    assert Lexicons.read(tmp_path) == Lexicons.read(lexicons)


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_a_word2vec_file_gives_words_and_phrases(kit, tmp_path, name):
    rows = {"Port": [1, 0], "port": [9, 9], "New_York": [0, 2]}
    packed = (
        (np.float32(row).tobytes() if name.endswith("bin") else f"{row[0]} {row[1]}".encode())
        for row in rows.values()
    )
    lines = (f"{word} ".encode() + vector for word, vector in zip(rows, packed, strict=True))
    path = tmp_path / name
    path.write_bytes(b"\n".join([b"3 2", *lines, b""]))
    vectors = (own := plain_kit(vectors=path)).vectors
    phrased = vectors.phrased(["new", "york", "port", "fees"])
    assert vectors.rows(phrased).tolist() == [[0, 2], [1, 0], [0, 0]]
    with pytest.raises(InputError, match="another language"):
        check_ready("memory-network", pair("أغلق الميناء", "أغلق"), own)


def test_the_t_test_counts_stories_and_corrects_for_their_number():
    gold, stories = np.zeros(400, dtype=int), np.repeat(np.arange(4), 100)
    worse = gold.copy()
    worse[:100] = 3
    # One story in four loses everything: t is 1, on three degrees of freedom.
    assert paired_test(gold, worse, gold, stories, 2) == pytest.approx((0.391, 0.782), abs=0.001)
    assert paired_test(gold, gold, gold, stories, 18) == (1, 1)
