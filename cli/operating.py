"""`init` and `status`."""

from importlib.resources import files
from typing import Annotated, Any

import typer

from stancehouse.cli.common import (
    JsonOption,
    WorkspaceOption,
    find_workspace,
    print_json,
    print_rows,
)
from stancehouse.workspace import Workspace

app = typer.Typer()
_SECTIONS = {
    "claims": "SELECT status, count(*) AS claims FROM claim_statuses GROUP BY 1 ORDER BY 1",
    "problems": """
        SELECT problem, count(*) AS claims FROM claim_statuses WHERE retry AND problem IS NOT NULL
        GROUP BY 1 ORDER BY 2 DESC LIMIT 10
    """,
    "archive": "SELECT acquired, count(*) AS documents FROM documents GROUP BY 1 ORDER BY 1",
    "validations": """
        SELECT suite, subject, outcome, detail FROM validations
        QUALIFY row_number() OVER (PARTITION BY suite, subject ORDER BY row_id DESC) = 1
            AND outcome IN ('failed', 'warning')
    """,
}


@app.command()
def init(workspace: WorkspaceOption = None) -> None:
    """Write a commented settings file. Optional: the defaults work."""
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    Warehouse(found)
    found.inbox.mkdir(exist_ok=True)
    if found.settings_file.exists():
        print(f"{found.settings_file} exists already, and is unchanged.")
        return
    found.settings_file.write_bytes(files("stancehouse").joinpath("settings.toml").read_bytes())
    print(f"Wrote {found.settings_file}.")


def _web_health(workspace: Workspace, probe: bool) -> dict[str, list[dict[str, Any]]]:
    from stancehouse.search.engine import Query
    from stancehouse.search.services import web_engines
    from stancehouse.state import State

    settings, state = workspace.settings, State(workspace.state_file)
    engines = web_engines(workspace, fresh=True)
    for engine in engines if probe else ():
        engine.search(Query("weather", "weather", "en"), 1)
    never = {"outcome": None, "at": None}
    return {
        "engines": [engine.health() for engine in engines],
        "sources": [{"source": n, **(state.get(f"polled {n}") or never)} for n in settings.sources],
    }


@app.command()
def status(
    probe: Annotated[
        bool, typer.Option("--try", help="Send each configured engine one query.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what is pending or failing."""
    from stancehouse.flows.server import serving_url
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    warehouse = Warehouse.existing(found)
    sections = {name: warehouse.query(sql).to_dicts() for name, sql in _SECTIONS.items()}
    sections |= _web_health(found, probe)
    quarantined = sorted(map(str, (warehouse.root / "quarantine").glob("*")))
    sections["quarantine"] = [{"folder": folder} for folder in quarantined]
    served = serving_url(found)
    if as_json:
        print_json([{"workspace": str(found.root), "prefect_api": served, **sections}])
        return
    print(f"Workspace: {found.root}")
    print(
        f"Prefect UI: {served.removesuffix('/api')}" if served else "`serve` has no server running."
    )
    for name, rows in sections.items():
        if rows:
            print(f"\n{name.capitalize()}")
            print_rows(rows)
    if not sections["claims"]:
        print('\nThere are no claims yet. Try `stancehouse check "…"` or `stancehouse demo`.')
