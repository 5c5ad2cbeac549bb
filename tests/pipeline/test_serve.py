"""`serve` as its own processes, with Prefect's API and UI as a person uses them."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import psutil
import pytest
import requests
from loopback import Site
from stories import AGREES, ALSO_AGREES, CLAIM
from waiting import eventually

from stancehouse.flows.runtime.server import free_port
from stancehouse.flows.runtime.worker import record_file
from stancehouse.warehouse import compaction
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

FEED = "<rss version='2.0'><channel><item><title>{}</title></item></channel></rss>"
CHECK = "collect-and-check/check"
LATEST_RUN = {"flows": {"name": {"any_": ["check"]}}, "sort": "START_TIME_DESC", "limit": 1}
OWN_MODEL = """
from stancehouse.stance.pair_model import PairModel
open({mark!r}, "w").close()
class Sure(PairModel):
    def probabilities(self, claim, document):
        return dict(agree=1)
"""
NO_SCHEDULES = 'schedules = { recheck = "", train = "", compact = "", check = "" }\n'
PLUGIN = """
from stancehouse.engines import Engine
from stancehouse.feeds import Claim, Feed

class Shelf(Engine):
    requests_per_minute = 6000
    def find(self, query, limit):
        return {found}

class Tips(Feed):
    def claims(self):
        yield Claim("Zinc rose")
"""


def command_for(workspace):
    return [sys.executable, "-m", "stancehouse.cli", "-w", workspace.root]


class Serving:
    """A running `serve`, and its Prefect API."""

    def __init__(self, process, printed, api, auth):
        self.process, self.printed, self._auth = process, printed, auth
        self.dashboard, *own = re.findall(r"http://\S+", printed)
        self.api = api or f"{own[0]}/api"
        self.ui = self.api.removesuffix("/api")

    def ask(self, method, path, body=None):
        """A busy server may refuse a request, which Prefect's own client would send again."""

        def send():
            reply = requests.request(method, self.api + path, json=body, auth=self._auth)
            return reply.status_code != 503 and [reply]

        return eventually(send)[0]

    def deployment(self, name):
        return self.ask("GET", f"/deployments/name/{name}").json()

    def start(self, name, **body):
        path = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.ask("POST", path, body).json()["id"]

    def state(self, run):
        return self.ask("GET", f"/flow_runs/{run}").json()["state_type"]

    def end_of(self, run):
        ends = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
        return eventually(lambda: (state := self.state(run)) in ends and state)

    def tasks(self, run):
        rows = self.ask("POST", "/task_runs/filter", {"flow_runs": {"id": {"any_": [run]}}}).json()
        return {row["name"]: row["state_type"] for row in rows}

    def workers(self):
        children = psutil.Process(self.process.pid).children(recursive=True)
        alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in alive if "worker_process" in " ".join(child.cmdline())]


@contextmanager
def serving(workspace, environment, auth=None, **options):
    """On leaving, checks that `serve` stops well and leaves no process behind."""
    command = [*command_for(workspace), "serve", "--port", "0", "--prefect-port", "0"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, **options
    ) as server:
        try:
            printed = ""
            while "Serving" not in printed:
                printed += (line := server.stdout.readline())
                assert line, printed
            assert record_file(workspace).exists() == workspace.settings.serve.keep_models
            yield Serving(server, printed, environment.get("PREFECT_API_URL"), auth)
        finally:
            children = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(signal.SIGTERM)
            server.wait(90)
    assert server.returncode == 0
    assert not psutil.wait_procs(children, 10)[1]


class Desk:
    """One served workspace, with a feed, and an engine that a test can hold up or break."""

    def __init__(self, root, sites, environment):
        self.warehouse, self.environment = Warehouse(Workspace(root)), environment
        self.workspace = self.warehouse.workspace
        self.engine, one, two = sites
        self.open, self.is_down = threading.Event(), False
        self.open.set()
        results = [{"url": one.page("/a", AGREES)}, {"url": two.page("/a", ALSO_AGREES)}]
        self.engine.routes["/rss"] = FEED.format(CLAIM)
        self.engine.routes["/search"] = lambda _: (
            self.open.wait(60) and ((500, "") if self.is_down else {"results": results})
        )
        self.workspace.settings_file.write_text(f"""
            batch_size = 1
            search.subqueries = 0
            sources.wire.url = "{self.engine.url}/rss"
            engines.searxng = {{ base_url = "{self.engine.url}", requests_per_minute = 6000 }}
            fetch = {{ allowed_networks = ["127.0.0.0/8"], host_delay_seconds = 0 }}
            inbox.settle_seconds = 0
            {NO_SCHEDULES}
        """)

    def status(self, claim):
        rows = self.warehouse.query("SELECT text, status FROM claim_statuses").rows()
        return dict(rows).get(claim)

    @contextmanager
    def held_up(self, start):
        """Yields a run whose first search is waiting for its answer."""
        self.open.clear()
        try:
            run, asked = start(), self.engine.paths().count("/search")
            eventually(lambda: self.engine.paths().count("/search") > asked)
            yield run
        finally:
            self.open.set()


