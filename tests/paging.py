"""Prefect's server lists a page at a time, and the tests of a session share one server."""

import requests

PREFECT_PAGE = 200


def artifacts_naming(prefect_api, claim):
    """From every page, since artifacts are listed in the order of their random ids."""
    every = []
    address = f"{prefect_api}/artifacts/filter"
    while page := requests.post(address, json={"offset": len(every)}).json():
        every += page
    return [artifact for artifact in every if claim in str(artifact)]
