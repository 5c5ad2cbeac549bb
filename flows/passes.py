"""Takes any number of claims through the steps of checking, a batch at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact

from stancehouse.caller import EARLY_ANSWER, stop_if_asked
from stancehouse.checking.orders import Order
from stancehouse.errors import (
    ClusterError,
    InputError,
    ModelUnavailableError,
    StancehouseError,
    WarehouseError,
)
from stancehouse.flows.runtime.running import without_process_tag
from stancehouse.flows.steps import Outlets, conclude, gather, judge
from stancehouse.reasons import reason
from stancehouse.search.services import engine_names
from stancehouse.tasks.alerting import send_alerts
from stancehouse.tasks.announcing import announce_verdicts, begin_announcing
from stancehouse.tasks.reporting import say, warn
from stancehouse.tasks.storing import merge_commits, publish_validations, store
from stancehouse.tasks.summarising import summarise
from stancehouse.tasks.sweeping import admit_news, find_news
from stancehouse.tasks.tally import Tally
from stancehouse.tasks.weighing import record_error
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse import queue
from stancehouse.warehouse.alerting import enrol_addresses
from stancehouse.warehouse.compaction import is_cluttered
from stancehouse.warehouse.indexing import checking_turn
from stancehouse.warehouse.purging import finish_purge
from stancehouse.warehouse.registry import outdated_notice
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.gathering import ARCHIVE_SWEEPS

Work = Callable[[Sequence[str]], object]
# Steps that use neither the network nor a model take this many claims at a time.
_QUICK_BATCH = 250
# The first round may move the sources' records, which the second takes in. Records rest on no
# weight, so only what arrives meanwhile is left for a third.
_WEIGHING_ROUNDS = 3
_ERROR_CHARACTERS = 200
# These are no fault of any one claim.
_OF_THE_RUN = (ClusterError, InputError, ModelUnavailableError, WarehouseError)


def _compact_if_cluttered(warehouse: Warehouse) -> None:
    if is_cluttered(warehouse):
        merge_commits(warehouse)


@contextmanager
def tallied(warehouse: Warehouse) -> Iterator[Tally]:
    """Opens a checking run on a sound warehouse, and closes it with its events and artifacts.

    Its caller is answered once all is stored and every warning is given.
    """
    warehouse.require_whole()
    finish_purge(warehouse)
    begin_announcing(warehouse)
    enrol_addresses(warehouse)
    tally, start = Tally(), warehouse.ledger.latest()
    try:
        with without_process_tag():
            yield tally
    finally:
        announce_verdicts(warehouse)
        send_alerts(warehouse, tally)
        publish_validations(warehouse)
    EARLY_ANSWER.get()(tally.outcome)
    if tally.reported:
        summarise(warehouse, tally, start)
        _compact_if_cluttered(warehouse)


def _apart(
    warehouse: Warehouse, claim_ids: Sequence[str], work: Work, order: Order, tally: Tally
) -> None:
    """Does the work on a batch of claims.

    If a batch fails, its claims are tried one by one, so that one can't stop the rest.
    """
    try:
        work(claim_ids)
    except _OF_THE_RUN:
        raise
    except Exception as error:
        if len(claim_ids) > 1:
            for claim_id in claim_ids:
                _apart(warehouse, [claim_id], work, order, tally)
            return
        problem = str(error)
        if not isinstance(error, StancehouseError):
            problem = f"{type(error).__name__}: {problem[:_ERROR_CHARACTERS]}"
        warn(f"Claim {claim_ids[0]} failed. {problem}")
        record_error(warehouse, claim_ids[0], order, reason("error", problem))
        tally.failed_claims.update(claim_ids)
        tally.report(claim_ids)


def _batches(warehouse: Warehouse, claim_ids: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    """Between two batches a run may be stopped, and other runs and purges get their turn."""
    for start in range(0, len(claim_ids), size):
        if start:
            _compact_if_cluttered(warehouse)
        stop_if_asked()
        yield claim_ids[start : start + size]


def _with_progress(
    warehouse: Warehouse, claim_ids: Sequence[str], work: Work, order: Order, tally: Tally
) -> None:
    """Does slow work in turn with other runs, and says how far it has come."""
    size, total, done = warehouse.workspace.settings.batch_size, len(claim_ids), 0
    progress = create_progress_artifact(0.0, description="Claims done") if total > size else None
    for batch in _batches(warehouse, claim_ids, size):
        with checking_turn(warehouse):
            _apart(warehouse, batch, work, order, tally)
        done += len(batch)
        if progress:
            update_progress_artifact(cast(UUID, progress), 100 * done / total)
        say(f"{done:,} of {total:,} done.")


def check_claims(
    warehouse: Warehouse, claim_ids: Sequence[str], order: Order, tally: Tally
) -> None:
    """Gathers, reads and weighs. Of two runs with the same claims, the second finds them done."""
    if not claim_ids:
        return
    workspace = warehouse.workspace
    say(f"Claims to check: {len(claim_ids):,}.")
    if notice := outdated_notice(workspace, order.model):
        tally.warn_once(notice)
    tally.report(claim_ids)
    outlets = Outlets.of(workspace, order)
    with workers_for(workspace) as workers:

        def work(batch: Sequence[str]) -> None:
            changed = gather(warehouse, batch, order, outlets, workers, tally)
            changed += judge(warehouse, batch, workers, tally)
            conclude(warehouse, [one for one in batch if one in changed], tally)

        _with_progress(warehouse, claim_ids, work, order, tally)


def reread_claims(warehouse: Warehouse, claim_ids: Sequence[str], tally: Tally) -> None:
    """Reads and weighs, with no search."""
    if not claim_ids:
        return
    say(f"Claims to judge again: {len(claim_ids):,}.")
    with workers_for(warehouse.workspace) as workers:

        def work(batch: Sequence[str]) -> None:
            judge(warehouse, batch, workers, tally)
            conclude(warehouse, batch, tally)

        _with_progress(warehouse, claim_ids, work, Order(), tally)


def weigh_stale(warehouse: Warehouse, tally: Tally, **only: Collection[str]) -> None:
    """Weighs every claim that has an input newer than its verdict, until none has."""
    unread: list[str] = []

    def work(batch: Sequence[str]) -> None:
        unread.extend(conclude(warehouse, batch, tally, hold_unread=True))

    for _ in range(_WEIGHING_ROUNDS):
        due = queue.claims_to_weigh(warehouse, **only)
        stale = [claim_id for claim_id in due if claim_id not in tally.failed_claims]
        if not stale:
            return
        say(f"Claims to weigh again: {len(stale):,}.")
        unread.clear()
        for batch in _batches(warehouse, stale, _QUICK_BATCH):
            _apart(warehouse, batch, work, Order(), tally)
        reread_claims(warehouse, unread, tally)


def sweep_archive(warehouse: Warehouse, tally: Tally) -> None:
    """Makes new documents candidates of the claims that they bear on."""
    if "archive" not in engine_names(warehouse.workspace.settings):
        return
    with tally.timing("new documents"):
        news = find_news(warehouse)
        if news is None:
            return
        for batch in _batches(warehouse, sorted(news.documents), _QUICK_BATCH):
            with checking_turn(warehouse):
                some = {claim_id: news.documents[claim_id] for claim_id in batch}
                store(warehouse, admit_news(warehouse, some))
        store(warehouse, {"archive_sweeps": ARCHIVE_SWEEPS.frame([{"through": news.through}])})


def _can_search(warehouse: Warehouse, order: Order) -> bool:
    names = engine_names(warehouse.workspace.settings, list(order.engines or ()))
    return any(name != "archive" or warehouse.holders("documents") for name in names)


def bring_up_to_date(warehouse: Warehouse, order: Order, tally: Tally, patient: bool) -> None:
    """Does all that is waiting: new claims, new documents, a new model, and any other new input."""
    due = queue.claims_to_gather(warehouse, patient, _can_search(warehouse, order))
    check_claims(warehouse, due, order, tally)
    sweep_archive(warehouse, tally)
    most = warehouse.workspace.settings.verdict.rereads_per_run
    outdated = [one for one in queue.claims_to_reread(warehouse) if one not in tally.failed_claims]
    reread_claims(warehouse, outdated[:most], tally)
    if outdated[most:]:
        say(f"Claims left for later runs to judge again: {len(outdated) - most:,}.")
    weigh_stale(warehouse, tally)
    if not tally.seconds.keys() - {"new documents"}:
        say("No claim is waiting.")
