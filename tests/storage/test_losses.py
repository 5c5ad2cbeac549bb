"""What is missing or altered is named, and nothing is built on it."""

import random
import shutil

import pytest
from stories import CLAIM, TWO_SOURCES, UNRELATED

import stancehouse
from stancehouse.errors import WarehouseError
from stancehouse.warehouse import compaction, damage, editing
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.store import Warehouse


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("losses") / "checked"


@pytest.fixture
def checked(cli, add_documents, warehouse, kept):
    """A workspace with one verdict. Only the first test runs the check: the rest get a copy."""
    root = warehouse.workspace.root
    if kept.exists():
        shutil.rmtree(root)
        shutil.copytree(kept, root)
    else:
        add_documents(*TWO_SOURCES)
        assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"
        shutil.copytree(root, kept)
    return Warehouse(warehouse.workspace)


@pytest.fixture
def four_commits(warehouse):
    for number in range(4):
        editing.submit(warehouse, f"Oil rose {number} times", None)
    return compaction.data_commits(warehouse)


def holder(warehouse, table):
    return warehouse.commits / warehouse.holders(table)[-1]


def lost(warehouse):
    return [loss.path for loss in damage.find_losses(warehouse.ledger)]


@pytest.mark.parametrize("table", ["documents", "sightings", "verdicts"])
@pytest.mark.parametrize("whole_commit", [True, False])
def test_a_deleted_commit_or_file_is_named_and_stops_the_work(checked, cli, table, whole_commit):
    gone = holder(checked, table)
    if whole_commit:
        shutil.rmtree(gone)
    else:
        gone /= f"{table}.parquet"
        gone.unlink()
    for command in (["status"], ["verify"], ["check"], ["compact"], ["sql", "FROM claims"]):
        outcome = cli(*command)
        assert outcome.code == 1, command
        assert str(gone) in outcome.out + outcome.err, command
        assert "no claims yet" not in outcome.out
    with pytest.raises(WarehouseError, match="missing"):
        stancehouse.connect(checked.workspace.root)


@pytest.mark.parametrize("seed", range(3))
def test_every_flipped_bit_is_noticed_in_small_files_and_large(warehouse, seed):
    rng = random.Random(seed)
    for size in (50, 50_000):
        warehouse.append(documents=[{"text": rng.randbytes(size).hex()} for _ in range(30)])
        assert lost(warehouse) == []
        path = holder(warehouse, "documents") / "documents.parquet"
        sound = path.read_bytes()
        for _ in range(10):
            flipped = bytearray(sound)
            flipped[rng.randrange(len(sound))] ^= 1 << rng.randrange(8)
            path.unlink()
            path.write_bytes(flipped)
            assert damage.find_losses(warehouse.ledger, thorough=size > 50)[0].path == path
        assert lost(warehouse) == [path]
        path.write_bytes(sound)


def test_lost_commits_stay_missed_whatever_is_written_later(warehouse, four_commits):
    for commit in four_commits[1:]:
        shutil.rmtree(commit)
    editing.submit(warehouse, "Gas fell", None)
    assert lost(warehouse) == four_commits[1:]


def test_without_the_ledger_the_manifests_tell_what_is_missing(
    warehouse, four_commits, short_grace
):
    compaction.merge_whole(warehouse, four_commits[:2], compaction.unchanged)
    warehouse.ledger.file.unlink()
    assert lost(warehouse) == []
    shutil.rmtree(four_commits[2])
    assert lost(warehouse) == [four_commits[2]]


def test_a_writer_killed_before_it_wrote_the_ledger_loses_nothing(warehouse, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, "write", killed)
        editing.submit(warehouse, "Oil rose", None)
    editing.submit(warehouse, "Gas fell", None)
    assert lost(warehouse) == []
    assert warehouse.ledger.listed() == set(warehouse.ledger.present())


def test_a_plain_copy_that_overlapped_a_compaction_does_not_open_as_healthy(
    cli, warehouse, four_commits, tmp_path, short_grace
):
    compaction.compact(warehouse)
    merged = shutil.ignore_patterns(warehouse.ledger.latest())
    shutil.copytree(warehouse.workspace.root, tmp_path / "copy", ignore=merged)
    outcome = cli("status", "-w", tmp_path / "copy")
    assert outcome.code == 1
    assert warehouse.ledger.latest() in outcome.out


def test_a_warehouse_that_is_gone_is_not_made_anew_in_silence(cli, warehouse, four_commits):
    shutil.rmtree(warehouse.root)
    assert "warehouse is missing" in cli("status").err


def test_the_files_that_macos_leaves_are_no_damage(warehouse, four_commits, short_grace):
    (four_commits[0] / "._sightings.parquet").write_bytes(b"attributes")
    assert compaction.compact(warehouse) == 4


def test_an_accepted_loss_keeps_the_rest_and_the_next_run_makes_the_verdict_again(
    checked, cli, schedule, short_grace
):
    (holder(checked, "verdicts") / "verdicts.parquet").write_bytes(b"damaged")
    shutil.rmtree(holder(checked, "stances"))
    assert cli("verify", "--accept-loss").out.count("\n") == 2
    assert cli("verify").code == 0
    assert [path.name for path in checked.root.glob("damaged/*/*/*")] == ["verdicts.parquet"]
    assert schedule() == {CLAIM: "supported"}


def test_an_older_warehouse_under_a_newer_index_keeps_its_verdicts(
    checked, cli, add_documents, tmp_path
):
    shutil.copytree(checked.root, tmp_path / "older")
    add_documents(*((f"https://s{n}.example/a", f"{CLAIM} {n}, {CLAIM}.") for n in range(40)))
    shutil.rmtree(checked.root)
    shutil.copytree(tmp_path / "older", checked.root)
    path = tmp_path / "one.txt"
    path.write_text(UNRELATED)
    assert "In all: 3." in cli("archive", "add", path).out
    rows = cli("check", CLAIM, f"{CLAIM} after repairs", "--json").rows
    assert [len(row["evidence"]) for row in rows] == [2, 2]
    assert Warehouse(checked.workspace).query("FROM verdict_history").height == 2
