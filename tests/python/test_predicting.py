"""`predict` and `predict_many`, as a notebook calls them."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest
from stories import AGREES, CLAIM, DEBUNK, UNRELATED

import stancehouse
from stancehouse.errors import InputError
from stancehouse.names import PROBABILITIES
from stancehouse.warehouse.at_hand import AtHand
from stancehouse.warehouse.registry import load_model, promotion, save_model

PAIRS = [
    (CLAIM, DEBUNK),
    (CLAIM, UNRELATED),
    ("أغلقت السلطات مطار الريحان", "نفت إدارة المطار أن السلطات أغلقت مطار الريحان."),
    ("Repairs took 9 months", AGREES),
]
FRAME = pl.DataFrame(PAIRS, ["claim", "document"], orient="row")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "pairs",
    [FRAME, FRAME.lazy(), FRAME.to_pandas(), PAIRS, iter(PAIRS), FRAME.to_dicts()],
    ids=["polars", "lazy", "pandas", "tuples", "iterator", "mappings"],
)
def test_many_pairs_get_what_each_gets_alone(pairs):
    judged = stancehouse.predict_many(pairs, "fast")
    assert judged.select("claim", "document").rows() == PAIRS
    assert judged["stance"][:2].to_list() == ["disagree", "unrelated"]
    for pair, row in zip(PAIRS, judged.to_dicts(), strict=True):
        alone = stancehouse.predict(*pair, "fast")
        probabilities = list(alone.probabilities.values())
        assert [row[name] for name in PROBABILITIES] == pytest.approx(probabilities, abs=1e-5)
        assert row["rationale"] == [quote._asdict() for quote in alone.rationale]


def test_rows_keep_their_order_across_chunks(monkeypatch):
    whole = stancehouse.predict_many(PAIRS * 2, "fast")
    monkeypatch.setattr("stancehouse.similarity.reading._CHUNK_CHARACTERS", 3_000)
    chunked = stancehouse.predict_many(PAIRS * 2, "fast")
    assert chunked.drop(PROBABILITIES).equals(whole.drop(PROBABILITIES))


def test_a_users_own_columns_are_kept_even_their_labels():
    rows = [{"id": 4, "claim": CLAIM, "document": UNRELATED, "stance": "mine"}]
    for pairs in (rows, pd.DataFrame(rows)):
        judged = stancehouse.predict_many(pairs, "fast")
        assert judged.select("id", "given_stance", "stance").row(0) == (4, "mine", "unrelated")
    assert stancehouse.predict_many(judged, "fast")["given_stance"].item() == "mine"


@pytest.mark.parametrize("pairs", [[], FRAME.clear(), pd.DataFrame({"claim": [], "document": []})])
def test_no_pairs_give_an_empty_frame_with_the_same_schema(pairs):
    judged = stancehouse.predict_many(pairs, "fast")
    assert judged.is_empty()
    assert judged.schema == stancehouse.predict_many(PAIRS[:1], "fast").schema


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("pairs.csv", "not str"),
        ((CLAIM, "ab"), r"pairs\[0\] is not a pair"),
        ([{CLAIM, AGREES}], "is not a pair"),
        ([*PAIRS, (CLAIM, None)], r"pairs\[4\]: the document is missing"),
        ([(" ", AGREES)], "the claim is empty"),
        ([(3, AGREES)], "the claim must be a text, not int"),
        ([{"claim": CLAIM, "text": AGREES}], "no key 'document'. It has: claim, text"),
        (FRAME.rename({"claim": "headline"}), "no column 'claim'. It has: headline, document"),
        (pd.DataFrame({"claim": CLAIM, "document": [AGREES, None]}), r"\[1\]: .* is missing"),
    ],
)
def test_wrong_pairs_get_a_plain_error(pairs, message):
    with pytest.raises(InputError, match=message):
        stancehouse.predict_many(pairs, "fast")


def test_lists_given_to_predict_point_to_predict_many():
    with pytest.raises(InputError, match=r"one text, not list\. For several pairs, use predict_m"):
        stancehouse.predict([CLAIM], [AGREES], "fast")


def test_a_kept_model_gives_way_to_a_promotion_and_to_a_setting(warehouse, monkeypatch):
    workspace = warehouse.workspace
    workspace.settings_file.write_text('model = "fast"')

    def in_use():
        return AtHand(workspace.root).model(None)

    starter = load_model(workspace, "fast")
    assert in_use() is starter
    retrained = replace(starter, seen=starter.seen[:1])
    save_model(workspace, retrained)
    warehouse.commit(promotion("fast", retrained.weights_version))
    assert in_use().version == retrained.version != starter.version

    workspace.settings_file.write_text('model = "none"')
    with pytest.raises(InputError, match="'none'"):
        in_use()
    workspace.settings_file.unlink()
    monkeypatch.setenv("STANCEHOUSE_MODEL", "fast")
    assert in_use().version == retrained.version
    monkeypatch.setenv("STANCEHOUSE_MODEL", "other")
    with pytest.raises(InputError, match="'other'"):
        in_use()


def test_the_functions_import_no_prefect_and_leave_no_file(tmp_path):
    script = f"""
import sys, stancehouse
print(stancehouse.predict_many([({CLAIM!r}, {DEBUNK!r})], "fast")["stance"].item())
print(stancehouse.check({CLAIM!r}, [{DEBUNK!r}], "fast").verdict)
print({{"prefect", "torch", "great_expectations"}} & set(sys.modules))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.split() == ["disagree", "refuted", "set()"], run.stderr
    assert list(tmp_path.iterdir()) == []
