"""Writes and reads more than a page of records, on the Prefect server that the tests share."""

import requests
from prefect import get_client

PREFECT_PAGE = 200


def create(kind, *bodies):
    """Gives the new records' ids. Prefect's client tries again if the server is busy writing."""
    with get_client(sync_client=True) as client:
        return [client.request("POST", f"/{kind}/", json=body).json()["id"] for body in bodies]


def artifacts_naming(prefect_api, claim):
    """From every page, since artifacts are listed in the order of their random ids."""
    every = []
    address = f"{prefect_api}/artifacts/filter"
    while page := requests.post(address, json={"offset": len(every)}).json():
        every += page
    return [artifact for artifact in every if claim in str(artifact)]
