import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from stories import CLAIM, TWO_SOURCES

from stancehouse.dashboards.accounts import Accounts
from stancehouse.warehouse import backups, compaction, damage, editing, purging, restoring
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

pytestmark = pytest.mark.usefixtures("short_grace")


def claims(root):
    return set(Warehouse.whole(Workspace(root)).query("SELECT text FROM claims")["text"])


def submit(warehouse, *texts):
    return [editing.submit(warehouse, text, None) for text in texts]


def test_a_restored_workspace_has_its_verdicts_settings_and_people(
    cli, add_documents, warehouse, tmp_path
):
    add_documents(*TWO_SOURCES)
    warehouse.workspace.settings_file.write_text("batch_size = 7")
    Accounts(warehouse.workspace).add("night-desk", "a long pass phrase", "editor")
    before = cli("check", CLAIM, "--json").rows
    assert cli("backup", tmp_path / "backup").code == 0
    new = Workspace(tmp_path / "new")
    assert cli("restore", tmp_path / "backup", "-w", new.root).code == 0
    assert cli("check", CLAIM, "--json", "-w", new.root).rows == before
    assert new.settings.batch_size == 7
    assert list(Accounts(new).people()) == ["night-desk"]
    assert (new.root / "users.json").stat().st_mode & 0o077 == 0
    assert "copied: 0" in cli("restore", tmp_path / "backup", "-w", new.root).out


def test_a_backup_copies_only_what_is_new_or_damaged_and_follows_a_purge(warehouse, tmp_path):
    folder = tmp_path / "backup"
    oil, _ = submit(warehouse, "Oil rose", "Gas fell")
    assert [backups.back_up(warehouse, folder) for _ in range(2)] == [(2, 2), (0, 2)]
    submit(warehouse, "Tin sank")
    max(folder.glob("warehouse/commits/*/sightings.parquet")).write_bytes(b"damaged")
    assert backups.back_up(warehouse, folder) == (2, 3)
    purging.purge(warehouse, purging.target_of(warehouse, [oil]))
    assert backups.back_up(warehouse, folder) == (1, 1)
    assert claims(folder) == {"Gas fell", "Tin sank"}


def test_a_slow_backup_beside_compactions_and_a_writer_is_whole(warehouse, tmp_path, monkeypatch):
    texts = [f"Oil rose {number} times" for number in range(8)]
    submit(warehouse, *texts)
    copy = shutil.copyfile

    def copy_slowly(*paths):
        time.sleep(0.05)
        return copy(*paths)

    monkeypatch.setattr(shutil, "copyfile", copy_slowly)
    with ThreadPoolExecutor() as pool:
        copying = pool.submit(backups.back_up, warehouse, tmp_path / "backup")
        while not copying.done():
            submit(warehouse, f"Gas fell at {time.time_ns()}")
            compaction.compact(warehouse)
    copying.result()
    restoring.restore(Workspace(tmp_path / "new"), tmp_path / "backup", replace=False)
    assert claims(tmp_path / "new") >= set(texts)


def test_an_interrupted_backup_leaves_the_last_one_and_a_first_is_never_restored(
    cli, warehouse, tmp_path, monkeypatch
):
    def interrupted_backup():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(backups, "copy_files", lambda *_: 1 / 0)
            backups.back_up(warehouse, tmp_path / "backup")

    submit(warehouse, "Oil rose", "Gas fell")
    interrupted_backup()
    assert "never finished" in cli("restore", tmp_path / "backup", "-w", tmp_path / "new").err
    assert backups.back_up(warehouse, tmp_path / "backup") == (0, 2)
    submit(warehouse, "Tin sank")
    compaction.compact(warehouse)
    interrupted_backup()
    assert cli("restore", tmp_path / "backup", "-w", tmp_path / "new").code == 0
    assert claims(tmp_path / "new") == {"Oil rose", "Gas fell"}


def test_restoring_mends_a_loss_and_keeps_newer_work(cli, warehouse, tmp_path):
    submit(warehouse, "Oil rose", "Gas fell")
    cli("backup", tmp_path / "backup")
    submit(warehouse, "Tin sank")
    first, second, _ = compaction.data_commits(warehouse)
    shutil.rmtree(first)
    (second / "sightings.parquet").write_bytes(b"damaged")
    assert "missing" in cli("backup", tmp_path / "backup").err
    assert "copied: 2" in cli("restore", tmp_path / "backup").out
    assert damage.find_losses(warehouse.ledger, thorough=True) == []
    assert claims(warehouse.workspace.root) == {"Oil rose", "Gas fell", "Tin sank"}


def test_going_back_takes_replace_and_sets_newer_work_aside(cli, warehouse, tmp_path):
    submit(warehouse, "Oil rose")
    cli("backup", tmp_path / "older")
    submit(warehouse, "Tin sank")
    cli("backup", tmp_path / "newer")
    assert "--replace" in cli("restore", tmp_path / "older").err
    assert cli("restore", tmp_path / "older", "--replace").code == 0
    (aside,) = warehouse.workspace.root.glob("replaced-*")
    assert claims(warehouse.workspace.root) == {"Oil rose"}
    assert claims(aside) == {"Oil rose", "Tin sank"}
    assert "newer than this workspace" in cli("backup", tmp_path / "newer").err


def test_a_folder_that_is_not_this_workspaces_backup_is_left_alone(cli, warehouse, tmp_path):
    other = Warehouse(Workspace(tmp_path / "other"))
    submit(other, "Gas fell")
    backups.back_up(other, tmp_path / "theirs")
    submit(warehouse, "Oil rose")
    for command, folder, cause in (
        ("backup", tmp_path / "theirs", "another workspace"),
        ("restore", tmp_path / "theirs", "another workspace"),
        ("backup", other.workspace.root, "holds something else"),
        ("backup", warehouse.workspace.root / "backup", "inside the workspace"),
        ("restore", tmp_path / "absent", "is no backup"),
    ):
        assert cause in cli(command, folder).err, (command, folder)
    assert claims(tmp_path / "theirs") == {"Gas fell"}


def test_a_damaged_backup_is_refused_before_anything_is_replaced(cli, warehouse, tmp_path):
    submit(warehouse, "Oil rose")
    cli("backup", tmp_path / "backup")
    max(tmp_path.glob("backup/warehouse/commits/*/sightings.parquet")).write_bytes(b"damaged")
    assert "damaged" in cli("restore", tmp_path / "backup", "--replace").err
    assert claims(warehouse.workspace.root) == {"Oil rose"}
