"""Turns rows into sightings of claims."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from stancehouse import limits
from stancehouse.claims.flags import claim_flags
from stancehouse.claims.language import claim_language
from stancehouse.claims.non_claims import why_no_claim
from stancehouse.claims.ratings import map_rating, parse_truth, rating_truth
from stancehouse.claims.statement import claim_id, statement
from stancehouse.clock import now
from stancehouse.errors import InputError
from stancehouse.files.dates import date_order, parse_date
from stancehouse.files.rows import Rejection, Row, counted, sift
from stancehouse.ids import content_id
from stancehouse.text.normalise import printable
from stancehouse.text.stems import stems

_LANGUAGES = {
    "ar": "ar",
    "arabic": "ar",
    "العربية": "ar",
    "عربي": "ar",
    "en": "en",
    "english": "en",
}


@dataclass(frozen=True)
class IntakeOptions:
    column: str | None = None
    date_order: str | None = None
    trust_ratings: bool = False
    wanted: bool = True
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def admits(self, text: str) -> bool:
        """Keywords match by stem, so they find a word under its clitics and endings."""
        if not (self.include or self.exclude):
            return True
        present = set(stems(text))

        def has(keywords: tuple[str, ...]) -> bool:
            return any(wanted and present.issuperset(wanted) for wanted in map(stems, keywords))

        return (not self.include or has(self.include)) and not has(self.exclude)


@dataclass
class Intake:
    """Rows for the `sightings` table, in the order read, and the rows that can't be used.

    `notes` are for the user's eyes: what each file gave, and what was not read.
    """

    sightings: list[dict[str, Any]] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def extend(self, other: "Intake") -> None:
        self.sightings += other.sightings
        self.rejections += other.rejections
        self.notes += other.notes


def _claim_text(row: Row) -> str:
    original = printable(row.text("claim")).strip()
    if len(original) > limits.CLAIM_CHARACTERS:
        raise InputError(f"the claim is over {limits.CLAIM_CHARACTERS:,} characters")
    if not any(map(str.isalpha, original)):
        raise InputError("the claim has no words" if original else "the claim is empty")
    if reason := why_no_claim(original):
        raise InputError(reason)
    return original


class _DateColumn:
    """Reads one column's dates, and keeps those that it could not read."""

    def __init__(self, name: str, rows: Sequence[Row], channel: str, given: str | None) -> None:
        self.name, self.channel = name, channel
        self.order = date_order(rows, name, channel, given)
        self.unread: list[str] = []

    def day(self, row: Row) -> date | None:
        try:
            written = row.optional(self.name)
        except InputError:
            written = str(row.values[self.name])
        if not written:
            return None
        day = parse_date(written, self.order)
        if day is None:
            place = f"line {row.line}, " if row.line else ""
            self.unread.append(f"{place}{written[:40]!r}")
        return day

    def note(self) -> str:
        return (
            f"{self.channel}: {counted(len(self.unread), self.name.replace('_', ' '))} could not be"
            f" read as a whole date, and will be unknown (the first: {self.unread[0]})."
            " Write dates as 2024-12-31."
        )


def identified(sighting: dict[str, Any]) -> dict[str, Any]:
    """The sighting, with an id made from the rest of its content."""
    content = {name: value for name, value in sighting.items() if name != "sighting_id"}
    # "Today" means another day each time that it is said.
    undated_news = "recent" in content["flags"] and not content["claim_date"]
    return {"sighting_id": content_id(content, undated_news and now().date()), **content}


def _sighting(
    row: Row, channel: str, options: IntakeOptions, dates: Sequence[_DateColumn]
) -> dict[str, Any]:
    original = _claim_text(row)
    text = statement(original)
    language = claim_language(text)
    if language == "other":
        # Tags are often wrong, so one counts only where detection found neither language.
        language = _LANGUAGES.get((row.optional("language") or "").lower().split("-")[0], language)
    rating, review_title = row.optional("rating"), row.optional("review_title")
    truth = parse_truth(row.optional("truth"))
    if truth is None and options.trust_ratings:
        truth = rating_truth(rating)
    sighting: dict[str, Any] = {
        "claim_id": claim_id(text),
        "text": text,
        "original": original,
        "language": language,
        "flags": claim_flags(
            original, text, language, f"{review_title or ''} {(rating or '')[:40]}"
        ),
        "channel": channel,
        "line": row.line or None,
        "truth": truth,
        "review_title": review_title,
        "rating": rating,
        "mapped_rating": map_rating(rating),
        "wanted": options.wanted,
        **{column.name: column.day(row) for column in dates},
        **{
            name: row.optional(name)
            for name in ("claimant", "origin_url", "review_url", "reviewer")
        },
    }
    return identified(sighting)


def take_in(rows: Sequence[Row], channel: str, options: IntakeOptions) -> Intake:
    dates = [
        _DateColumn(name, rows, channel, options.date_order)
        for name in ("claim_date", "review_date")
    ]
    admitted = (row for row in rows if row.problem or options.admits(str(row.values.get("claim"))))
    sightings, rejections = sift(
        admitted, channel, lambda row: _sighting(row, channel, options, dates)
    )
    return Intake(sightings, rejections, [column.note() for column in dates if column.unread])


def typed_claims(claims: Sequence[str], channel: str) -> Intake:
    return take_in([Row(0, {"claim": claim}) for claim in claims], channel, IntakeOptions())
