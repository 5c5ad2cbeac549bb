"""The worker: it keeps the models in memory, and runs each job that it is sent in a thread."""

import gc
import json
import os
import secrets
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from typing import Any

import polars as pl

from stancehouse.caller import CALLER, EARLY_ANSWER, Caller
from stancehouse.errors import StancehouseError
from stancehouse.expectations.runner import warm_up
from stancehouse.flows.runtime.commands import running_here
from stancehouse.flows.runtime.jobs import Job
from stancehouse.flows.runtime.worker import conditions
from stancehouse.locks import turn
from stancehouse.warehouse.registry import load_model
from stancehouse.workspace import Workspace

_WAITING_CONNECTIONS = 32


class _Remote(Caller):
    """Whoever is at the other end of a connection. A job's tasks may speak from several threads."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()

    def send(self, kind: str, content: Any) -> None:
        with self._lock, suppress(OSError):
            self._connection.send((kind, content))

    def tell(self, message: str) -> None:
        self.send("say", message)

    def wants_to_stop(self) -> bool:
        """It has said so, or has hung up."""
        return self._connection.poll()


def _for_the_caller(error: Exception) -> Exception:
    if isinstance(error, StancehouseError | OSError):
        return error
    return StancehouseError(f"{type(error).__name__}: {error}")


def _serve(connection: Connection, workspace: Workspace, run: Callable[[Job], Any]) -> None:
    with connection, suppress(EOFError, ConnectionError):
        expected, job = connection.recv()
        taken = expected is None or expected == conditions(workspace)
        connection.send(taken)
        if not taken:
            return
        caller = _Remote(connection)
        CALLER.set(caller)
        # Only a worker that stays is announced, with conditions. Any other may be stopped as soon
        # as it has answered.
        if expected is not None:
            EARLY_ANSWER.set(partial(caller.send, "result"))
        try:
            caller.send("result", run(job))
        except Exception as error:
            caller.send("error", _for_the_caller(error))


def _accept(listener: Listener, workspace: Workspace, run: Callable[[Job], Any]) -> None:
    while True:
        with suppress(AuthenticationError, EOFError, ConnectionError):
            given = (listener.accept(), workspace, run)
            threading.Thread(target=_serve, args=given, daemon=True).start()


def _warm(workspace: Workspace) -> None:
    import stancehouse.flows.checking  # noqa: F401

    warm_up()
    if not workspace.settings.cluster.address:
        # A check reports what can't be loaded, to the person who asked for it.
        with suppress(StancehouseError), turn(workspace.lock("cores")):
            model = load_model(workspace)
            model.warm_up()
            model.judge(pl.DataFrame({"claim": ["Warm"], "document": ["Warm"]}))
    # Otherwise each full collection walks through all that was imported, while someone waits.
    gc.freeze()


def _wait_for_the_parent() -> None:
    """Standard input closes when the parent is done with us, or ends, however it ends."""
    while os.read(sys.stdin.fileno(), 1):
        pass


def main(root: str, *options: str) -> None:
    workspace, key = Workspace.find(root), secrets.token_hex(32)
    # The parent reads one line of standard output, so nothing else may be written there.
    to_parent, sys.stdout = sys.stdout, sys.stderr
    try:
        with (
            running_here(workspace) as run,
            Listener(authkey=key.encode(), backlog=_WAITING_CONNECTIONS) as listener,
        ):
            if "--warm" in options:
                _warm(workspace)
            threading.Thread(target=_accept, args=(listener, workspace, run), daemon=True).start()
            print(json.dumps({"address": listener.address, "key": key}), file=to_parent, flush=True)
            _wait_for_the_parent()
    except StancehouseError as error:
        print(json.dumps({"error": str(error)}), file=to_parent, flush=True)
    except Exception:
        traceback.print_exc()
    finally:
        # A job's thread may still be reading, and would hold the interpreter up.
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
