"""The list of claims: its rows, their order and its filters."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import polars as pl

from stancehouse.text.normalise import normalise, words
from stancehouse.text.stems import stem
from stancehouse.warehouse.mirror import Mirror
from stancehouse.warehouse.store import Warehouse

PAGE_SIZE = 50
_READS = ("sightings", "checks", "verdicts", "triage", "ratings", "wordings")
_MOST_SEARCH_WORDS = 20
_HALF_LIFE_DAYS = 3
_EVIDENCE_FACTOR = 2
_RATED_FACTOR = 0.25
SORTS = {"priority": "priority", "last change": "changed_at", "date": "day"}
_ROWS = """
    SELECT claim_id, c.text, c.language, c.flags, c.channel, c.first_seen_at, c.partial,
           coalesce(c.verdict, c.status) AS outcome, h.earlier, c.editor_rating AS rating, c.owner,
           c.dismissed, greatest(c.first_seen_at, h.changed_at) AS changed_at,
           c.editor_rating IS NULL OR c.rated_at < h.changed_at AS is_new, c.rumour_id, c.rated_at,
           coalesce(c.claim_date, c.first_seen_at::DATE) AS day, s.times, s.seen_at, s.received,
           coalesce(c.editor_rating IS NULL AND c.verdict != 'unverified', false) AS has_evidence
    FROM claim_states c JOIN (
        SELECT claim_id, count(*) FILTER (channel != 'editor') AS times,
               coalesce(max(recorded_at) FILTER (channel != 'editor'), min(recorded_at)) AS seen_at,
               string_agg(DISTINCT original, ' ') FILTER (original != text) AS received
        FROM sightings GROUP BY 1
    ) s USING (claim_id) LEFT JOIN (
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
    rating: str = ""
    sort: str = ""
    since: str = ""
    until: str = ""
    page: int = 1

    def _in_view(self) -> pl.Expr:
        """A search looks in every tab, and a filter by verdict at every wording."""
        leads, put_away = pl.col("claim_id") == pl.col("rumour_id"), pl.col("dismissed")
        if self.verdict:
            leads |= ~put_away
        if self.view == "dismissed":
            return put_away
        if self.q:
            return leads
        if self.view == "new" and not self.rating:
            return leads & ~put_away & pl.col("is_new")
        return leads & ~put_away

    def conditions(self) -> list[pl.Expr]:
        equal = {
            "outcome": self.verdict,
            "language": self.language,
            "channel": self.source,
            "owner": self.owner,
            "rating": self.rating,
        }
        found = [self._in_view()]
        found += [pl.col(name) == value for name, value in equal.items() if value]
        if asked := words(self.q)[:_MOST_SEARCH_WORDS]:
            has_word = [pl.col("searched").str.contains_any([word, stem(word)]) for word in asked]
            matches = pl.all_horizontal(has_word)
            found.append(pl.col("rumour_id").is_in(pl.col("rumour_id").filter(matches).implode()))
        if self.flag:
            found.append(pl.col("flags").list.contains(self.flag))
        if self.since:
            found.append(pl.col("day") >= date.fromisoformat(self.since))
        if self.until:
            found.append(pl.col("day") <= date.fromisoformat(self.until))
        return found

    def apply(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows` come in the order of priority."""
        found = rows.filter(self.conditions())
        column = SORTS.get(self.sort, "priority")
        return found if column == "priority" else found.sort(column, "claim_id", descending=True)


def _priority() -> pl.Expr:
    """The logarithm of a score that grows with sightings, and halves every few days without one.

    All scores fade alike, so their order does not change with time.
    """
    days = pl.col("last_seen").dt.epoch("ms") / 86_400_000
    often = (1 + pl.col("times_seen").clip(1)).log(2).log()
    waiting = pl.col("has_evidence") * math.log(_EVIDENCE_FACTOR)
    done = pl.col("rating").is_not_null() * math.log(_RATED_FACTOR)
    return often + days * math.log(2) / _HALF_LIFE_DAYS + waiting + done


def _ranked(claims: pl.DataFrame) -> pl.DataFrame:
    """The claims with their rumours' totals, the most pressing first."""
    totals = claims.with_columns(
        times_seen=pl.col("times").sum().over("rumour_id"),
        last_seen=pl.col("seen_at").max().over("rumour_id"),
        wordings=pl.len().over("rumour_id"),
    )
    has_returned = (pl.col("last_seen") > pl.col("rated_at")) & pl.col("rating").is_not_null()
    scored = totals.with_columns(priority=_priority(), has_returned=has_returned.fill_null(False))
    return scored.sort("priority", "changed_at", "claim_id", descending=True)


def _load(warehouse: Warehouse, **only: Collection[str]) -> pl.DataFrame:
    rows = warehouse.query(_ROWS, None, **only)
    texts = rows.select(pl.concat_str("text", "received", separator=" ", ignore_nulls=True))
    searched = pl.Series(map(normalise, texts.to_series()), dtype=pl.String)
    return rows.with_columns(searched=searched).drop("received")


def claim_list(warehouse: Warehouse) -> Mirror:
    """Every claim, the most pressing first."""
    return Mirror(warehouse, _READS, _load, _ranked)
