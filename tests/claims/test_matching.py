import shutil

import polars as pl
import pytest

from stancehouse.claims.comparing import compared
from stancehouse.claims.described import Described
from stancehouse.claims.matching import SHOWN_SIMILARITY, ClaimIndex
from stancehouse.settings import EncoderSettings
from stancehouse.stance.trained import Trained, starter_path
from stancehouse.tasks.matching import match
from stancehouse.tasks.workers import Workers
from stancehouse.warehouse import editing, registry


def test_only_the_same_words_score_one():
    known = ["The dam burst", "The dam burst after a week of rain in the north", "A dam"]
    found = ClaimIndex([Described.of(known)]).nearest(["The dam burst"], 3)[0]
    same, longer, shorter = (dict(found)[position] for position in range(3))
    assert same == pytest.approx(1, abs=1e-4)
    assert 0 < longer < 0.9
    assert 0 < shorter < 0.9
    assert found[0][0] == 0


def test_a_tweets_date_tells_two_fact_checks_apart():
    index = ClaimIndex([Described.of(["A dam burst in July 2019", "A dam burst in March 2016"])])
    tweets = [f"A dam burst — News (@news) {day}" for day in ("July 2, 2019", "March 9, 2016")]
    assert [found[0][0] for found in index.nearest(tweets, 1)] == [0, 1]


def test_the_reader_lifts_a_retelling_and_tells_a_contrary_claim():
    new = "Heard the council scrapped all parking charges downtown, you park for nothing now"
    known = {
        "retold": "Parking in the city centre is free.",
        "contrary": "The council has doubled the fee for parking in the city centre.",
        "other": "The council has opened a new library downtown.",
        "far": "Penguins can fly.",
    }
    given = {"new": new, "known": list(known.values()), "similarity": [0.3, 0.3, 0.3, 0.1]}
    rows = dict(
        zip(known, compared(pl.DataFrame(given), EncoderSettings()).to_dicts(), strict=True)
    )
    assert rows["retold"]["similarity"] >= SHOWN_SIMILARITY > rows["other"]["similarity"]
    assert {name: row["opposed"] for name, row in rows.items()} == {
        "retold": False,
        "contrary": True,
        "other": False,
        "far": None,
    }


@pytest.mark.parametrize(
    ("model", "known", "tasks"),
    [
        (None, "The dam has burst", 1),
        ("accurate-starter", "The dam has burst", 1),
        ("accurate-0a1b2c3d", "The dam has burst", 1),
        ("fast", "The dam has burst", 0),
        ("fast-0a1b2c3d", "The dam has burst", 0),
        ("accurate", "Quarterly dividends disappoint shareholders", 0),
    ],
)
def test_matching_loads_no_model_and_sends_only_close_claims_to_a_reader(
    warehouse, monkeypatch, model, known, tasks
):
    workspace, sent = warehouse.workspace, []
    workspace.models.mkdir()
    for name in ("accurate", "fast"):
        shutil.copy(starter_path(name), workspace.models / f"{name}-0a1b2c3d.safetensors")
    _, claim_id = editing.submit_all(warehouse, [known, "The dam burst"], None)
    registry._loaded.cache_clear()
    monkeypatch.setattr(Trained, "load", lambda *_: pytest.fail("a model was loaded"))
    monkeypatch.setattr(Workers, "run", lambda _, work, rows, __: sent.append(work) or rows)
    match.fn(warehouse, {claim_id: "The dam burst"}, model, Workers(workspace))
    assert sent == [compared] * tasks
