"""A child of `serve` that keeps the models in memory, and runs the checks that commands hand it."""

import gc
import io
import json
import os
import secrets
import sys
import threading
from contextlib import redirect_stderr, suppress
from multiprocessing.connection import Connection, Listener
from typing import Any

import polars as pl
from prefect import tags

from stancehouse.errors import StancehouseError
from stancehouse.expectations.runner import run_suite
from stancehouse.flows.checking import check
from stancehouse.flows.one_off import PROCESS_TAG
from stancehouse.flows.resident import conditions, record_file
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.registry import load_model
from stancehouse.workspace import Workspace


def _send(connection: Connection, **message: Any) -> None:
    """If the command has gone, its check is finished all the same."""
    with suppress(OSError):
        connection.send_bytes(json.dumps(message).encode())


class _Relay(io.StringIO):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def write(self, text: str) -> int:
        _send(self._connection, say=text)
        return len(text)


def _answer(connection: Connection, root: str) -> None:
    request = json.loads(connection.recv_bytes())
    if request.pop("conditions") != conditions(Workspace.find(root)):
        return
    try:
        with redirect_stderr(_Relay(connection)), tags(f"{PROCESS_TAG}{os.getpid()}"):
            _send(connection, seconds=check(root, **request))
    except StancehouseError as error:
        _send(connection, error=str(error))


def _warm(workspace: Workspace) -> None:
    run_suite(pl.DataFrame({"warm": [1]}), [("ExpectColumnValuesToNotBeNull", {"column": "warm"})])
    settings = workspace.settings
    # A check reports what can't be loaded, to the person who asked for it.
    with suppress(StancehouseError):
        if not settings.cluster.address:
            model = load_model(workspace)
            model.warm_up()
            model.judge(pl.DataFrame({"claim": ["Warm"], "document": ["Warm"]}))


def _stop_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(root: str) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    _warm(workspace := Workspace.find(root))
    # Otherwise each full collection walks through all that was imported, while someone waits.
    gc.freeze()
    key = secrets.token_hex(32)
    with Listener(authkey=key.encode(), backlog=16) as listener:
        record = json.dumps({"address": listener.address, "key": key})
        write_atomically(record_file(workspace), record.encode(), private=True)
        while True:
            # Left unanswered, a command runs the check itself, and meets any error first-hand.
            with suppress(Exception), listener.accept() as connection:
                _answer(connection, root)


if __name__ == "__main__":
    main(sys.argv[1])
