"""The package, its documentation and its start-up."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from stancehouse import settings_reference
from stancehouse.settings import Settings, load_settings
from stancehouse.warehouse.dictionary import dictionary
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in SETUP["package-dir"].values():
        shutil.copytree(
            ROOT / name, folder / "source" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder / "site", folder / "source"], check=True)
    return folder


def test_the_wheel_has_every_file(installed):
    for package, folder in SETUP["package-dir"].items():
        for path in (installed / "source" / folder).rglob("*.*"):
            inside = path.relative_to(installed / "source" / folder)
            assert (installed / "site" / package.replace(".", "/") / inside).exists(), path


def test_the_demo_runs_from_the_wheel_and_the_documented_queries_run_on_it(
    installed, user_environment
):
    demo = subprocess.run(
        [sys.executable, "-m", "stancehouse.cli", "demo", "--json"],
        cwd=installed,
        env=user_environment | {"PYTHONPATH": str(installed / "site")},
        capture_output=True,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stderr
    verdicts = [json.loads(line)["verdict"] for line in demo.stdout.splitlines()]
    in_each_language = ["supported", "refuted", "disputed", "refuted", "unverified"]
    assert verdicts == [*in_each_language, None, *in_each_language, "supported"]
    assert "Traceback" not in demo.stderr

    warehouse = Warehouse(Workspace(installed / "stancehouse-demo"))
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
    assert len(queries) == 10
    assert all(warehouse.connect(query).execute(query).fetchall() for query in queries)


def test_help_lists_a_module_among_the_engines_without_importing_it(installed, user_environment):
    dropped = installed / "site/stancehouse/engines/gazetteer.py"
    dropped.write_text("raise SystemExit(3)")
    try:
        shown = subprocess.check_output(
            [sys.executable, "-m", "stancehouse.cli", "check", "--help"],
            env=user_environment | {"PYTHONPATH": str(installed / "site")},
            encoding="utf-8",
        )
    finally:
        dropped.unlink()
    assert "gazetteer," in shown


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "SELECT count(*) FROM claims"]])
def test_quick_commands_import_nothing_slow(warehouse, arguments):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "stancehouse.cli",
        "-w",
        warehouse.workspace.root,
    ]
    run = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"prefect", "torch", "sklearn", "great_expectations"}


def test_the_data_dictionary_is_current():
    assert (ROOT / "docs/tables.md").read_text(encoding="utf-8") == dictionary(), "Run `make docs`."


def test_the_settings_reference_is_current_and_explains_every_setting():
    reference = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert reference == settings_reference.page(), "Run `make docs`."
    assert "|  |" not in reference


def test_the_settings_file_shows_the_real_defaults(tmp_path):
    commented = settings_reference.commented_file()
    assert tomllib.loads(commented) == {}
    # A table has either a class or a kind.
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (?!class )", "", commented))
    shown = load_settings(tmp_path / "all.toml")
    examples = {
        "engines": True,
        "sources": True,
        "publishers": True,
        "wayback": True,
        "inbox": {"column", "date_order"},
        "drift": {"reference"},
        "papers": {"lexicons", "vectors"},
    }
    assert shown.model_dump(exclude=examples) == Settings().model_dump(exclude=examples)
