import polars as pl
import pytest
from stories import labelled_pairs

import stancehouse


@pytest.fixture
def add_corpus(cli, tmp_path):
    def add(name, rows):
        pl.DataFrame(rows).write_csv(path := tmp_path / "labels.csv")
        return cli("corpus", "add", name, path, "--format", "pairs", "--json").rows

    return add


def house_style(rows):
    """A desk that calls hedged reports `agree` and bare ones `discuss`: unlike the starter."""
    swapped = {"agree": "discuss", "discuss": "agree"}
    return [row | {"stance": swapped.get(row["stance"], row["stance"])} for row in rows]


def test_evaluate_stores_its_scores_and_out_of_fold_predictions(cli, add_corpus, warehouse):
    add_corpus("mine", labelled_pairs(6))
    assert add_corpus("mine", labelled_pairs(10))[0]["pairs"] == 40
    rows = cli(
        "evaluate", "--corpus", "mine", "--model", "majority", "--model", "accurate", "--json"
    ).rows
    assert [(row["model"], row["protocol"]) for row in rows] == [
        ("majority", "grouped"),
        ("accurate", "grouped"),
    ]
    assert rows[0]["accuracy"] == 25 < rows[1]["accuracy"]
    stored = warehouse.query(
        "SELECT model, 100 * avg((label = stance)::INT), count(DISTINCT fold) FROM predictions"
        " JOIN evaluations USING (evaluation_id) GROUP BY 1 ORDER BY 1 DESC"
    )
    assert stored.rows() == [(row["model"], pytest.approx(row["accuracy"]), 5) for row in rows]
    assert len(warehouse.query("FROM validations WHERE subject LIKE 'mine, fold%'")) == 10


def test_evaluate_says_how_many_rows_the_encoder_was_trained_on(cli, add_corpus):
    rows = labelled_pairs(10)
    # A claim of recipe/written/debunks.jsonl, spelt another way.
    known = {"claim": "EGYPT has cancelled the mid-year school holiday"}
    add_corpus("mine", [*rows, *(row | known for row in labelled_pairs(1, seed=1)[:3])])
    outcome = cli(
        "evaluate", "--corpus", "mine", "--model", "accurate", "--model", "fast", "--json"
    )
    accurate, fast = outcome.rows
    assert (accurate["encoder_seen_pairs"], fast["encoder_seen_pairs"]) == (3, 0)
    assert accurate["unseen_macro_f1"] != accurate["macro_f1"]
    assert outcome.err.count("3 of the 43 pairs") == 1


def test_thirty_labels_do_not_replace_the_starter_and_a_missing_class_is_named(cli, add_corpus):
    add_corpus("mine", [row for row in labelled_pairs(8) if row["stance"] != "disagree"])
    assert "no label is disagree" in cli("train", "--model", "fast").err
    add_corpus("mine", house_style(labelled_pairs(8)))
    (outcome,) = cli("train", "--model", "fast", "--json").rows
    assert not outcome["promoted"]
    assert {row["model_version"] for row in cli("models", "--json").rows if row["in_use"]} == {
        "starter"
    }


def test_a_better_model_is_promoted_once_and_can_be_rolled_back(cli, add_corpus, warehouse):
    hedged = labelled_pairs(1, seed=9)[2]

    def stance():
        return stancehouse.predict(
            hedged["claim"], hedged["document"], "fast", warehouse.workspace.root
        ).stance

    before = stance()
    add_corpus("mine", house_style(labelled_pairs(250)))
    (outcome,) = cli("train", "--model", "fast", "--json").rows
    assert outcome["promoted"]
    assert before != stance() == "agree"
    assert "No label is new" in cli("train", "--model", "fast").out
    cli("models", "rollback", "--model", "fast")
    assert stance() == before
    cli("models", "promote", outcome["model_version"])
    assert stance() == "agree"

    # The champion has seen all but these, and they are too few to judge by.
    add_corpus("more", house_style(labelled_pairs(2, seed=5)))
    assert "there are 8 on 2" in cli("train", "--model", "fast").out
