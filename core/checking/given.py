"""A claim and documents that a Python caller hands in, cleaned as the commands clean them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import Any, NamedTuple

from stancehouse.addresses import is_address, is_web_address
from stancehouse.checking.progress import Coverage, Progress
from stancehouse.checking.records import Candidate, Case, Document, StoredClaim
from stancehouse.claims.intake import typed_claims
from stancehouse.clock import now
from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.rows import Row
from stancehouse.search.documents import checked_text, make_document
from stancehouse.stance.given_pairs import as_frame, is_collection, kind_of, required_text
from stancehouse.web.extraction import Article, own_text

KEYS = ("text", "url", "published", "title", "source")
# How pandas writes a date that is missing.
_NO_TIME = "NaT"
_GIVEN_TWICE = "it was given twice"
# What was handed in is all the evidence that there is to see.
_ALL_SEEN = Progress(Coverage.COMPLETE, retry=False)


def _day(value: object, name: str) -> date | None:
    written = Row(0, {name: value}).optional(name)
    if written in (None, _NO_TIME):
        return None
    day = parse_date(written)
    if day is None:
        raise InputError(f"`{name}` must be a date such as 2024-12-31, not {str(value)[:40]!r}")
    return day


def given_claim(text: object, claim_date: object = None) -> StoredClaim:
    """A claim with its flags, and without its framing. Without a date, it is made today."""
    intake = typed_claims([required_text(text, "claim")], "python")
    if intake.rejections:
        raise InputError(intake.rejections[0].reason)
    sighting, day = intake.sightings[0], _day(claim_date, "claim_date")
    return StoredClaim(
        claim_id=sighting["claim_id"],
        text=sighting["text"],
        language=sighting["language"],
        flags=sighting["flags"],
        claim_date=day,
        made_on=day or now().date(),
        progress=_ALL_SEEN,
    )


class Page(NamedTuple):
    """A document that was handed in, with its place among the others and any named `source`."""

    position: int
    article: Article
    source: str | None

    @property
    def names_publisher(self) -> bool:
        return bool(self.article.url or self.source)

    def as_document(self) -> Document:
        """One that names no publisher is a source of its own, as a text file is in the archive."""
        row = make_document(self.article, "added", self.source or f"text {self.position}")
        return Document(**{one.name: row[one.name] for one in fields(Document) if one.name in row})


class LeftOut(NamedTuple):
    """A document that is no evidence, and why."""

    position: int
    url: str | None
    reason: str


def given_page(position: int, values: Mapping[str, Any]) -> Page:
    """The page that a mapping of `KEYS` describes."""
    if unknown := [key for key in values if key not in KEYS]:
        raise InputError(f"{unknown[0]!r} is not known. A document may have {', '.join(KEYS)}")
    text = checked_text(required_text(values.get("text"), "text"))
    row = Row(0, values)
    url, source = row.optional("url"), row.optional("source")
    if url and not is_address(url) and not source:
        raise InputError(f"{url[:60]!r} is not a web address. Give a publisher's name as `source`")
    published = _day(values.get("published"), "published")
    return Page(position, Article(text, row.optional("title"), published, url), source)


def _as_mapping(document: object) -> Mapping[str, Any]:
    if isinstance(document, Mapping):
        return document
    if not isinstance(document, str):
        raise InputError(f"a document must be a text or a mapping, not {kind_of(document)}")
    if len(document.split(maxsplit=1)) == 1 and is_web_address(document.strip()):
        raise InputError("it is only an address, and nothing is fetched. Give the page's text")
    return {"text": document}


def _listed(documents: object) -> Iterable[object]:
    frame = as_frame(documents, "documents")
    if frame is not None:
        return frame.iter_rows(named=True)
    if isinstance(documents, Iterable) and is_collection(documents):
        return documents
    advice = " Put a single one in a list." if isinstance(documents, str | Mapping) else ""
    raise InputError(
        f"`documents` must be a list of texts or of mappings, or a frame, not {kind_of(documents)}."
        + advice
    )


def given_pages(documents: object) -> tuple[list[Page], list[LeftOut]]:
    """The pages without their notices, and those that the archive too would refuse, such as walls.

    `documents` is a frame of `KEYS`, or an iterable of texts and mappings.
    """
    pages, refused = [], []
    for position, document in enumerate(_listed(documents)):
        try:
            page = given_page(position, _as_mapping(document))
        except InputError as error:
            raise InputError(f"documents[{position}]: {error}.") from None
        try:
            pages.append(page._replace(article=own_text(page.article)))
        except InputError as error:
            refused.append(LeftOut(position, page.article.url, str(error)))
    return pages, refused


@dataclass(frozen=True)
class GivenCase:
    """A case, with the page that each document's id stands for, and those that it never held."""

    case: Case
    pages: Mapping[str, Page]
    left_out: Sequence[LeftOut]

    @classmethod
    def of(
        cls, claim: StoredClaim, pages: Iterable[Page], refused: Iterable[LeftOut] = ()
    ) -> "GivenCase":
        by_id: dict[str, Page] = {}
        candidates, left_out = [], list(refused)
        for rank, page in enumerate(pages, 1):
            document = page.as_document()
            if document.document_id in by_id:
                left_out.append(LeftOut(page.position, document.url, _GIVEN_TWICE))
                continue
            by_id[document.document_id] = page
            candidates.append(Candidate(document, rank))
        return cls(Case(claim, candidates), by_id, left_out)
