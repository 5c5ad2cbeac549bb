"""Which claims are wordings of one rumour, and what each rumour holds."""

import polars as pl

from stancehouse.claims.rumours import HOWS, ROLES
from stancehouse.warehouse.declaration import CLAIM_ID, Column, Table, View

MEMBERSHIPS = Table(
    "memberships",
    "Ties from a wording to the claim that speaks for it. A split claim has one to each part.",
    "event",
    ("claim_id", "joined_claim_id"),
    (
        CLAIM_ID,
        Column("joined_claim_id", "The claim that it joined, or that took its place."),
        Column("how", "`matched` is the only one that no editor made.", allowed=HOWS),
        Column("made", "Whether the edit brought that claim into being.", pl.Boolean),
        Column("active", "False once undone.", pl.Boolean),
        Column("editor", "Who made the change.", optional=True),
    ),
    history="membership_history",
)

WORDINGS = Table(
    "wordings",
    "What each claim that has or had a tie holds through its rumour. It follows from"
    " `memberships`, `ratings` and `triage`, and is written with them.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("rumour_id", "The claim that leads its rumour; null if it is alone.", optional=True),
        Column(
            "role", "`undone` is a rewording that was taken back.", optional=True, allowed=ROLES
        ),
        Column("rating", "The rumour's rating.", optional=True),
        Column("truth", "What that says of its truth, for the lead.", pl.Boolean, optional=True),
        Column("note", "The rumour's note.", optional=True),
        Column("editor", "Who rated it.", optional=True),
        Column("rated_at", "When they did.", pl.Datetime("us"), optional=True),
        Column("owner", "Who the rumour is assigned to.", optional=True),
    ),
)

_HELD = ", ".join(
    f"if(w.rumour_id IS NULL, r.{own}, w.{name}) AS {name}"
    for name, own in {
        "rating": "rating",
        "truth": "truth",
        "note": "note",
        "editor": "editor",
        "rated_at": "recorded_at",
    }.items()
)

HOLDINGS = View(
    "holdings",
    "The rating and note that stand for a claim: its rumour's, or its own if it is alone.",
    f"""
    SELECT claim_id, w.rumour_id, w.role, w.owner, w.recorded_at AS settled_at, {_HELD}
    FROM ratings r FULL JOIN wordings w USING (claim_id)
    """,
)

TABLES = (MEMBERSHIPS, WORDINGS)
VIEWS = (HOLDINGS,)
