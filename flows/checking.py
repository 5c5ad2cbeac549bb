"""Checks claims: search, fetch, similarity, stance and verdict, a committed batch at a time."""

from typing import cast
from uuid import UUID

import polars as pl
from filelock import FileLock
from prefect import flow
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.runtime import flow_run

from stancehouse.errors import (
    ClusterError,
    InputError,
    ModelUnavailableError,
    StancehouseError,
    WarehouseError,
)
from stancehouse.flows.handover import received
from stancehouse.tasks.assessing import assess, rationale_rows
from stancehouse.tasks.deciding import check_row, decide, standing_verdicts
from stancehouse.tasks.fetching import gather
from stancehouse.tasks.matching import match
from stancehouse.tasks.reporting import markdown_table, publish, say, warn
from stancehouse.tasks.run import Run
from stancehouse.tasks.searching import search
from stancehouse.tasks.selecting import load_claims
from stancehouse.tasks.storing import publish_validations, store, tidy, watch_drift
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse.compaction import is_cluttered
from stancehouse.warehouse.queue import claims_to_recheck, pending_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.workspace import Workspace

_CHANGES = """
    SELECT text AS claim, earlier, verdict, reason FROM (
        SELECT *, lag(verdict) OVER (PARTITION BY claim_id ORDER BY row_id) AS earlier
        FROM verdict_history
    ) h JOIN claims USING (claim_id)
    WHERE h.flow_run_id = ? AND earlier IS NOT NULL AND earlier IS DISTINCT FROM verdict
"""


def _check_batch(run: Run, claims: pl.DataFrame) -> None:
    with run.timing("search"):
        searched = search(run, claims)
    with run.timing("fetch"):
        gathered = gather(run, claims, searched)
    with run.timing("similarity and stance"):
        pairs, judged = assess(run, claims, gathered)
    with run.timing("verdict"):
        verdicts, checks = decide(run, claims, gathered, judged)
    with run.timing("matching"):
        matches = match(run, claims)
    rows = {
        "searches": searched.log,
        "documents": list(gathered.documents.values()),
        "fetches": gathered.fetches,
        "skipped_results": gathered.skipped,
    }
    frames = {"pairs": pairs, "stances": judged, "rationales": rationale_rows(judged)}
    frames |= {"verdicts": verdicts, "checks": checks, "matches": matches}
    with run.timing("validate and commit"):
        batch = {name: TABLES[name].frame(part) for name, part in (rows | frames).items()}
        if "stances" in (stored := store(run.warehouse, batch)):
            for subject in watch_drift(run.warehouse, stored["stances"]):
                run.warn_once(f"The mix of stances has drifted ({subject}). See `validations`.")


def _check_apart(run: Run, claims: pl.DataFrame) -> None:
    """If the batch fails, its claims are tried one by one, so that one can't stop the rest."""
    try:
        _check_batch(run, claims)
    except (ClusterError, InputError, ModelUnavailableError, WarehouseError):
        raise
    except Exception as error:
        if claims.height > 1:
            for claim in claims.iter_slices(1):
                _check_apart(run, claim)
            return
        own = isinstance(error, StancehouseError)
        problem = str(error) if own else f"{type(error).__name__}: {str(error)[:200]}"
        row = claims.row(0, named=True)
        standing = standing_verdicts(run, claims).get(row["claim_id"])
        check = check_row(row, standing, problem, retry=True)
        warn(f"Claim {row['claim_id']} failed. {problem}")
        failed = check | {"status": check["status"] if standing else "failed"}
        store(run.warehouse, {"checks": TABLES["checks"].frame([failed])})


def _summarise(run: Run, claim_ids: list[str]) -> None:
    claims = run.warehouse.query(
        "SELECT text AS claim, coalesce(verdict, status) AS outcome, confidence,"
        " coalesce(problem, reason) AS why FROM claim_statuses ORDER BY outcome, claim",
        claim_id=claim_ids,
    )
    changed = run.warehouse.query(_CHANGES, [flow_run.id], claim_id=claim_ids)
    seconds = pl.DataFrame({"stage": run.seconds.keys(), "seconds": run.seconds.values()})
    tables = {
        "Outcomes": claims["outcome"].value_counts().sort("outcome"),
        "Changed verdicts": changed,
        "Claims": claims,
        "Time by stage": seconds,
    }
    publish(
        "check-summary",
        {name: markdown_table(t.columns, t.rows()) for name, t in tables.items() if t.height},
    )


def check_claims(
    run: Run, claim_ids: list[str], as_of: str | None = None, force: bool = False
) -> dict[str, float]:
    """Returns the seconds spent in each stage."""
    if not claim_ids:
        say("No claim is waiting.")
        publish_validations(run.warehouse)
        return {}
    size = run.settings.batch_size
    progress = cast(UUID, create_progress_artifact(0.0, description="Claims checked"))
    say(f"Claims to check: {len(claim_ids):,}.")
    try:
        with workers_for(run.settings.cluster) as run.workers:
            for start in range(0, len(claim_ids), size):
                # Two runs take turns, and the second finds what the first has done.
                with FileLock(run.warehouse.workspace.root / "check.lock"):
                    claims = load_claims(run, claim_ids[start : start + size], as_of, force)
                    if not claims.is_empty():
                        _check_apart(run, claims)
                done = min(start + size, len(claim_ids))
                update_progress_artifact(progress, 100 * done / len(claim_ids))
                say(f"{done:,} of {len(claim_ids):,} done.")
                if is_cluttered(run.warehouse):
                    tidy(run.warehouse)
    finally:
        publish_validations(run.warehouse)
    _summarise(run, claim_ids)
    return dict(run.seconds)


@flow(name="check")
def check(
    workspace: str,
    handover: str | None = None,
    engines: list[str] | None = None,
    model: str | None = None,
    as_of: str | None = None,
) -> dict[str, float]:
    """Takes in the handed-over `sightings` and checks the `selection`, or else what is pending."""
    warehouse = Warehouse(Workspace.find(workspace))
    frames = received(handover) if handover else {}
    selection = frames.pop("selection", None)
    if frames:
        store(warehouse, frames)
    claim_ids = pending_claims(warehouse) if selection is None else selection["claim_id"].to_list()
    return check_claims(Run(warehouse, engines, model), claim_ids, as_of)


@flow(name="recheck")
def recheck(workspace: str) -> None:
    """Checks recent unverified and disputed claims again, at growing intervals."""
    warehouse = Warehouse(Workspace.find(workspace))
    due = claims_to_recheck(warehouse, warehouse.workspace.settings.verdict.recheck_days)
    check_claims(Run(warehouse, None, None), due, force=True)
