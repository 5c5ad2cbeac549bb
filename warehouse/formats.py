"""The file that says which format a warehouse has, and which warehouse it is."""

import json
import secrets
from pathlib import Path
from typing import NamedTuple

from stancehouse.errors import WarehouseError
from stancehouse.warehouse.commits import write_atomically

FORMAT = 2
FORMAT_FILE = "format.json"


class Marker(NamedTuple):
    """A warehouse's format, and which warehouse it is.

    `identity` stays with a warehouse through moves and backups. Format 1 has none.
    """

    format: int
    identity: str | None


def read_marker(root: Path) -> Marker:
    """The marker of the warehouse in that folder. One of a newer format is refused."""
    path = root / FORMAT_FILE
    try:
        stored = json.loads(path.read_bytes())
        marker = Marker(int(stored["format"]), stored.get("identity"))
    except (ValueError, KeyError, TypeError):
        raise WarehouseError(f"{path} is damaged. Copy it back from a backup.") from None
    if marker.format > FORMAT:
        raise WarehouseError(
            f"{root.parent} has format {marker.format}, and this version reads up to {FORMAT}."
            " Upgrade stancehouse."
        )
    return marker


def write_marker(root: Path, identity: str | None = None) -> None:
    marker = Marker(FORMAT, identity or secrets.token_hex(8))
    write_atomically(root / FORMAT_FILE, json.dumps(marker._asdict()).encode())
