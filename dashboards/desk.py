"""What every page shares."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import Depends, Request

from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.claim_list import claim_list
from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.sessions import Sessions
from stancehouse.dashboards.source_tallies import source_mentions
from stancehouse.dashboards.source_weights import SourceWeights
from stancehouse.dashboards.tokens import Tokens
from stancehouse.errors import InputError
from stancehouse.expectations.gate import commit_validated
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.settings import AnnotationSettings
from stancehouse.warehouse import labelling
from stancehouse.warehouse.alerting import enrol_addresses
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.weighing import weigh_claims
from stancehouse.workspace import Workspace

# More claims than this are weighed by the worker, and not while a person waits.
_WEIGHED_AT_ONCE = 20


class Desk:
    """`settings_problem` says why the settings file, as it now stands, is not in use."""

    def __init__(
        self, workspace: Workspace, accounts: Accounts, workers: WorkerHost, sign_in: bool
    ) -> None:
        self._warehouse = Warehouse(workspace)
        self._settings_read = self._settings_text()
        self.settings_problem: str | None = None
        self.accounts = accounts
        self.sessions = Sessions(workspace)
        self.tokens = Tokens(workspace)
        self.claims = claim_list(self._warehouse)
        self.mentions = source_mentions(self._warehouse)
        self.weights = SourceWeights()
        self._settled_under: AnnotationSettings | None = None
        self.errands = Errands(workspace, workers)
        self.sign_in = sign_in
        self._start_alerts()

    def _start_alerts(self) -> None:
        """An edit comes before the run that alerts of it, so a new address must start now."""
        if self._warehouse.workspace.settings.alerts.addresses:
            enrol_addresses(self._warehouse)

    def _settings_text(self) -> bytes:
        path = self._warehouse.workspace.settings_file
        return path.read_bytes() if path.exists() else b""

    @property
    def warehouse(self) -> Warehouse:
        """The warehouse under the current settings, so that it weighs as the runs do."""
        text = self._settings_text()
        if text != self._settings_read:
            workspace = Workspace(self._warehouse.workspace.root)
            try:
                _ = workspace.settings
                self._warehouse, self.settings_problem = Warehouse(workspace), None
                self._start_alerts()
            except InputError as error:
                self.settings_problem = str(error)
            self._settings_read = text
        return self._warehouse

    def settle_votes(self) -> None:
        """Settles every pair again, after a start and whenever `[annotation]` has changed."""
        warehouse = self.warehouse
        settings = warehouse.workspace.settings.annotation
        if settings != self._settled_under:
            changed = labelling.record(warehouse)
            self._settled_under = settings
            self.weigh(changed)

    def weigh(self, claim_ids: Sequence[str], moves_records: bool = False) -> None:
        """Weighs claims at once, and leaves to the worker what that sets off.

        That is a document which the model has yet to read, the event of a changed verdict, and,
        if an edit `moves_records`, the other claims of the same sources.
        """
        if not claim_ids:
            return
        if len(claim_ids) > _WEIGHED_AT_ONCE:
            self.errands.weigh(claim_ids)
            return
        warehouse = self.warehouse
        warehouse.require_whole()
        commit = partial(commit_validated, warehouse)
        weighed = weigh_claims(warehouse, claim_ids, commit, read_weights=self.weights.current)
        if weighed.unread or weighed.changed or moves_records:
            self.errands.weigh(weighed.unread)


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


CurrentDesk = Annotated[Desk, Depends(_desk)]
