"""Does in the background what would otherwise keep the first visitor to a page waiting."""

import gc
import threading
from contextlib import suppress
from functools import cache

from stancehouse.claims.intake import typed_claims
from stancehouse.claims.sameness import wording_key
from stancehouse.dashboards.desk import Desk
from stancehouse.dashboards.rendering import templates
from stancehouse.errors import StancehouseError
from stancehouse.expectations.runner import warm_up

_INTERVAL_SECONDS = 30
# The last loads the model that tells other languages from English.
_SAMPLE_CLAIMS = ("أغلق الميناء", "The port closed", "Le port a fermé après une tempête étrange")
_RATED = "SELECT text FROM claims SEMI JOIN (FROM holdings WHERE rating NOTNULL) USING (claim_id)"


@cache
def _warm_process() -> None:
    for language in ("en", "ar"):
        environment = templates(language)
        for name in environment.list_templates(["html"]):
            environment.get_template(name)
    typed_claims(_SAMPLE_CLAIMS, "dashboard")
    warm_up()
    # What is loaded by now stays, and a full collection would stop a request to look through it.
    gc.collect()
    gc.freeze()


def _catch_up(desk: Desk) -> None:
    # A page that meets the same error shows it.
    with suppress(StancehouseError, OSError):
        desk.claims.rows()
        desk.mentions.rows()
        desk.weights.current(desk.warehouse)


def _prepare(desk: Desk) -> None:
    """Settles the votes, and reads the rated wordings that a new claim is compared with."""
    with suppress(StancehouseError, OSError):
        desk.warehouse.require_whole()
        desk.settle_votes()
        for text in desk.warehouse.query(_RATED)["text"]:
            wording_key(text)


def warm(desk: Desk) -> None:
    _catch_up(desk)
    _prepare(desk)
    _warm_process()


def stay_current(desk: Desk, stopping: threading.Event) -> None:
    """Runs until `stopping` is set. After a compaction, all that is held is loaded again."""
    while not stopping.wait(_INTERVAL_SECONDS):
        _catch_up(desk)
