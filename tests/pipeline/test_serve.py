import json
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import psutil
import requests
from playwright.sync_api import sync_playwright
from stories import AGREES, ALSO_AGREES, CLAIM

from stancehouse.flows.resident import record_file

FEED = "<rss version='2.0'><channel><item><title>{}</title></item></channel></rss>"


def eventually(look, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(1)
    return found


@contextmanager
def serving(command, environment):
    """Yields the two addresses that `serve` prints, and checks that it leaves no process behind."""
    arguments = ["serve", "--port", "0", "--prefect-port", "0"]
    with subprocess.Popen(
        [*command, *arguments], env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            printed = ""
            while "Serving" not in printed:
                printed += (line := server.stdout.readline())
                assert line, printed
            yield re.findall(r"http://\S+", printed)
        finally:
            children = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(signal.SIGTERM)
            server.wait(90)
    assert server.returncode == 0
    assert not psutil.wait_procs(children, 10)[1]


def see_in_browser(pages):
    """`pages` maps each address to a text that it must show."""
    if chromium := shutil.which("chromium"):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
            for url, text in pages.items():
                page.goto(url)
                page.get_by_text(text).first.wait_for(timeout=60_000)


def see_a_check_handed_over(command, environment, workspace, api):
    """A command leaves a check to `serve`'s process, unless its settings differ."""
    eventually(record_file(workspace).exists)
    assert record_file(workspace).stat().st_mode & 0o077 == 0
    for claim, changed in (
        (f"{CLAIM} on Monday", {}),
        (f"{CLAIM} after repairs", {"STANCEHOUSE_MODEL": "fast"}),
    ):
        with subprocess.Popen(
            [*command, "check", claim, "--json"],
            env=environment | changed,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            printed, said = process.communicate()
        report = json.loads(printed)
        assert (report["status"], b"1 of 1 done" in said) == ("checked", True)
        assert report["model_version"].startswith("fast" if changed else "accurate")
        (tag,) = requests.get(f"{api}/flow_runs/{report['flow_run_id']}").json()["tags"]
        assert tag.endswith(f":{process.pid}") == bool(changed)


def test_a_scheduled_run_takes_claims_to_verdicts_and_a_restart_clears_a_crash(
    warehouse, site, user_environment
):
    engine, one, two = site(), site(), site()
    engine.routes["/rss"] = FEED.format(CLAIM)
    engine.routes["/search"] = {
        "results": [{"url": one.page("/a", AGREES)}, {"url": two.page("/a", ALSO_AGREES)}]
    }
    workspace = warehouse.workspace
    settings = f"""
        sources.wire.url = "{engine.url}/rss"
        engines.searxng = {{ base_url = "{engine.url}", requests_per_minute = 6000 }}
        fetch = {{ allowed_networks = ["127.0.0.0/8"], host_delay_seconds = 0 }}
        inbox.settle_seconds = 0
        schedules = {{ recheck = "", train = "", compact = "", check = "%s" }}
    """
    workspace.settings_file.write_text(settings % "* * * * *")
    workspace.inbox.mkdir()
    (workspace.inbox / "claims.txt").write_text("Apricots cure colds")
    command = [sys.executable, "-m", "stancehouse.cli", "-w", workspace.root]

    with serving(command, user_environment) as (dashboard, prefect):
        api = f"{prefect}/api"
        verdicts = eventually(
            lambda: warehouse.query("SELECT verdict, flow_run_id FROM verdicts ORDER BY 1").rows()
        )
        assert [verdict for verdict, _ in verdicts] == ["supported", "unverified"]
        run = verdicts[0][1]
        eventually(
            lambda: requests.get(f"{api}/flow_runs/{run}").json()["state_type"] == "COMPLETED"
        )
        wanted = {"artifacts": {"key": {"any_": ["check-summary"]}}}
        (summary,) = requests.post(f"{api}/artifacts/filter", json=wanted).json()
        assert summary["flow_run_id"] == run
        see_in_browser(
            {
                f"{prefect}/runs/flow-run/{run}": "Completed",
                f"{prefect}/artifacts/artifact/{summary['id']}": CLAIM,
            }
        )
        assert CLAIM in requests.get(dashboard).text
        assert (
            requests.post(
                f"{api}/flows/filter", headers={"Origin": "https://other.example"}
            ).status_code
            == 403
        )

        subprocess.run(
            [*command, "ingest", "-"], input=b"Gas fell", env=user_environment, check=True
        )
        assert requests.get(f"{api}/flows/name/ingest").ok
        see_a_check_handed_over(command, user_environment, workspace, api)
        deployment = requests.get(f"{api}/deployments/name/recheck/recheck").json()["id"]
        soon = (datetime.now(UTC) + timedelta(seconds=12)).isoformat()

        def created(state):
            """A busy server may refuse a write, which Prefect's own client would send again."""
            address = f"{api}/deployments/{deployment}/create_flow_run"
            return eventually(lambda: requests.post(address, json=state).json().get("id"))

        crashed = created({"state": {"type": "RUNNING"}})
        scheduled = {"type": "SCHEDULED", "state_details": {"scheduled_time": soon}}
        missed = created({"state": scheduled})

    eventually(lambda: datetime.now(UTC).isoformat() > soon)
    workspace.settings_file.write_text("serve.keep_models = false" + settings % "")
    with serving(command, user_environment) as (_, prefect):
        assert requests.get(f"{prefect}/api/flow_runs/{crashed}").json()["state_type"] == "CRASHED"
        assert requests.get(f"{prefect}/api/flow_runs/{missed}").status_code == 404
