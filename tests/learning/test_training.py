import json
import re

import polars as pl
import pytest
from stories import labelled_pairs

import stancehouse
from stancehouse.corpora.corpus import make_corpus
from stancehouse.warehouse.labels import corpus_tables


@pytest.fixture
def add_corpus(cli, tmp_path):
    def add(name, rows):
        path = tmp_path / "labels.csv"
        pl.DataFrame(rows).write_csv(path)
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
        "evaluate", "--corpus", "mine", "--model", "majority", "--model", "fast", "--json"
    ).rows
    assert [(row["model"], row["protocol"]) for row in rows] == [
        ("majority", "grouped"),
        ("fast", "grouped"),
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
    outcome = cli("evaluate", "--corpus", "mine", "--model", "accurate", "--json")
    (scores,) = outcome.rows
    assert scores["accuracy"] > 25
    assert (scores["encoder_seen_pairs"], scores["heads_seen_pairs"]) == (3, 0)
    assert scores["unseen_pairs"] == 40
    assert outcome.err.count("3 of the 43 pairs") == 1


def test_the_best_candidate_is_promoted_once_and_can_be_rolled_back(cli, add_corpus, warehouse):
    hedged = labelled_pairs(1, seed=9)[2]

    def stance():
        return stancehouse.predict(
            hedged["claim"], hedged["document"], "fast", warehouse.workspace.root
        ).stance

    before = stance()
    add_corpus("mine", house_style(labelled_pairs(30)))
    trained = cli("train", "--model", "fast")
    (stored,) = warehouse.query("FROM models WHERE in_use").to_dicts()
    scores = {row["candidate"]: row["macro_f1"] for row in json.loads(stored["candidates"])}
    assert stored["macro_f1"] == max(scores.values()) > scores["25% your labels"]
    for candidate, score in scores.items():
        assert re.search(f"{candidate} +120 +{score}", trained.out)
    assert "may be much worse" in trained.err
    assert before != stance() == "agree"
    assert "No label is new" in cli("train", "--model", "fast").out
    cli("models", "rollback", "--model", "fast")
    assert stance() == before
    cli("models", "promote", stored["model_version"])
    assert stance() == "agree"

    add_corpus("mine", house_style(labelled_pairs(40)))
    as_is = ["evaluate", "--corpus", "mine", "--as-is", "--json"]
    in_use, starter = cli(*as_is, "--model", "fast", "--model", "fast-starter").rows
    assert in_use["model_version"] == stored["model_version"]
    assert (in_use["heads_seen_pairs"], starter["heads_seen_pairs"]) == (120, 0)
    assert in_use["unseen_macro_f1"] > 90 > starter["macro_f1"]
    seen = "SELECT DISTINCT claim FROM predictions JOIN labels USING (label_id) WHERE seen_by_heads"
    assert set(warehouse.query(seen)["claim"]) == {row["claim"] for row in labelled_pairs(30)}

    removed = cli("corpus", "remove", "mine").out
    assert f"{stored['model_version']} was trained on it" in removed
    assert stance() == "agree"


def test_a_removed_corpus_is_gone_until_it_is_added_again(cli, add_corpus):
    add_corpus("kept", labelled_pairs(1))
    first = add_corpus("mine", labelled_pairs(2))
    assert cli("corpus", "remove", "mine").out == "Removed mine.\n"
    assert [row["corpus"] for row in cli("corpus", "list", "--json").rows] == ["kept"]
    assert "no corpus 'mine'" in cli("corpus", "remove", "mine").err
    assert add_corpus("mine", labelled_pairs(2)) == first


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "majority", "--as-is"], "Leave out --as-is"),
        (["--model", "fast-starter"], "add --as-is"),
        (["--model", "big"], "accurate, fast, zero-shot, majority"),
    ],
)
def test_evaluate_says_what_to_do_about_a_model_that_it_cannot_score(
    cli, warehouse, options, cause
):
    warehouse.commit(corpus_tables("mine", "pairs", make_corpus(labelled_pairs(1))))
    assert cause in cli("evaluate", "--corpus", "mine", *options).err
