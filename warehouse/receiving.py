"""Stores one claim that a program has sent."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from stancehouse.claims.intake import IntakeOptions, take_in
from stancehouse.claims.statement import verbatim_id
from stancehouse.errors import InputError
from stancehouse.files.rows import Row
from stancehouse.warehouse.joining import join_rated
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS
from stancehouse.warehouse.weighing import weighing_turn

_BAD_DATE = "A date can't be read, or could be read in two ways. Write dates as 2024-12-31."


class PurgedError(InputError):
    """The claim was purged, and is not taken in again."""


class Received(NamedTuple):
    claim_id: str
    is_new_sighting: bool


def _sighting(fields: Mapping[str, Any], channel: str) -> dict[str, Any]:
    try:
        intake = take_in([Row(0, fields)], channel, IntakeOptions())
    except InputError:
        raise InputError(_BAD_DATE) from None
    if intake.rejections:
        raise InputError(f"The claim can't be used: {intake.rejections[0].reason.rstrip('.')}.")
    if intake.notes:
        raise InputError(_BAD_DATE)
    return intake.sightings[0]


def receive(
    warehouse: Warehouse,
    fields: Mapping[str, Any],
    channel: str,
    commit: Callable[[Warehouse, Batch], None] = Warehouse.commit,
) -> Received:
    """Stores one claim that was sent in.

    `fields` are those of a claim file's row. The same ones a second time store nothing.
    """
    (sighting,) = recognised(warehouse, [_sighting(fields, channel)])
    # A purge holds this turn too, so none can fall between the test and the commit.
    with weighing_turn(warehouse):
        if purged_ids(warehouse) & {sighting["claim_id"], verbatim_id(sighting["original"])}:
            raise PurgedError("This claim was purged, and is not taken in again.")
        new = warehouse.unseen("sightings", SIGHTINGS.frame([sighting]))
        commit(warehouse, {"sightings": new})
        join_rated(warehouse, [sighting["claim_id"]])
    return Received(sighting["claim_id"], not new.is_empty())
