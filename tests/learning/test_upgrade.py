"""The fixture is a workspace of the first release, with both models trained on `mine` and promoted.

`accurate` was trained from scratch. It also has the corpus `other`. Never regenerate it.
"""

import shutil
from pathlib import Path

import pytest
from stories import AGREES, CLAIM

import stancehouse
from stancehouse.warehouse import registry


@pytest.fixture
def stored(warehouse):
    """By name, the versions that the first release trained."""
    fixture = Path(__file__).with_name("first-release.tar.gz")
    shutil.unpack_archive(fixture, warehouse.workspace.root, filter="data")
    return dict(warehouse.query("SELECT model, model_version FROM models").rows())


def in_use(cli):
    rows = cli("models", "--json").rows
    return {row["model"]: row["model_version"] for row in rows if row["in_use"]}


def test_a_stored_fast_model_gives_what_it_gave(cli, warehouse, stored):
    assert in_use(cli)["fast"] == stored["fast"]
    found = stancehouse.predict(CLAIM, AGREES, "fast", warehouse.workspace.root)
    assert found.probabilities["agree"] == pytest.approx(0.699225, abs=1e-4)
    assert "No label is new" in cli("train", "--model", "fast", "--corpus", "mine").out


def test_a_stored_accurate_model_stays_listed_and_the_starter_stands_in(cli, stored, add_documents):
    assert stored["accurate"] in [row["model_version"] for row in cli("models", "--json").rows]
    assert in_use(cli)["accurate"] == "starter"
    add_documents(("https://one.example/a", AGREES))
    checked = cli("check", CLAIM, "--json")
    assert checked.rows[0]["evidence"][0]["stance"] == "agree"
    assert "stancehouse train" in checked.err
    refused = cli("models", "promote", stored["accurate"])
    assert refused.code != 0
    assert "another release" in refused.err


def test_the_next_train_refits_it_as_it_was_trained(cli, warehouse, stored):
    (outcome,) = cli("train", "--json").rows
    sql = "SELECT pair_count FROM models WHERE model_version = ?"
    assert outcome["pair_count"] == warehouse.query(sql, [stored["accurate"]]).item()
    workspace = warehouse.workspace
    assert registry.load_trained(workspace, "accurate", outcome["model_version"]).shares == (1.0,)
    assert registry.outdated_notice(workspace, "accurate") is None
    assert warehouse.query("FROM models WHERE in_use")["model"].to_list() == ["fast"]
    assert cli("models", "promote", outcome["model_version"]).code == 0
    assert cli("models", "rollback").code == 0
    assert in_use(cli)["accurate"] == "starter"
