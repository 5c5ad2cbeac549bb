"""A run that stops just before one of its commits, and the schedule's next run."""

from contextlib import contextmanager

import pytest
from stories import ALSO_AGREES, CLAIM, TWO_SOURCES

from stancehouse.errors import WarehouseError
from stancehouse.warehouse.store import Warehouse

RESTATING = [(f"https://s{n}.example/a", f"{CLAIM}. It has {n} lanes.") for n in (2, 4, 6)]


@contextmanager
def stopped_before(table):
    """A commit to this table ends the run, as a kill at that moment would."""
    commit = Warehouse.commit

    def failing(warehouse, batch, flow_run_id=None):
        if table in batch and batch[table].height:
            raise WarehouseError("Stopped.")
        commit(warehouse, batch, flow_run_id)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Warehouse, "commit", failing)
        with pytest.raises(WarehouseError, match="Stopped"):
            yield


@pytest.fixture(autouse=True)
def two_results(warehouse):
    warehouse.workspace.settings_file.write_text(
        "model = 'fast'\nsearch.results = 2\ninbox.settle_seconds = 0"
    )


def drop_in_inbox(warehouse, *claims):
    warehouse.workspace.inbox.mkdir(exist_ok=True)
    (warehouse.workspace.inbox / "claims.csv").write_text("\n".join(["claim", *claims]))


def test_a_sweep_that_is_done_again_admits_no_more(cli, add_documents, warehouse, schedule):
    add_documents(("https://one.example/a", ALSO_AGREES))
    cli("check", CLAIM)
    add_documents(*RESTATING)
    with stopped_before("archive_sweeps"):
        schedule()
    admitted = warehouse.query("FROM candidates ORDER BY ALL").rows()
    schedule()
    assert len(admitted) == 1 + 2
    assert warehouse.query("FROM candidates ORDER BY ALL").rows() == admitted


def test_results_that_are_not_yet_read_keep_their_places(add_documents, warehouse, schedule):
    add_documents(*RESTATING[:2])
    drop_in_inbox(warehouse, CLAIM)
    with stopped_before("readings"):
        schedule()
    add_documents(("https://three.example/a", ALSO_AGREES))
    schedule()
    sources = "SELECT source FROM candidates JOIN documents USING (document_id) ORDER BY 1"
    assert warehouse.query(sources)["source"].to_list() == ["s2.example", "s4.example"]


@pytest.mark.parametrize("table", ["memberships", "gatherings"])
def test_a_wording_still_joins_its_rumour(cli, add_documents, warehouse, schedule, table):
    add_documents(*TWO_SOURCES)
    cli("check", CLAIM)
    drop_in_inbox(warehouse, "Marwan Bridge reopened to the traffic")
    with stopped_before(table):
        schedule()
    assert "pending" not in schedule().values()
    assert warehouse.query("SELECT how FROM memberships").rows() == [("matched",)]
