"""The fixture has the first release's rewordings, splits and merges. Never regenerate it.

Most of the old wordings were rated false before they were edited. The port's new wording was then
rated true. The two claims on gas were rated differently, and merged. Tin's old wording was
restored, and the boat was restored and merged again.
"""

import shutil
from pathlib import Path

import pytest

from stancehouse.warehouse import editing
from stancehouse.warehouse.earlier_edits import tie_earlier_edits
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

BOTH = "The dam opened and taxes were raised"
TIES = """
    SELECT old.text, how, new.text FROM memberships m JOIN claims old USING (claim_id)
    JOIN claims new ON new.claim_id = m.joined_claim_id
"""


@pytest.fixture
def warehouse(tmp_path):
    fixture = Path(__file__).with_name("format-1-edits.tar.gz")
    shutil.unpack_archive(fixture, tmp_path, filter="data")
    return Warehouse(Workspace(tmp_path))


def listed(warehouse, columns="editor_rating"):
    sql = f"SELECT text, {columns} FROM claim_states WHERE wanted AND NOT dismissed"
    return {text: rest for text, *rest in warehouse.query(sql).rows()}


def test_edits_become_rumours_unless_they_were_taken_back_or_brought_two_ratings_together(
    warehouse,
):
    assert sorted(warehouse.query(TIES).rows()) == [
        ("Crude is dearer", "reworded", "Crude costs more"),
        ("Oil rose", "reworded", "Crude is dearer"),
        ("The boat sank", "merged", "The ferry sank"),
        (BOTH, "split", "Taxes were raised"),
        (BOTH, "split", "The dam opened"),
        ("The ferry went down", "merged", "The ferry sank"),
        ("The port closed", "reworded", "The port closed in March"),
    ]
    assert listed(warehouse, "editor_rating, editor_note, owner") == {
        "Crude costs more": ["false", "Asked the ministry", "night desk"],
        "The dam opened": ["false", None, None],
        "Taxes were raised": ["false", None, None],
        "The ferry sank": ["false", None, None],
        "The port closed in March": ["true", None, None],
        "Gas fell": ["true", None, None],
        "Tin sank": ["false", None, None],
        "Tin is cheaper": [None, None, None],
    }
    commits = warehouse.ledger.present()
    tie_earlier_edits(warehouse)
    assert warehouse.ledger.present() == commits


def test_an_earlier_split_can_be_undone(warehouse):
    whole = warehouse.query("SELECT claim_id FROM claims WHERE text = ?", [BOTH]).item()
    editing.separate(warehouse, [whole], "e")
    assert [text for text in listed(warehouse) if "dam" in text or "axes" in text] == [BOTH]
