"""`init` and `status`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from stancehouse.cli.common import (
    JsonOption,
    WorkspaceOption,
    find_workspace,
    note,
    print_json,
    print_rows,
)
from stancehouse.workspace import Workspace

if TYPE_CHECKING:
    from stancehouse.warehouse.store import Warehouse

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
            -- A suite that did not run on its table's latest batch has been deleted.
            AND row_id >= max(if(subject IS NULL, row_id, ''))
                OVER (PARTITION BY split_part(suite, '.', 1))
    """,
}


@app.command()
def init(workspace: WorkspaceOption = None) -> None:
    """Write a commented settings file. Optional: the defaults work."""
    from stancehouse.settings_reference import commented_file
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    Warehouse(found)
    found.inbox.mkdir(exist_ok=True)
    if found.settings_file.exists():
        print(f"{found.settings_file} exists already, and is unchanged.")
        return
    found.settings_file.write_text(commented_file(), encoding="utf-8")
    print(f"Wrote {found.settings_file}.")


def _try_engines(workspace: Workspace) -> None:
    from stancehouse.search.engine import Query
    from stancehouse.search.services import outside_engines

    for engine in outside_engines(workspace, fresh=True):
        engine.search(Query("weather", "weather", "en"), 1)


def _stored(warehouse: "Warehouse") -> dict[str, list[dict[str, Any]]]:
    """What the warehouse has to say. If it has lost anything, its counts would mislead."""
    from stancehouse.warehouse.damage import find_losses

    losses = [loss.to_row() for loss in find_losses(warehouse.ledger)]
    if losses:
        return {"losses": losses} | {name: [] for name in _SECTIONS}
    return {"losses": []} | {
        name: warehouse.query(sql).to_dicts() for name, sql in _SECTIONS.items()
    }


@app.command()
def status(
    probe: Annotated[
        bool, typer.Option("--try", help="Send each configured engine one query.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what is pending, failing or lost."""
    from stancehouse.flows.runtime.server import serving_url
    from stancehouse.warehouse.damage import CURE
    from stancehouse.warehouse.health import engine_health, poll_health
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    warehouse = Warehouse.existing(found)
    if probe:
        _try_engines(found)
    sections = _stored(warehouse)
    sections |= {"engines": engine_health(found), "sources": poll_health(found)}
    quarantined = sorted(map(str, (warehouse.root / "quarantine").glob("*")))
    sections["quarantine"] = [{"folder": folder} for folder in quarantined]
    served = serving_url(found)
    if as_json:
        print_json([{"workspace": str(found.root), "prefect_api": served, **sections}])
    else:
        _print_status(found, served, sections)
    if sections["losses"]:
        note(CURE)
        raise typer.Exit(1)


def _print_status(
    workspace: Workspace, served: str | None, sections: dict[str, list[dict[str, Any]]]
) -> None:
    print(f"Workspace: {workspace.root}")
    print(
        f"Prefect UI: {served.removesuffix('/api')}" if served else "`serve` has no server running."
    )
    for name, rows in sections.items():
        if rows:
            print(f"\n{name.capitalize()}")
            print_rows(rows)
    if not (sections["claims"] or sections["losses"]):
        print('\nThere are no claims yet. Try `stancehouse check "…"` or `stancehouse demo`.')
