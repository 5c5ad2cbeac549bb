"""`ingest` and `check`."""

import os
import select
import stat
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stancehouse.cli.common import (
    DateOrderOption,
    JsonOption,
    ModelOption,
    WorkspaceOption,
    find_workspace,
    note,
    print_json,
    print_rows,
)
from stancehouse.errors import InputError
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.plugins import our_engines
from stancehouse.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

    from stancehouse.checking.orders import Request
    from stancehouse.claims.intake import Intake
    from stancehouse.flows.runtime.handing_over import Answer

app = typer.Typer()
ColumnOption = Annotated[str | None, typer.Option(help="The column that holds the claims.")]
TrustOption = Annotated[
    bool, typer.Option("--trust-ratings", help="Take ratings of true and false as known truth.")
]
_STANDARD_INPUT = Path("-")
_PIPE_WAIT_SECONDS = 1


def _is_piped() -> bool:
    """Whether input is waiting. Under cron or ssh a pipe may stay open with nothing to come."""
    if os.name != "posix" or sys.stdin is None:
        return False
    mode = os.fstat(0).st_mode
    if not (stat.S_ISFIFO(mode) or stat.S_ISREG(mode)):
        return False
    readable, _, _ = select.select([0], [], [], _PIPE_WAIT_SECONDS)
    return bool(readable and sys.stdin.buffer.peek(1))  # type: ignore[union-attr]


def _report(intake: "Intake") -> None:
    from stancehouse.files.rows import reported_lines

    for line in (*intake.notes, *reported_lines(intake.rejections)):
        note(line)


def read_intake(typed: list[str], files: list[Path], **options: Any) -> "Intake":
    from stancehouse.claims.files import claims_in, read_claims
    from stancehouse.claims.intake import IntakeOptions, typed_claims
    from stancehouse.files.decoding import read_limited

    intake = typed_claims(typed, "command line")
    for path in files:
        if path != _STANDARD_INPUT:
            intake.extend(read_claims(path, IntakeOptions(**options)))
        else:
            content = read_limited(sys.stdin.buffer, "standard input")
            intake.extend(claims_in(content, "standard input", IntakeOptions(**options)))
    _report(intake)
    return intake


def _extracted(files: list[Path], date_order: str | None) -> "Intake":
    from stancehouse.claims.extracting import extract_claims
    from stancehouse.claims.intake import Intake
    from stancehouse.search.documents import document_files

    intake = Intake()
    for path in document_files(files):
        intake.extend(extract_claims(path, date_order))
    _report(intake)
    return intake


def _frames(intake: "Intake") -> dict[str, "pl.DataFrame"]:
    from stancehouse.warehouse.tables.intake import REJECTIONS, SIGHTINGS

    rejections = [vars(rejection) for rejection in intake.rejections]
    return {
        "sightings": SIGHTINGS.frame(intake.sightings),
        "rejections": REJECTIONS.frame(rejections),
    }


def _store(workspace: Workspace, intake: "Intake") -> dict[str, int]:
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse.recognising import recognised
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse(workspace)
    intake.sightings = recognised(warehouse, intake.sightings)
    claim_ids = {sighting["claim_id"] for sighting in intake.sightings}
    known = warehouse.query("SELECT count(*) FROM claims", claim_id=claim_ids).item()
    if intake.sightings or intake.rejections:
        run_flow("loading:ingest", workspace, tables=Parcel(_frames(intake)))
    if not claim_ids:
        raise InputError("No claim was found in the input.")
    return {
        "sightings": len(intake.sightings),
        "claims": len(claim_ids),
        "new_claims": len(claim_ids) - known,
        "rejected": len(intake.rejections),
    }


