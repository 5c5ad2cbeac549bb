"""What every page shares."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.checker import Checker
from stancehouse.dashboards.claim_list import ClaimList
from stancehouse.warehouse.store import Warehouse


@dataclass(frozen=True)
class Desk:
    warehouse: Warehouse
    accounts: Accounts
    claims: ClaimList
    checker: Checker
    sign_in: bool


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


CurrentDesk = Annotated[Desk, Depends(_desk)]
