import numpy as np
import polars as pl
import pytest
import requests
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from stories import labelled_pairs

from stancehouse.corpora.corpus import make_corpus
from stancehouse.names import PROBABILITIES, STANCES
from stancehouse.papers import athene, catalogue, talos_cnn, talos_trees
from stancehouse.stance.listing import SYSTEMS
from stancehouse.tasks import reproducing as trials
from stancehouse.warehouse.labels import corpus_tables

TRAIN, TEST = (make_corpus(labelled_pairs(claims, seed)) for claims, seed in ((30, 0), (10, 1)))


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setitem(athene._SIZES, "small", athene._SIZES["small"]._replace(voters=1))
    monkeypatch.setitem(talos_cnn._SIZES, "small", talos_cnn._SIZES["small"]._replace(checks=2))
    monkeypatch.setattr(talos_trees, "_ROUNDS", 30)


def add_corpus(warehouse, format_name, splits):
    rows = labelled_pairs(8 * len(splits))
    for at, row in enumerate(rows):
        sided = row["stance"] in STANCES[:2]
        row["rationale"] = [{"start": 0, "end": len(row["document"])}] * sided
        row |= {"split": splits[at // 4 % len(splits)], "truth": at // 4 % 3 == 0}
    warehouse.commit(corpus_tables("ours", format_name, make_corpus(rows)))


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_system_learns_and_judges_each_pair_by_itself(kit, brief_training, name):
    system = catalogue.fit_system(name, TRAIN, kit)
    pairs = TEST.select("claim", "document").with_columns(pl.col("document") + " Zebras.")
    judged = system.judge(pairs)
    # Guessing gets a quarter. The baseline has no feature that tells a hedge.
    assert (judged["stance"] == TEST["stance"]).mean() >= 0.6
    assert np.allclose(judged.select(PROBABILITIES).sum_horizontal(), 1, atol=1e-4)
    alone = pl.concat([system.judge(pairs[at]) for at in (1, 3)])
    assert np.allclose(alone.select(PROBABILITIES), judged[[1, 3]].select(PROBABILITIES), atol=1e-3)
    for document, stance, quotes in zip(
        pairs["document"], judged["stance"], judged["rationale"], strict=True
    ):
        assert (len(quotes) == 0) == (stance == "unrelated")
        assert all(document[quote["start"] : quote["end"]] == quote["text"] for quote in quotes)
    assert system.judge(pl.DataFrame({"claim": ["The"], "document": ["?"]})).height == 1


def test_no_vocabulary_or_topic_model_is_fitted_on_test_text(kit, brief_training, monkeypatch):
    """Topic models read only what a vocabulary's fitting returned."""
    fitted = []

    def watched(stock):
        return lambda self, texts, *rest: stock(self, fitted.append(set(texts)) or texts, *rest)

    for kind in (CountVectorizer, HashingVectorizer):
        monkeypatch.setattr(kind, "fit_transform", watched(kind.fit_transform))
    labels = pl.concat([TRAIN[:40], TEST[:4]])
    for trial in map(catalogue.Trial, ("ucl", "athene", "memory-network", "talos", "masood-2step")):
        fitted.clear()
        catalogue.predict_split(trial, labels, (np.arange(40), np.arange(40, 44)), kit)
        assert fitted
        for texts in fitted:
            assert set(TRAIN["document"][:40]) <= texts <= {*TRAIN["claim"], *TRAIN["document"]}


def test_gold_rationales_are_marked_as_an_upper_bound_and_cannot_be_promoted(cli, warehouse, kit):
    add_corpus(warehouse, "pairs", ["train", "test"])
    command = ["evaluate", "--corpus", "ours", "--protocol", "official", "--json"]
    (row,) = cli(*command, "--model", "ucl", "--input", "document+rationale").rows
    assert row["model"] == "ucl on document+rationale (upper bound)"
    (stored,) = warehouse.query("SELECT model, model_version FROM evaluations").rows()
    for name in stored:
        assert "upper bound" in name
        assert "There is no version" in cli("models", "promote", name).err
    assert "evaluate" in cli("train", "--model", "ucl").err
    assert "no input" in cli(*command, "--model", "fast", "--input", "sentence").err


def test_reproduce_baly_goes_on_after_a_stop_and_stores_and_publishes_its_figures(
    cli, warehouse, kit, brief_training, monkeypatch, prefect_api
):
    assert "FOLDER" in cli("reproduce", "baly").err
    add_corpus(warehouse, "baly", ["fold 1", "fold 2"])
    calls = []

    def stopping(*arguments):
        calls.append(arguments[0])
        if len(calls) == 4:
            raise OSError("The power failed")
        return catalogue.predict_split(*arguments)

    monkeypatch.setattr(trials, "predict_split", stopping)
    assert cli("reproduce", "baly").code == 1
    figures = pl.DataFrame(cli("reproduce", "baly", "--json").rows, infer_schema_length=None)
    assert len(calls) == 4 * 4 * 2 + 1
    (majority,) = figures.filter(subject="majority", measure="macro-F1").to_dicts()
    assert [majority[name] for name in ("published", "ours", "difference")] == [20.3, 10, -10.3]
    assert figures.filter("upper_bound")["subject"].n_unique() == 8
    assert figures.filter(subject="total", measure="documents")["ours"].item() == 64
    assert "the claim's wording alone" in figures["subject"]

    printed = cli("reproduce", "baly").out
    assert len(calls) == 33
    assert warehouse.query("FROM reproductions").height == figures.height
    artifact = requests.get(f"{prefect_api}/artifacts/reproduce-baly/latest").json()["data"]
    for text in (printed, artifact):
        assert "10.0 (20.3, -10.3)" in text
        assert text.count("(upper bound)") == 9


def test_reproduce_masood_aker_needs_its_lexicons_and_gives_every_table(
    cli, warehouse, kit, lexicons, brief_training
):
    add_corpus(warehouse, "fnc1", ["train", "train", "test"])
    assert "--lexicons" in cli("reproduce", "masood-aker").err
    rows = cli("reproduce", "masood-aker", "--lexicons", lexicons, "--json").rows
    figures = pl.DataFrame(rows, infer_schema_length=None)
    assert {title[6] for title in figures["paper_table"]} == set("23456789")
    assert figures.filter(paper_table="Table 5", measure="p, corrected").height == 22
    counts = figures.filter(paper_table="Table 4: masood-3step-2")
    assert (counts["ours"].sum(), counts["published"].sum()) == (32, 25_413)