@app.command()
def ingest(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files, or - for standard input.")
    ] = None,
    column: ColumnOption = None,
    date_order: DateOrderOption = None,
    trust_ratings: TrustOption = False,
    match_only: Annotated[
        bool, typer.Option("--match-only", help="Keep these as earlier fact-checks; check none.")
    ] = False,
    poll: Annotated[
        bool,
        typer.Option("--sources", help="Poll the inbox, the claim sources and the publishers."),
    ] = False,
    extract: Annotated[
        bool,
        typer.Option("--extract", help="Read speeches or articles; take the checkable sentences."),
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take claims in without checking them."""
    from stancehouse.flows.runtime.commands import run_flow

    found = find_workspace(workspace)
    if extract and (not files or _STANDARD_INPUT in files):
        raise InputError("--extract reads files. Name a speech, an article or a folder of them.")
    if extract and (column or trust_ratings or match_only):
        raise InputError(
            "--column, --trust-ratings and --match-only are for files of claims, not for --extract."
        )
    if poll:
        outcomes = run_flow("collecting:collect", found)
        rows = [{"from": name, "outcome": outcome} for name, outcome in outcomes]
        print_rows(
            rows,
            as_json,
            f"There is no file in {found.inbox}, and no claim source or publisher is configured.",
        )
        if not files:
            return
    if not files and sys.stdin.isatty():
        raise InputError("Name a file of claims, pipe some in, or give --sources.")
    options = {"column": column, "date_order": date_order, "trust_ratings": trust_ratings}
    if extract and files:
        intake = _extracted(files, date_order)
    else:
        intake = read_intake([], files or [_STANDARD_INPUT], wanted=not match_only, **options)
    counts = _store(found, intake)
    if as_json:
        print_json([counts])
    else:
        print("Claims: {claims:,} ({new_claims:,} new). Left out: {rejected:,}.".format(**counts))


def _print_answer(answer: "Answer", as_json: bool) -> None:
    from stancehouse.cli.verdict_view import print_reports

    if answer.reports and answer.seconds:
        stages = (f"{stage} {spent:.1f}" for stage, spent in answer.seconds.items())
        note(f"Seconds: {', '.join(stages)}")
    (print_json if as_json else print_reports)(answer.reports)
    sys.stdout.flush()


def _exit_if_failed(answer: "Answer") -> None:
    if any(report["status"] == "failed" for report in answer.reports):
        raise typer.Exit(1)


def run_check(workspace: Workspace, intake: "Intake", request: "Request", as_json: bool) -> None:
    """Checks the intake's claims beside those of the request, and prints where each stands."""
    from stancehouse.flows.runtime.commands import flow_runner
    from stancehouse.flows.runtime.handing_over import Answer
    from stancehouse.warehouse.recognising import recognised
    from stancehouse.warehouse.reports import claim_reports
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse(workspace)
    intake.sightings = recognised(warehouse, intake.sightings)
    claim_ids = [*(row["claim_id"] for row in intake.sightings), *request.claim_ids]
    tables = {name: rows for name, rows in _frames(intake).items() if rows.height}
    request = replace(request, claim_ids=claim_ids, tables=tables | dict(request.tables))
    with flow_runner(workspace, [request.order.model]) as run:
        outcome = run("checking:check", request=Parcel(request))
        answer = Answer(claim_reports(warehouse, outcome.claim_ids), outcome.seconds)
        # Printed before Prefect's server is wound up, since a person may be waiting.
        _print_answer(answer, as_json)
    _exit_if_failed(answer)


def _refuse_file_names(claims: list[str]) -> None:
    for claim in claims:
        # Unlike Path.is_file, this takes a claim that is too long for a file's name.
        if " " not in claim and os.path.isfile(claim):  # noqa: PTH113
            raise InputError(
                f"{claim} is a file. To check the claims in it, give --file before it."
            )


def _refuse_unknown_ids(workspace: Workspace, claim_ids: list[str]) -> None:
    from stancehouse.warehouse.store import Warehouse

    stored = Warehouse(workspace).query("SELECT claim_id FROM claims", claim_id=claim_ids)
    unknown = set(claim_ids) - set(stored["claim_id"])
    if unknown:
        raise InputError(f"No claim has the id {unknown.pop()}. The view `claims` lists them.")


@app.command()
def check(
    claims: Annotated[list[str] | None, typer.Argument(help="Claims, each in quotes.")] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option("--file", "-f", help="A file of claims, or - for standard input."),
    ] = None,
    engine: Annotated[
        list[str] | None,
        typer.Option(help=f"{', '.join(our_engines())}, or your own by its name. Repeatable."),
    ] = None,
    model: ModelOption = None,
    as_of: Annotated[
        str | None,
        typer.Option(help="Use nothing published after this date; `claim` for each one's own."),
    ] = None,
    claim_id: Annotated[list[str] | None, typer.Option("--id", help="A stored claim's id.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every stored claim.")] = False,
    fresh: Annotated[
        bool,
        typer.Option("--fresh", help="Ask engines and pages again, however lately they answered."),
    ] = False,
    column: ColumnOption = None,
    date_order: DateOrderOption = None,
    trust_ratings: TrustOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take claims in and check them. With none given, do all that is waiting."""
    from stancehouse.flows.runtime.handing_over import ask_worker

    found, claim_ids = find_workspace(workspace), claim_id or []
    typed = [claim for claim in claims or () if claim != "-"]
    _refuse_file_names(typed)
    has_options = any((file, engine, model, as_of, claim_ids, everything, fresh))
    is_plain = typed == claims and bool(typed) and not has_options
    answer = ask_worker(found, typed) if is_plain else None
    if answer:
        _print_answer(answer, as_json)
        _exit_if_failed(answer)
        return

    # Imported only now, since they take about as long as the worker's whole check.
    from stancehouse.checking.orders import Order, Request
    from stancehouse.search.services import engine_names
    from stancehouse.warehouse.model_names import check_option

    engine_names(found.settings, engine)
    check_option(found, model)
    order = Order(engine, model, as_of, again=fresh, fresh=fresh)
    order.check_date()
    given = bool(claims or file or claim_ids or everything)
    piped = "-" in (claims or ()) or (not given and _is_piped())
    files = list(file or ())
    if piped:
        files.append(_STANDARD_INPUT)
    options = {"column": column, "date_order": date_order, "trust_ratings": trust_ratings}
    intake = read_intake(typed, files, **options)
    if (typed or files) and not intake.sightings:
        _store(found, intake)
    _refuse_unknown_ids(found, claim_ids)
    request = Request(replace(order, named=given or piped), claim_ids, everything)
    run_check(found, intake, request, as_json)
