import json
import random
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier
from stories import labelled_pairs

from stancehouse.corpora.corpus import make_corpus
from stancehouse.corpora.formats import read_corpus
from stancehouse.errors import InputError
from stancehouse.evaluation import metrics, promotion
from stancehouse.evaluation.folds import claim_groups, splits
from stancehouse.evaluation.scoring import run_round, score_rounds
from stancehouse.settings import EncoderSettings
from stancehouse.stance.catalogue import fit_from_scratch
from stancehouse.stance.heads import Head, walk_trees
from stancehouse.stance.model import judgements
from stancehouse.verdict.learning import cases, fit_rule, source_record
from stancehouse.warehouse import editing
from stancehouse.warehouse.labelling import label_row
from stancehouse.warehouse.labels import read_labels
from stancehouse.warehouse.tables.desk import DESK_LABELS
from stancehouse.warehouse.tables.intake import DOCUMENTS


def cross_validated(name, corpus, protocol="grouped"):
    fit = partial(fit_from_scratch, name, encoders=EncoderSettings())
    return score_rounds(corpus, [run_round(fit, corpus, s, 0) for s in splits(corpus, protocol, 0)])


def test_the_scorer_gives_masood_and_akers_figure_for_their_table_4():
    matrix = np.array(
        [[947, 29, 799, 128], [181, 39, 343, 134], [589, 28, 3558, 289], [10, 2, 219, 18118]]
    )
    assert matrix.sum() == 25_413
    assert metrics.weighted_accuracy(matrix) == pytest.approx(82.10, abs=0.005)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.tile([0.9, 0.1, 0, 0], (10, 1))
    assert metrics.calibration_error(np.array([0] * 6 + [1] * 4), probabilities) == pytest.approx(
        30
    )


@given(st.integers(0, 1_000))
def test_no_claim_rewording_or_related_document_crosses_a_fold(seed):
    rows = labelled_pairs(9, seed)
    reworded = rows[0] | {"claim": f"{rows[0]['claim'].upper()} too", "document": "Another page."}
    sharing = rows[4] | {"claim": "An altogether different wording"}
    corpus = make_corpus([*rows, reworded, sharing])
    fold = np.full(corpus.height, -1)
    for at, (train, test) in enumerate(splits(corpus, "grouped", seed)):
        assert not set(corpus["claim"][train]) & set(corpus["claim"][test])
        fold[test] = at
    assert (fold[-2], fold[-1], fold.min()) == (fold[0], fold[4], 0)
    assert len(set(claim_groups(corpus))) == 9


def test_the_wordings_of_one_rumour_stay_in_one_fold(warehouse):
    texts = ["Oil rose on Monday", "Crude is dearer this week", "Apricots cure colds"]
    claim_ids = [editing.submit(warehouse, text, None) for text in texts]
    pages = DOCUMENTS.frame([{"document_id": text, "text": f"{text}, we hear."} for text in texts])
    labelled = [
        label_row(claim_id, text, "agree", ()) | {"random_sample": True}
        for claim_id, text in zip(claim_ids, texts, strict=True)
    ]
    warehouse.commit({"documents": pages, "desk_labels": DESK_LABELS.frame(labelled)})

    def groups():
        labels = read_labels(warehouse)
        group_of = dict(zip(labels["claim"], claim_groups(labels), strict=True))
        return [group_of[text] for text in texts]

    assert len(set(groups())) == 3
    editing.merge(warehouse, claim_ids[:2], "editor")
    oil, crude, apricots = groups()
    assert oil == crude != apricots


def test_too_few_claims_and_no_official_split_get_plain_messages():
    with pytest.raises(InputError, match="Too few claims"):
        splits(make_corpus(labelled_pairs(4)), "grouped", 0)
    with pytest.raises(InputError, match="no published folds"):
        splits(make_corpus(labelled_pairs(9)), "official", 0)


def test_real_labels_are_learned_and_shuffled_ones_fall_to_chance():
    corpus = make_corpus(labelled_pairs(60))
    assert cross_validated("fast", corpus)["macro_f1"] > 95
    assert (
        cross_validated("fast", corpus.with_columns(pl.col("stance").shuffle(seed=1)))["macro_f1"]
        < 33
    )


def test_our_walk_of_the_trees_is_scikit_learns(monkeypatch):
    fitted, fit = [], HistGradientBoostingClassifier.fit
    monkeypatch.setattr(
        HistGradientBoostingClassifier, "fit", lambda m, *a: fitted.append(m) or fit(m, *a)
    )
    dense = np.random.default_rng(0).normal(size=(500, 6)).astype(np.float32).round(1)
    head = Head.fit(dense, dense[:, :0], dense[:, 0] * dense[:, 1] > 0, np.ones(500))
    assert walk_trees(head.arrays, dense) == pytest.approx(
        fitted[0].decision_function(dense), abs=1e-4
    )