@pytest.fixture(scope="class")
def desk(tmp_path_factory):
    sites = [Site(f"127.0.0.{number}") for number in (1, 2, 3)]
    environment = {name: value for name, value in os.environ.items() if "PREFECT_" not in name}
    yield Desk(tmp_path_factory.mktemp("served") / "desk's [data]", sites, environment)
    for site in sites:
        site.close()


@pytest.fixture(scope="class")
def served(desk):
    with serving(desk.workspace, desk.environment) as running:
        yield running


@pytest.fixture
def prefect_ui(browser):
    """A browser's page. It can reach nothing past loopback."""
    page = browser.new_page()
    page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
    page.set_default_timeout(60_000)
    return page


class TestWhileServing:
    def test_a_schedule_takes_claims_to_verdicts(self, desk, served, prefect_ui):
        (desk.workspace.inbox / "claims.txt").write_text("Apricots cure colds")
        schedules = f"/deployments/{served.deployment(CHECK)['id']}/schedules"
        (added,) = served.ask("POST", schedules, [{"schedule": {"interval": 20}}]).json()
        eventually(lambda: desk.status(CLAIM) == desk.status("Apricots cure colds") == "checked")
        served.ask("DELETE", f"{schedules}/{added['id']}")
        verdicts = desk.warehouse.query("SELECT verdict, flow_run_id FROM verdicts ORDER BY 1")
        assert verdicts["verdict"].to_list() == ["supported", "unverified"]
        run = verdicts["flow_run_id"][0]
        assert served.end_of(run) == "COMPLETED"
        assert CLAIM in requests.get(served.dashboard).text
        prefect_ui.goto(f"{served.ui}/runs/flow-run/{run}")
        prefect_ui.get_by_text("Completed").first.wait_for()
        (summary,) = served.ask(
            "POST", "/artifacts/filter", {"artifacts": {"key": {"any_": ["check-summary"]}}}
        ).json()
        prefect_ui.goto(f"{served.ui}/artifacts/artifact/{summary['id']}")
        prefect_ui.get_by_text(CLAIM).first.wait_for()

    def test_another_sites_page_cannot_reach_the_api(self, served):
        foreign = {"Origin": "https://other.example"}
        assert requests.post(f"{served.api}/flows/filter", headers=foreign).status_code == 403

    def test_one_worker_runs_typed_claims_commands_and_schedules(self, desk, served):
        assert served.deployment("compact/compact")["description"].startswith("Merges")
        typed = served.start(CHECK, parameters={"claims": [f"{CLAIM} at last"], "model": "fast"})
        assert served.end_of(typed) == "COMPLETED"
        assert desk.status(f"{CLAIM} at last") == "checked"
        (worker,) = served.workers()
        assert record_file(desk.workspace).stat().st_mode & 0o077 == 0
        # A command with other settings than the worker's runs its flow itself.
        for claim, changed in (("on Monday", {}), ("after repairs", {"STANCEHOUSE_MODEL": "fast"})):
            command = [*command_for(desk.workspace), "check", f"{CLAIM} {claim}", "--json"]
            done = subprocess.run(command, env=desk.environment | changed, capture_output=True)
            report = json.loads(done.stdout)
            assert (report["status"], b"1 of 1 done" in done.stderr) == ("checked", True)
            assert report["model_version"].startswith("fast" if changed else "accurate")
            (tag,) = served.ask("GET", f"/flow_runs/{report['flow_run_id']}").json()["tags"]
            assert tag.endswith(f":{worker.pid}") != bool(changed)
        # That command waited until its tasks were recorded. None of them had to ask for a turn.
        of_the_run = {"flow_runs": {"id": {"any_": [report["flow_run_id"]]}}}
        tasks = served.ask("POST", "/task_runs/filter", of_the_run).json()
        assert {(task["state_type"], *task["tags"]) for task in tasks} == {("COMPLETED",)}

    def test_a_plain_check_leaves_its_imports_to_the_worker(self, desk, served):
        def check(*claims):
            command = [*command_for(desk.workspace), "check", *claims, "--json"]
            environment = desk.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            imported = set(re.findall(r"\| +(polars|duckdb)\n", done.stderr))
            return [json.loads(line) for line in done.stdout.splitlines()], imported

        claim = f"Is it true that {CLAIM}?"
        (handed_over,), imported = check(claim, claim)
        assert (handed_over["claim"], handed_over["verdict"]) == (CLAIM, "supported")
        assert imported == set()
        # A claim that is refused is left to the command, which stores the refusal.
        assert check(claim, "?") == ([handed_over], {"polars", "duckdb"})
        assert desk.warehouse.query("FROM rejections").height == 1

    @pytest.mark.parametrize("options", [[], ["--fresh"]])
    def test_a_check_is_answered_before_its_run_compacts(self, desk, served, options):
        warehouse = desk.warehouse
        for number in range(compaction.CLUTTER):
            warehouse.append(purges=[{"purged_id": f"{number}"}])
        command = [*command_for(desk.workspace), "check", CLAIM, "--json", *options]
        done = subprocess.run(command, env=desk.environment, capture_output=True, check=True)
        assert len(warehouse.ledger.present()) > compaction.CLUTTER
        assert json.loads(done.stdout)["verdict"] == "supported"
        (run,) = served.ask("POST", "/flow_runs/filter", LATEST_RUN).json()
        assert served.end_of(run["id"]) == "COMPLETED"
        assert len(warehouse.ledger.present()) == 1

    def test_the_worker_runs_a_users_classes_as_they_were_last_saved(self, desk, served):
        settings = desk.workspace.settings_file.read_text()
        desk.workspace.settings_file.write_text(
            "engines.mine.class = 'mine:Shelf'\nsources.mine.class = 'mine:Tips'\n" + NO_SCHEDULES
        )
        desk.workspace.plugins.mkdir(exist_ok=True)
        plugin = desk.workspace.plugins / "mine.py"
        try:
            plugin.write_text(PLUGIN.format(found="1 / 0"))
            served.end_of(served.start(CHECK))
            assert desk.status("Zinc rose") == "pending"
            plugin.write_text(PLUGIN.format(found="[]"))
            served.end_of(served.start(CHECK, parameters={"claims": ["Zinc rose"]}))
            assert desk.status("Zinc rose") == "checked"
        finally:
            desk.workspace.settings_file.write_text(settings)

    def test_a_class_is_named_by_a_command_and_never_through_prefect(self, desk, served, tmp_path):
        other, imported = Warehouse(Workspace(tmp_path / "other")).workspace, tmp_path / "imported"
        other.settings_file.write_text('model = "sure:Sure"')
        for workspace in (desk.workspace, other):
            workspace.plugins.mkdir(exist_ok=True)
            (workspace.plugins / "sure.py").write_text(OWN_MODEL.format(mark=str(imported)))
        for sent in ({"model": "sure:Sure"}, {"workspace": str(other.root)}):
            run = served.start(CHECK, parameters={"claims": ["Zinc rose"], **sent})
            assert served.end_of(run) in ("FAILED", "CRASHED")
        assert not imported.exists()
        options = ["--model", "sure:Sure", "--json"]
        command = [*command_for(desk.workspace), "check", f"{CLAIM} by night", *options]
        done = subprocess.run(command, env=desk.environment, capture_output=True)
        assert json.loads(done.stdout)["model_version"].startswith("sure:Sure-")
        assert imported.exists()

    def test_a_run_that_no_engine_answers_is_red_in_the_ui(self, desk, served, prefect_ui):
        desk.is_down = True
        run = served.start(CHECK, parameters={"claims": ["Tin sank"], "engines": ["searxng"]})
        ended, desk.is_down = served.end_of(run), False
        assert (ended, desk.status("Tin sank")) == ("FAILED", "pending")
        prefect_ui.goto(f"{served.ui}/runs/flow-run/{run}")
        prefect_ui.get_by_text("Failed", exact=True).first.wait_for()
        prefect_ui.get_by_text("Task Runs", exact=True).last.click()
        prefect_ui.get_by_role("link", name="search searxng").first.wait_for()

    def test_a_routine_run_gives_way_to_the_last_and_typed_claims_do_not(self, desk, served):
        (desk.workspace.inbox / "more.txt").write_text("Gas fell")
        with desk.held_up(lambda: served.start(CHECK)) as first:
            typed = served.start(CHECK, parameters={"claims": ["Oil rose"]})
            assert served.end_of(served.start(CHECK)) == "CANCELLED"
        assert [served.end_of(run) for run in (first, typed)] == ["COMPLETED"] * 2

    def test_a_cancelled_run_stops_after_its_batch(self, desk, served):
        claims = ["Wheat rose", "Rice fell"]
        with desk.held_up(lambda: served.start(CHECK, parameters={"claims": claims})) as run:
            served.ask("POST", f"/flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})
            # Once a later run has been taken up, the cancellation has been seen too.
            served.end_of(served.start("compact/compact", parameters={"workspace": "/no/such"}))
        eventually(lambda: served.state(run) == "CANCELLED")
        assert list(map(desk.status, claims)) == ["checked", "pending"]

    def test_a_killed_worker_leaves_no_task_running_and_is_replaced(self, desk, served):
        typed = {"claims": ["Salt rose"]}
        with desk.held_up(lambda: served.start(CHECK, parameters=typed)) as run:
            eventually(lambda: served.tasks(run).get("search searxng") == "RUNNING")
            served.workers()[0].kill()
            assert served.end_of(run) == "CRASHED"
        eventually(lambda: served.tasks(run)["search searxng"] == "CRASHED")
        assert served.end_of(served.start(CHECK, parameters=typed)) == "COMPLETED"


def test_a_restart_keeps_what_was_set_in_the_ui_and_clears_what_was_left(
    tmp_path, user_environment
):
    workspace = Warehouse(Workspace(tmp_path / "what? 100%20 #1")).workspace
    settings = 'serve.keep_models = false\nschedules.recheck = "%s"'
    workspace.settings_file.write_text(settings % "30 4 * * *")
    project = tmp_path / "project"
    project.mkdir()
    (project / ".env").write_text(
        f"PREFECT_SERVER_DATABASE_CONNECTION_URL=sqlite+aiosqlite:///{project}/theirs.db\n"
        "PREFECT_SERVER_API_AUTH_STRING=their:password"
    )
    with serving(workspace, user_environment, cwd=project) as served:
        recheck = served.deployment("recheck/recheck")
        schedules = f"/deployments/{recheck['id']}/schedules"
        served.ask("PATCH", f"{schedules}/{recheck['schedules'][0]['id']}", {"active": False})
        served.ask("POST", schedules, [{"schedule": {"cron": "0 6 1 1 *"}}])
        old, recent = (served.start("recheck/recheck", state={"type": "COMPLETED"}) for _ in "ab")
        crashed = served.start("recheck/recheck", state={"type": "RUNNING"})
        soon = (datetime.now(UTC) + timedelta(seconds=5)).isoformat()
        scheduled = {"type": "SCHEDULED", "state_details": {"scheduled_time": soon}}
        missed = served.start("recheck/recheck", state=scheduled)
    assert {path.name for path in tmp_path.iterdir()} == {"project", workspace.root.name}
    assert [path.name for path in project.iterdir()] == [".env"]
    with closing(sqlite3.connect(workspace.prefect_home / "prefect.db")) as database, database:
        aging = "UPDATE flow_run SET end_time = '2020-01-01 00:00:00.000000' WHERE id = ?"
        assert database.execute(aging, [old]).rowcount == 1

    eventually(lambda: datetime.now(UTC).isoformat() > soon)
    workspace.settings_file.write_text(settings % "45 4 * * *")
    with serving(workspace, user_environment) as served:
        assert "recheck: 45 4 * * * (paused); 0 6 1 1 * (added in Prefect)" in served.printed
        assert served.state(crashed) == "CRASHED"
        assert served.ask("GET", f"/flow_runs/{missed}").status_code == 404
        eventually(lambda: served.ask("GET", f"/flow_runs/{old}").status_code == 404, 90)
        assert served.state(recent) == "COMPLETED"


def test_a_users_own_server_with_sign_in(warehouse, user_environment, tmp_path):
    port, workspace = free_port(), warehouse.workspace
    workspace.settings_file.write_text(f"serve.keep_models = false\n{NO_SCHEDULES}")
    own = {"PREFECT_HOME": str(tmp_path), "PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
    guarded = {"PREFECT_SERVER_API_AUTH_STRING": "desk:hush", "PREFECT_SERVER_UI_ENABLED": "false"}
    command = [sys.executable, "-m", "stancehouse.flows.runtime.server_process", str(port)]

    def refusal():
        """What a command says, once the server is up."""
        compact = [*command_for(workspace), "compact"]
        run = subprocess.run(compact, env=user_environment | own, capture_output=True, text=True)
        return None if "does not answer" in run.stderr else run.stderr

    with subprocess.Popen(command, stdin=subprocess.PIPE, env=user_environment | own | guarded):
        refused = eventually(refusal)
        assert refused.count("\n") == 1
        assert "PREFECT_API_AUTH_STRING" in refused
        signed_in = user_environment | own | {"PREFECT_API_AUTH_STRING": "desk:hush"}
        with serving(workspace, signed_in, auth=("desk", "hush")) as served:
            names = [row["name"] for row in served.ask("POST", "/deployments/filter").json()]
            (name,) = [name for name in names if name.startswith("compact-")]
            run = served.start(f"compact/{name}")
            assert served.end_of(run) == "COMPLETED"
            assert eventually(lambda: "COMPLETED" in served.tasks(run).values())
            eventually(lambda: not served.workers())
