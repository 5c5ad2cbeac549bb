"""What a person sees of a run in Prefect: states, names, events and artifacts."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import requests
from paging import PREFECT_PAGE, create
from starlette.responses import Response
from starlette.testclient import TestClient
from stories import AGREES, CLAIM, DEBUNK, TWO_SOURCES
from waiting import eventually

from stancehouse.errors import InputError
from stancehouse.flows.checking import collect_and_check
from stancehouse.flows.runtime import running
from stancehouse.flows.runtime.server_process import with_quick_retries
from stancehouse.warehouse import editing

FEED = f"<rss version='2.0'><channel><item><title>{CLAIM}</title></item></channel></rss>"


@pytest.fixture
def run(warehouse, prefect_api):
    """Runs the hourly flow, and gives its final state."""
    root = str(warehouse.workspace.root)
    return lambda **given: collect_and_check(root, **given, return_state=True)


@pytest.fixture
def tasks(prefect_api):
    """By name, the state and number of tries of a run's tasks, once these have been recorded."""

    def read(state, *names):
        wanted = {"flow_runs": {"id": {"any_": [str(state.state_details.flow_run_id)]}}}

        def recorded():
            rows = requests.post(f"{prefect_api}/task_runs/filter", json=wanted).json()
            ended = {r["name"]: (r["state_name"], r["run_count"]) for r in rows if r["end_time"]}
            return ended.keys() >= set(names) and [ended[name] for name in names]

        return eventually(recorded, 60)

    return read


@pytest.fixture
def events(prefect_api):
    """Reads the events of this test alone, since the server is shared and records them late."""
    since = {"since": datetime.now(UTC).isoformat()}

    def read(name, resource):
        wanted = {"event": {"name": [name]}, "resource": {"id": [resource]}, "occurred": since}

        def recorded():
            reply = requests.post(f"{prefect_api}/events/filter", json={"filter": wanted})
            return [event["payload"] for event in reply.json()["events"]]

        return eventually(recorded, 60)

    return read


def test_a_run_in_which_everything_failed_has_failed(web, warehouse, run, tasks, events):
    web.reply, web.engine.routes["/rss"] = (500, ""), (503, "")
    web.configure(f'sources.night-wire.url = "{web.engine.url}/rss"')
    editing.submit(warehouse, CLAIM, None)
    state = run()
    assert state.is_failed()
    assert "No source answered" in state.message
    assert "No engine answered" in state.message
    assert tasks(state, "search tavily", "poll night-wire") == [("Failed", 3)] * 2
    assert "500" in events("stancehouse.engine.failed", "stancehouse.engine.tavily")[0]["problem"]
    assert (
        "503" in events("stancehouse.source.failed", "stancehouse.source.night-wire")[0]["problem"]
    )


def test_one_that_fails_is_red_in_a_run_that_completes(web, add_documents, run, tasks):
    add_documents(*TWO_SOURCES)
    web.reply, web.engine.routes["/good"], web.engine.routes["/gone"] = (401, ""), FEED, (410, "")
    for name in ("good", "gone"):
        web.configure(f'sources.{name}.url = "{web.engine.url}/{name}"')
    state = run()
    assert state.is_completed()
    found = tasks(state, "search archive", "search tavily", "poll good", "poll gone")
    assert found == [("Completed", 1), ("Failed", 1)] * 2


def test_a_passing_failure_is_mended_by_a_retry_that_asks_only_what_is_left(web, run, tasks):
    replies = iter([None, (500, ""), None])
    web.reply = lambda _: next(replies)
    state = run(claims=[CLAIM, "Apricots cure colds"])
    assert tasks(state, "search tavily") == [("Completed", 2)]
    assert len(web.engine.requests) == 3


def test_typed_claims_are_checked_with_their_model_engines_and_date(
    web, add_documents, warehouse, run
):
    add_documents(*TWO_SOURCES)
    editing.submit(warehouse, "Apricots cure colds", None)
    assert run(claims=[CLAIM], model="fast", engines=["archive"], as_of="2025-03-10").is_completed()
    (state,) = warehouse.query("FROM claim_states WHERE status = 'checked'").to_dicts()
    assert (state["text"], state["model_version"][:4]) == (CLAIM, "fast")
    assert [item["source"] for item in state["evidence"]] == ["one.example"]
    assert web.engine.requests == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"model": "big"}, "no model 'big'"),
        ({"engines": ["bing"]}, "no engine 'bing'"),
        ({"as_of": "soon"}, "2024-12-31"),
        ({"claims": ["🙏"]}, "None of the claims"),
    ],
)
def test_a_mistyped_parameter_fails_the_run_with_its_cause(run, warehouse, given, cause):
    state = run(**{"claims": [CLAIM]} | given)
    assert (state.is_failed(), warehouse.query("FROM claims").height) == (True, 0)
    assert cause in state.message