def test_the_learned_rule_caps_false_claims_supported_and_ignores_silence():
    rng, rows, sure = random.Random(0), [], []
    for at, row in enumerate(labelled_pairs(300)[::4]):
        true = at % 2 == 0
        for page in range(3):
            own = {"url": f"https://s{at}-{page}.example", "document": f"Report {at} {page}."}
            rows.append(row | own | {"truth": true})
            sure.append(rng.uniform(0.7, 1) if true else rng.uniform(0.3, 0.6))
    labels, sure = make_corpus(rows), np.array(sure)
    quotes = [[{"start": 0, "end": 1, "text": "T"}]] * len(rows)
    judged = judgements(np.column_stack([sure, *[(1 - sure) / 3] * 3]), quotes)
    rule = fit_rule(labels, source_record(labels), lambda: judged)
    known = cases(labels, judged, source_record(labels))
    supported = [case.truth for case in known if case.outcome(rule) == "supported"]
    assert supported.count(False) <= 0.03 * 150
    assert supported.count(True) > 0
    assert rule.truth([], []) == 0.5


def test_a_challenger_must_be_better_and_no_worse_on_disagree():
    unseen = make_corpus(labelled_pairs(40))
    gold = unseen["stance"]
    poor = gold.replace({"agree": "unrelated", "discuss": "unrelated"})
    none = promotion.WrongSupport()
    assert promotion.compare(unseen, gold, poor, none).promote
    assert not promotion.compare(unseen, gold, gold, none).promote
    blind = promotion.compare(unseen, gold.replace({"disagree": "discuss"}), poor, none)
    assert not blind.promote
    assert blind.macro_f1 > blind.champion_macro_f1


@pytest.mark.parametrize(
    ("challenger", "champion", "too_much"), [(2, 0, False), (3, 0, True), (9, 9, False)]
)
def test_of_thirty_false_claims_a_challenger_may_support_few(challenger, champion, too_much):
    assert promotion.WrongSupport(30, challenger, champion).is_too_much() == too_much


def test_a_corpus_can_say_what_its_labels_mean(tmp_path):
    path = tmp_path / "pairs.csv"
    labels = ["1", "-1", " Observing", "supports", "unrelated"]
    pl.DataFrame({"claim": "Oil rose", "document": "Oil.", "label": labels}).write_csv(path)
    meanings = ["1=agree", "-1=Disagree", "observing=discuss", "supports=discuss"]
    stances = read_corpus(path, "pairs", meanings)["stance"].to_list()
    assert stances == ["agree", "disagree", "discuss", "discuss", "unrelated"]
    for mapping, cause in (
        (meanings[1:], "'1', is not one of .* no --label"),
        (["1=yes"], "Write LABEL=STANCE"),
        (["1=agree", "1=discuss"], "two stances"),
    ):
        with pytest.raises(InputError, match=cause):
            read_corpus(path, "pairs", mapping)


def test_a_plain_corpus_takes_rationales_as_quotes_or_offsets(tmp_path):
    rows = [
        {"claim": "Oil rose", "document": "Hi. Oil rose.", "label": label, "rationale": rationale}
        for label, rationale in [("Agrees", "Oil rose."), ("موافق", [[4, 13]])]
    ]
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert (
        read_corpus(path, "pairs").select("stance", "rationale").rows()
        == [("agree", [{"start": 4, "end": 13}])] * 2
    )
    path.write_text(json.dumps(rows[0] | {"label": "maybe"}))
    with pytest.raises(InputError, match="line 1: its stance, 'maybe'"):
        read_corpus(path, "pairs")


def test_majority_on_baly_gives_the_papers_row(public_data):
    corpus = read_corpus(public_data / "baly", "baly")
    scores = cross_validated("majority", corpus, "official")
    assert [round(scores[n], 1) for n in ("weighted_accuracy", "accuracy", "macro_f1")] == [
        34.8,
        68.1,
        20.3,
    ]
    assert (corpus["claim_key"].n_unique(), (corpus["rationale"].list.len() > 0).sum()) == (
        422,
        561,
    )


def test_published_corpora_keep_every_row_and_split(public_data):
    sizes = {
        name: dict(read_corpus(public_data / name, name)["split"].value_counts().rows())
        for name in ("fnc1", "ans")
    }
    assert sizes == {"fnc1": {"train": 49_972, "test": 25_413}, "ans": {"train": 2_652, "dev": 755}}
