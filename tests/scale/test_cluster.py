"""A real Dask scheduler and two worker processes, on loopback."""

import os
import subprocess
import sys
import threading
import time

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from stories import labelled_pairs

from stancehouse.corpora.corpus import make_corpus
from stancehouse.encoders import shared
from stancehouse.errors import ClusterError
from stancehouse.flows.runtime.server import free_port
from stancehouse.remote import on_worker, stances
from stancehouse.settings import EncoderSettings
from stancehouse.stance.trained import Trained, starter_path
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse.labels import corpus_tables
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

distributed = pytest.importorskip("distributed")
DASK = [sys.executable, "-m", "dask"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each worker has a folder and a cache of its own, and no way to Prefect."""
    address, quiet = f"tcp://127.0.0.1:{(port := free_port())}", {"stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes = [subprocess.Popen([*DASK, "scheduler", "--port", str(port), *local], **quiet)]
    for _ in range(2):
        folder = tmp_path_factory.mktemp("worker")
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
        environment |= {"STANCEHOUSE_CACHE": str(folder), "OMP_NUM_THREADS": "1"}
        command = [*DASK, "worker", address, "--nthreads", "1", "--no-nanny", *local]
        processes.append(subprocess.Popen(command, cwd=folder, env=environment, **quiet))
    try:
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def spread(warehouse, cluster):
    """A second workspace, which uses the cluster."""
    other = Warehouse(Workspace(warehouse.workspace.root.with_name("spread")))
    other.workspace.settings_file.write_text(f'cluster.address = "{cluster[0].scheduler.address}"')
    return other


def tasks_done(client):
    return sorted(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_folds_on_the_cluster_score_as_local_ones(cli, warehouse, cluster):
    other, scores = spread(warehouse, cluster), []
    for one in (warehouse, other):
        one.commit(corpus_tables("ours", "pairs", make_corpus(labelled_pairs(15))))
        assert (
            cli("evaluate", "--corpus", "ours", "--model", "fast", "-w", one.workspace.root).code
            == 0
        )
        scores.append(one.query("SELECT label_id, COLUMNS('^p_') FROM predictions ORDER BY 1"))
    assert_frame_equal(*scores, abs_tol=1e-3)
    assert min(tasks_done(cluster[0])) > 0


def test_a_check_equals_a_local_one_though_a_worker_is_killed_at_work(
    cli, warehouse, cluster, tmp_path
):
    client, workers = cluster
    rows, other = pl.DataFrame(labelled_pairs(6)), spread(warehouse, cluster)
    path = tmp_path / "documents.csv"
    rows.select(text="document").write_csv(path)
    for one in (warehouse, other):
        cli("archive", "add", path, "-w", one.workspace.root)

    def kill_one_at_work():
        while workers[0].poll() is None:
            busy = client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executing_count))
            if (workers[0].pid, 1) in busy.values():
                workers[0].kill()
                workers[0].wait()
            time.sleep(0.05)

    threading.Thread(target=kill_one_at_work, daemon=True).start()
    claims, reader = rows["claim"].unique().sort(), shared.reader(EncoderSettings())
    before = reader.computed
    reports = cli("check", *claims, "--json", "-w", other.workspace.root).rows
    assert (workers[0].poll(), reader.computed) == (-9, before)
    local = cli("check", *claims, "--json").rows
    assert [row["verdict"] for row in reports] == [row["verdict"] for row in local]
    assert {row["status"] for row in reports} == {"checked"}
    for table in ("pairs", "stances", "rationales"):
        sql = f"SELECT * EXCLUDE (row_id, recorded_at, flow_run_id) FROM {table} ORDER BY ALL"
        assert_frame_equal(other.query(sql), warehouse.query(sql), abs_tol=0.01)


def test_a_cluster_that_is_down_or_empty_leaves_claims_pending(cli, warehouse, add_documents):
    add_documents(("https://one.example/a", "The port has closed."))
    settings = f'cluster = {{ address = "tcp://127.0.0.1:{free_port()}", wait_seconds = 0.5 }}'
    warehouse.workspace.settings_file.write_text(settings)
    assert "Can't reach the Dask scheduler" in cli("check", "The port closed").err
    assert warehouse.query("SELECT status FROM claim_statuses").item() == "pending"
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as empty:
        settings = f'cluster = {{ address = "{empty.scheduler_address}", wait_seconds = 0.5 }}'
        warehouse.workspace.settings_file.write_text(settings)
        assert "has no worker" in cli("check").err
    assert warehouse.query("SELECT status FROM claim_statuses").item() == "pending"


def test_a_worker_with_other_versions_refuses():
    with pytest.raises(ClusterError, match="one version"):
        on_worker("0.0.0", len, "")
    model = Trained.load(starter_path("accurate"), EncoderSettings(precision="float32"))
    other = Trained.load(starter_path("accurate"), EncoderSettings())
    with pytest.raises(ClusterError, match="precision"):
        stances(pl.DataFrame(labelled_pairs(1)), model, other.version)


def test_a_small_worker_is_warned_of_and_a_tasks_own_timeout_is_raised(warehouse, capsys):
    def time_out():
        raise TimeoutError("a network disk")

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with distributed.LocalCluster(n_workers=1, memory_limit="2GB", **loopback) as small:
        warehouse.workspace.settings_file.write_text(
            f'cluster.address = "{small.scheduler_address}"'
        )
        with workers_for(warehouse.workspace) as workers, pytest.raises(TimeoutError, match="disk"):
            workers.start(time_out)()
    assert "--memory-limit" in capsys.readouterr().err