def test_a_mistyped_workspace_is_not_made(prefect_api, tmp_path):
    with pytest.raises(InputError, match="no workspace"):
        collect_and_check(str(tmp_path / "typo"))
    assert not (tmp_path / "typo").exists()


def test_a_changed_verdict_is_announced_once_and_without_its_text(
    add_documents, warehouse, run, events
):
    add_documents(*TWO_SOURCES)
    claim_id = editing.submit(warehouse, f"{CLAIM} again", None)
    run()
    add_documents(("https://city.example/a", DEBUNK))
    run()
    run()
    (event,) = events("stancehouse.verdict.changed", f"stancehouse.claim.{claim_id}")
    assert (event["earlier"], event["verdict"]) == ("supported", "disputed")
    assert "Marwan" not in str(event)


def test_a_promotion_and_drift_are_announced(cli, add_documents, warehouse, events, monkeypatch):
    cli("models", "promote", "starter", "--model", "fast")
    promotions = events("stancehouse.model.promoted", "stancehouse.model.fast")
    assert {"model": "fast", "model_version": "starter", "action": "promote"} in promotions
    monkeypatch.setattr("stancehouse.expectations.distribution.FEWEST_ROWS", 1)
    warehouse.workspace.settings_file.write_text(
        "drift.reference.en = { agree = 0, disagree = 1, discuss = 0, unrelated = 0 }"
    )
    add_documents(("https://one.example/a", AGREES))
    version = cli("check", CLAIM, "--json").rows[0]["model_version"]
    (drift,) = events("stancehouse.drift.detected", f"stancehouse.drift.en.{version}")
    assert drift["observed"] > 0.25


def test_a_run_publishes_only_its_own_validations(add_documents, warehouse, run, prefect_api):
    def published(state):
        wanted = {"flow_run_id": {"any_": [str(state.state_details.flow_run_id)]}}
        reply = requests.post(f"{prefect_api}/artifacts/filter", json={"artifacts": wanted})
        return {artifact["key"]: artifact["data"] for artifact in reply.json()}

    add_documents(*TWO_SOURCES)
    editing.submit(warehouse, CLAIM, None)
    state = run()
    validations = published(state)["validations"]
    link = f"(http://127.0.0.1:8000/data-docs/runs/{state.state_details.flow_run_id})"
    assert link in validations
    assert "| stances |" in validations
    assert "| documents |" not in validations
    assert published(run()) == {}


def test_a_purge_deletes_the_run_that_had_the_claim_as_a_parameter(
    cli, run, prefect_api, short_grace
):
    claim = "The Qarnaya ferry has sunk"
    address = f"{prefect_api}/flow_runs/{run(claims=[claim]).state_details.flow_run_id}"
    assert claim in requests.get(address).text
    assert cli("purge", claim, "--yes").code == 0
    assert requests.get(address).status_code == 404


def test_a_commands_claims_are_not_stored_as_parameters(cli, add_documents, prefect_api):
    add_documents(*TWO_SOURCES)
    (report,) = cli("check", CLAIM, "--json").rows
    stored = requests.get(f"{prefect_api}/flow_runs/{report['flow_run_id']}").json()
    assert stored["parameters"]["request"].startswith("<Parcel")


def test_a_command_waits_for_task_runs_that_arrive_after_a_full_page(prefect_api, monkeypatch):
    def record(*numbers):
        ended = {"flow_run_id": run, "task_key": "step", "state": {"type": "COMPLETED"}}
        create("task_runs", *[ended | {"dynamic_key": f"{number}"} for number in numbers])

    def pause(_):
        if late:
            record(late.pop())

    (flow,) = create("flows", {"name": "long"})
    (run,) = create("flow_runs", {"flow_id": flow, "tags": ["long"]})
    record(*range(PREFECT_PAGE))
    late = [PREFECT_PAGE + number for number in range(3)]
    monkeypatch.setattr(running, "process_tag", lambda: "long")
    monkeypatch.setattr(running, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pause))
    running.wait_until_recorded()
    assert late == []


@pytest.mark.parametrize(("status", "advice"), [(503, ["0.15", None]), (200, [None, None])])
def test_only_a_first_refusal_is_to_be_sent_again_at_once(status, advice):
    async def server(scope, receive, send):
        await Response(status_code=status)(scope, receive, send)

    client = TestClient(with_quick_retries(server))
    assert [client.post("/").headers.get("Retry-After") for _ in advice] == advice
