"""Lets a warehouse go on after a loss that no backup can mend."""

import shutil
from pathlib import Path

from stancehouse.ids import ordered_id
from stancehouse.reasons import reason, to_rows
from stancehouse.warehouse import compaction, damage
from stancehouse.warehouse.indexing import checking_turn
from stancehouse.warehouse.manifests import table_files
from stancehouse.warehouse.rumours import editing_turn, settle_wordings
from stancehouse.warehouse.store import Warehouse


def _search_everything_again(warehouse: Warehouse) -> None:
    """Marks every search as incomplete, since nothing tells which claims' evidence was lost."""
    again = {
        "coverage": "incomplete",
        "problems": to_rows([reason("data_lost")]),
        "retry": True,
        "attempts": 0,
    }
    warehouse.append(
        gatherings=[row | again for row in warehouse.query("FROM gatherings").to_dicts()]
    )


def _move_aside(files: list[Path], aside: Path) -> None:
    for path in files:
        commit = aside / path.parent.name
        commit.mkdir(parents=True, exist_ok=True)
        shutil.move(path, commit / path.name)


def accept_loss(warehouse: Warehouse) -> list[damage.Loss]:
    """Keeps every sound file, and moves the others to `damaged/`. Returns what was lost."""
    with compaction.compaction_lock(warehouse), checking_turn(warehouse):
        losses = damage.find_losses(warehouse.ledger, thorough=True)
        if not losses:
            return []
        warehouse.ledger.retire_replaced()
        hurt = {loss.commit for loss in losses}
        files = [path for name in sorted(hurt) for path in table_files(warehouse.commits / name)]
        named = {loss.path for loss in losses}
        unsound = [path for path in files if path in named or not damage.decodes(path)]
        _move_aside(unsound, warehouse.root / "damaged" / ordered_id())
        # Before the merge, which ends the loss: a kill between the two must leave it known.
        _search_everything_again(warehouse)
        sound = [path for path in files if path not in unsound]
        compaction.merge(warehouse, hurt, sound, compaction.unchanged)
        with editing_turn(warehouse):
            settle_wordings(warehouse)
    return losses
