"""The list of claims, held in memory and kept current from the new commits alone."""

import threading
from dataclasses import dataclass
from datetime import date

import polars as pl

from stancehouse.text.normalise import normalise, words
from stancehouse.text.stems import stem
from stancehouse.warehouse.store import Warehouse

PAGE_SIZE = 50
_READS = ("sightings", "checks", "verdicts", "triage", "ratings")
_MOST_NEW_COMMITS = 200
_ROWS = """
    SELECT claim_id, c.text, c.language, c.flags, c.channel, c.first_seen_at, c.partial,
           coalesce(c.verdict, c.status) AS outcome, h.earlier, c.editor_rating AS rating, c.owner,
           c.dismissed, greatest(c.first_seen_at, h.changed_at) AS changed_at,
           c.editor_rating IS NULL OR c.rated_at < h.changed_at AS is_new
    FROM claim_states c LEFT JOIN (
        SELECT claim_id,
               arg_max_null(earlier, row_id) FILTER (earlier IS DISTINCT FROM verdict) AS earlier,
               max(recorded_at) FILTER (earlier IS DISTINCT FROM verdict) AS changed_at
        FROM (
            SELECT claim_id, row_id, recorded_at, verdict,
                   lag(verdict) OVER (PARTITION BY claim_id ORDER BY row_id) AS earlier
            FROM verdict_history
        ) GROUP BY 1
    ) h USING (claim_id)
    WHERE c.wanted
"""


@dataclass(frozen=True)
class Filters:
    """The list's query string. An empty value filters nothing."""

    view: str = "new"
    q: str = ""
    verdict: str = ""
    flag: str = ""
    language: str = ""
    source: str = ""
    owner: str = ""
    since: str = ""
    until: str = ""
    page: int = 1

    def conditions(self) -> list[pl.Expr]:
        put_away, day = pl.col("dismissed"), pl.col("first_seen_at").dt.date()
        views = {"new": ~put_away & pl.col("is_new"), "dismissed": put_away}
        equal = {
            "outcome": self.verdict,
            "language": self.language,
            "channel": self.source,
            "owner": self.owner,
        }
        found = [views.get(self.view, ~put_away)]
        found += [pl.col(name) == value for name, value in equal.items() if value]
        found += [
            pl.col("searched").str.contains_any([word, stem(word)]) for word in words(self.q)[:20]
        ]
        found += [pl.col("flags").list.contains(self.flag)] * bool(self.flag)
        found += [day >= date.fromisoformat(self.since)] if self.since else []
        return found + ([day <= date.fromisoformat(self.until)] if self.until else [])


class ClaimList:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._lock = threading.Lock()
        self._commits: set[str] = set()
        self._rows = pl.DataFrame()

    def _load(self, **only: set[str]) -> pl.DataFrame:
        rows = self._warehouse.query(_ROWS, None, **only)
        return rows.with_columns(searched=pl.Series(map(normalise, rows["text"]), dtype=pl.String))

    def _touched(self, commits: set[str]) -> set[str] | None:
        """The claims that new commits name, or None if reloading everything is quicker."""
        new = commits - self._commits
        if self._rows.is_empty() or self._commits - commits or len(new) > _MOST_NEW_COMMITS:
            return None
        paths = [
            self._warehouse.commits / one / f"{table}.parquet" for one in new for table in _READS
        ]
        try:
            parts = [
                pl.read_parquet(p, columns=["claim_id"], glob=False) for p in paths if p.exists()
            ]
        except OSError:
            return None
        return {claim_id for part in parts for claim_id in part["claim_id"]}

    def rows(self) -> pl.DataFrame:
        """Every claim, the latest change first."""
        with self._lock:
            commits = set(self._warehouse.ledger.present())
            if (touched := self._touched(commits)) is None or touched:
                kept = [self._rows.filter(~pl.col("claim_id").is_in(touched))] if touched else []
                fresh = self._load(claim_id=touched) if touched else self._load()
                self._rows = pl.concat([fresh, *kept]).sort(
                    "changed_at", "claim_id", descending=True
                )
            self._commits = commits
            return self._rows
