import re
import sys
from pathlib import Path

import polars as pl
import pytest
from stories import AGREES, CLAIM, labelled_pairs

import stancehouse
from stancehouse.corpora.corpus import make_corpus
from stancehouse.errors import InputError, StancehouseError
from stancehouse.flows.checking import collect_and_check
from stancehouse.flows.learning import evaluate, evaluate_as_is
from stancehouse.warehouse.labels import corpus_tables
from stancehouse.warehouse.registry import load_model, model_for

NAME = "keywords:Keywords"
PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"## A model\n.*?```python\n(.*?)```", PAGE, re.S)[1]
RETURNING = """\
from stancehouse.stance.pair_model import PairModel
class Keywords(PairModel):
    def probabilities(self, claim, document):
        return {}
"""


@pytest.fixture
def module(warehouse, monkeypatch):
    """The file of the example, in the workspace's plugins. It is forgotten afterwards."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    warehouse.workspace.plugins.mkdir()
    path = warehouse.workspace.plugins / "keywords.py"
    path.write_text(EXAMPLE)
    yield path
    sys.modules.pop("keywords", None)


def test_it_predicts_checks_and_is_evaluated(module, cli, add_documents, warehouse, tmp_path):
    found = stancehouse.predict(CLAIM, f"It rained. {AGREES}", NAME, warehouse.workspace.root)
    assert found.probabilities == {"agree": 0.6, "disagree": 0, "discuss": 0.4, "unrelated": 0}
    assert "Marwan" in found.rationale[0].text

    pairs = labelled_pairs(2)
    path = tmp_path / "pairs.csv"
    pl.DataFrame(pairs).write_csv(path)
    stances = [row["stance"] for row in cli("predict", path, "--model", NAME, "--json").rows]
    assert stances == ["agree", "disagree", "agree", "unrelated"] * 2

    warehouse.commit(corpus_tables("mine", "pairs", make_corpus(pairs)))
    (scores,) = cli("evaluate", "--corpus", "mine", "--model", NAME, "--json").rows
    assert scores["accuracy"] == 75

    add_documents(("https://one.example/a", AGREES))
    (report,) = cli("check", CLAIM, "--model", NAME, "--json").rows
    assert report["model_version"] == scores["model_version"]
    assert report["evidence"][0]["probability"] == 0.6


def test_its_version_follows_its_code_and_that_of_its_neighbours(module, warehouse):
    workspace = warehouse.workspace
    workspace.settings_file.write_text(f'model = "{NAME}"')
    vars(workspace).pop("settings", None)
    versions = [load_model(workspace).version, load_model(workspace).version]
    assert versions[0] == versions[1]
    (module.parent / "words.py").write_text("DENIALS = []")
    versions.append(load_model(workspace).version)
    module.write_text(RETURNING.format('{"discuss": 1}'))
    versions.append(load_model(workspace).version)
    assert len(set(versions)) == 3
    assert stancehouse.predict(CLAIM, AGREES, workspace=workspace.root).stance == "discuss"


def test_a_claim_keeps_its_model_until_the_file_is_deleted(module, warehouse):
    assert model_for(warehouse.workspace, NAME).version.startswith(NAME)
    module.write_text("import no_such_library")
    with pytest.raises(InputError, match="no_such_library"):
        model_for(warehouse.workspace, NAME)
    module.unlink()
    assert model_for(warehouse.workspace, NAME) is load_model(warehouse.workspace)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ('"agree"', "gave 'agree', but it must be a dict"),
        ('{"yes": 1}', "the stances are agree, disagree"),
        ('{"agree": None}', "must be a number"),
        ('{"agree": float("nan")}', "from 0 to 1"),
        ('{"agree": 0.9, "discuss": 0.9}', "add up to 1, not 1.8"),
        ("1 / 0", "raised ZeroDivisionError"),
    ],
)
def test_bad_output_gets_a_plain_error(module, warehouse, returned, cause):
    module.write_text(RETURNING.format(returned))
    with pytest.raises(StancehouseError, match=f"{NAME} .*{cause}"):
        stancehouse.predict(CLAIM, AGREES, NAME, warehouse.workspace.root)


def test_no_parameter_of_a_flow_imports_it(module, warehouse, prefect_api):
    warehouse.commit(corpus_tables("mine", "pairs", make_corpus(labelled_pairs(5))))
    root = str(warehouse.workspace.root)
    with pytest.raises(InputError, match="can't name a class"):
        collect_and_check(root, claims=[CLAIM], model=NAME)
    with pytest.raises(InputError, match="no model"):
        evaluate(root, "mine", NAME)
    for sent in (NAME, {"contents": NAME}):
        with pytest.raises(Exception, match="instance of Parcel"):
            evaluate_as_is(root, "mine", sent)
    assert "keywords" not in sys.modules
    assert warehouse.query("FROM claims").is_empty()
