"""What our modules and our choice of a Prefect server leave behind in a process."""

import json
import os
import subprocess
import sys

# Prefect takes its server when it is first imported, and must take the session's.
import prefect.context  # noqa: F401

from stancehouse.flows.runtime.server import announced, prefect_server

SERVED = "http://127.0.0.1:4200/api"
IMPORTING = """
import json, os, sys
# These two set variables of their own, whoever imports them.
import polars, sklearn
before = dict(os.environ)
import stancehouse.tasks.frames
changed = sorted({name for name, _ in os.environ.items() ^ before.items()})

import stancehouse.cli.main, stancehouse.dashboards.app
from stancehouse.flows import checking, collecting, learning, loading, reproducing, training, upkeep
extras = sorted({"torch", "transformers", "huggingface_hub"} & set(sys.modules))
print(json.dumps({"changed": changed, "extras": extras}))
"""


def test_our_imports_change_no_variable_and_need_no_extra():
    run = subprocess.run(
        [sys.executable, "-c", IMPORTING],
        env=os.environ | {"DO_NOT_TRACK": "true", "PREFECT_SERVER_ANALYTICS_ENABLED": "0"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == {"changed": [], "extras": []}


def test_a_built_in_server_is_not_later_taken_for_the_users(warehouse, monkeypatch):
    workspace, home = warehouse.workspace, os.environ["PREFECT_HOME"]
    workspace.prefect_home.mkdir(parents=True, exist_ok=True)
    monkeypatch.delenv("PREFECT_API_URL")
    monkeypatch.setenv("no_proxy", "intranet")
    with announced(workspace, SERVED):
        for _ in range(2):
            with prefect_server(workspace) as server:
                assert not server.was_given
                assert os.environ["PREFECT_API_URL"] == server.api_url == SERVED
            assert "PREFECT_API_URL" not in os.environ
            assert os.environ["PREFECT_HOME"] == home


def test_telemetry_is_off_with_a_users_server_too(warehouse, monkeypatch):
    monkeypatch.delenv("DO_NOT_TRACK")
    with prefect_server(warehouse.workspace) as server:
        assert server.was_given
        assert os.environ["DO_NOT_TRACK"] == "1"
