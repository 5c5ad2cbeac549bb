"""The fixture is a workspace that the first release wrote. Never regenerate it.

It has ratings, votes, an attachment, dismissed claims, corpora and trained models. `views.json` has
every view as that release gave it. After the last check, two annotators found the bridge's pages
unrelated. A page was excluded for one check, and let in again for the next.
"""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from stancehouse.errors import WarehouseError
from stancehouse.warehouse import damage
from stancehouse.warehouse.formats import read_marker
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

BRIDGE = "The Marwan Bridge in Port Selim reopened to traffic after repairs"


@pytest.fixture
def workspace(tmp_path):
    fixture = Path(__file__).with_name("format-1-desk.tar.gz")
    shutil.unpack_archive(fixture, tmp_path / "desk", filter="data")
    return Workspace(tmp_path / "desk")


@pytest.fixture
def warehouse(workspace):
    return Warehouse(workspace)


def canonical(rows):
    return sorted(json.dumps(row, default=str, sort_keys=True) for row in rows)


def as_promised(row):
    """A row of the first release, with the two changes that the changelog names."""
    if row.get("verdict") == "unverified":
        row = row | {"confidence": None}
    if row.get("text") == "Apricots cure colds" and "status" in row:
        row = row | {"status": "dismissed", "retry": False}
    return row


def with_old_columns(row, columns):
    kept = {name: row[name] for name in columns}
    for item in kept.get("evidence") or ():
        assert item.pop("note_code") is None
    return kept


def assert_whole(workspace):
    warehouse = Warehouse(workspace)
    assert damage.find_losses(warehouse.ledger) == []
    for view, rows in json.loads((workspace.root / "views.json").read_bytes()).items():
        now = warehouse.query(f"FROM {'pair_history' if view == 'pairs' else view}").to_dicts()
        columns = rows[0] if rows else ()
        kept = [with_old_columns(row, columns) for row in now]
        assert canonical(kept) == canonical(map(as_promised, rows)), view


def test_every_view_keeps_its_rows_and_columns(workspace):
    assert_whole(workspace)
    assert read_marker(workspace.warehouse).format == 2
    opened_once = Warehouse(workspace).ledger.present()
    assert Warehouse(workspace).ledger.present() == opened_once


def test_a_kill_at_any_step_leaves_format_1_as_it_was_and_the_next_opening_finishes(
    workspace, tmp_path, monkeypatch
):
    stored = {path: path.read_bytes() for path in workspace.warehouse.glob("commits/1*/*")}
    sync = os.fsync
    # A step is a write reaching the disk. The same workspace is killed ever later.
    for last_step in count(0, 3):
        steps = count()

        def dying(descriptor, steps=steps, last_step=last_step):
            if next(steps) == last_step:
                raise KeyboardInterrupt
            sync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", dying)
            try:
                Warehouse(workspace)
            except KeyboardInterrupt:
                assert {path: path.read_bytes() for path in stored} == stored
        if read_marker(workspace.warehouse).format == 2:
            break
    assert last_step > 20
    assert Warehouse(workspace).query("FROM gathering_history").height == 12
    assert_whole(workspace)


def test_the_first_run_takes_up_what_the_old_release_left_stale(warehouse, schedule):
    settings = warehouse.workspace.settings_file
    settings.write_text(settings.read_text() + "verdict.rereads_per_run = 1")
    old_model = warehouse.query("SELECT DISTINCT model_version FROM readings").item()
    outcomes = schedule()
    assert outcomes[BRIDGE] == "unverified"
    assert outcomes["A meteorite destroyed the lighthouse on Darwa Island"] == "refuted"
    assert outcomes["The ferry to Darwa Island has stopped"] == "unverified"
    assert outcomes["Apricots cure colds"] == "dismissed"
    assert not {"pending", "failed"} & set(outcomes.values())
    assert warehouse.query("FROM pairs WHERE drop_reason = 'an excluded source'").is_empty()
    assert warehouse.query("FROM readings", model_version=[old_model]).height > 3


def test_it_is_not_migrated_under_an_earlier_release_that_is_serving(workspace):
    with FileLock(workspace.lock("serve")), pytest.raises(WarehouseError, match="is serving"):
        Warehouse(workspace)
    assert read_marker(workspace.warehouse).format == 1
