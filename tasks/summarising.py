"""A checking run's summary, as a Prefect artifact."""

import polars as pl

from stancehouse.tasks.reporting import markdown_table, publish
from stancehouse.tasks.tally import Tally
from stancehouse.warehouse.reports import verdict_changes
from stancehouse.warehouse.store import Warehouse

_CLAIMS = """
    SELECT claim_id, text AS claim, coalesce(verdict, status) AS outcome, confidence,
           coalesce(problem, reason) AS why
    FROM claim_states ORDER BY outcome, claim
"""


def summarise(warehouse: Warehouse, tally: Tally, since: str) -> None:
    """Publishes the run's claims, and their verdicts that changed after the commit `since`."""
    claims = warehouse.query(_CLAIMS, claim_id=list(tally.reported))
    changes = verdict_changes(warehouse, since, warehouse.ledger.latest())
    changed = changes.join(claims, on="claim_id", maintain_order="left")
    tables = {
        "Outcomes": claims["outcome"].value_counts().sort("outcome"),
        "Changed verdicts": changed.select("claim", "earlier", "verdict", "why"),
        "Claims": claims.drop("claim_id"),
        "Time by stage": pl.DataFrame(
            {"stage": tally.seconds.keys(), "seconds": tally.seconds.values()}
        ),
    }
    publish(
        "check-summary",
        {name: markdown_table(t.columns, t.rows()) for name, t in tables.items() if t.height},
    )
