"""The JSON that the API takes and gives. Its OpenAPI description is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from stancehouse import limits
from stancehouse.claims.headings import claim_columns
from stancehouse.names import STATUSES, VERDICTS

_COLUMNS = claim_columns(None)
Short = Annotated[str, StringConstraints(max_length=limits.CLAIM_CHARACTERS)]
Status = Annotated[str, Field(json_schema_extra={"enum": [*STATUSES, "dismissed"]})]
Verdict = Annotated[
    str | None,
    Field(
        description="What the evidence found says. `editor_rating` outranks it.",
        json_schema_extra={"enum": [*VERDICTS, None]},
    ),
]
Rating = Annotated[str | None, Field(description="The desk's rating, if it has given one.")]


class Submission(BaseModel):
    """A claim. A field may also go by any heading that a claim file could give it."""

    model_config = ConfigDict(extra="forbid")

    text: Short = Field(description="The claim, or the message that holds it.")
    claim_date: Short | None = Field(None, description="When it was made, as 2024-12-31.")
    claimant: Short | None = Field(None, description="Who made it.")
    origin_url: Short | None = Field(None, description="Where. That page is no evidence for it.")
    language: Short | None = Field(None, description="Counts only if neither is detected.")
    truth: bool | Short | None = Field(None, description="Its truth, if you vouch for it.")
    rating: Short | None = Field(None, description="Another fact-checker's rating.")
    review_url: Short | None = Field(None, description="That fact-check's address.")
    review_title: Short | None = Field(None, description="Its headline.")
    reviewer: Short | None = Field(None, description="Who published it.")
    review_date: Short | None = Field(None, description="When they did, as 2024-12-31.")

    @model_validator(mode="before")
    @classmethod
    def _by_headings(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        if len(body) > len(cls.model_fields):
            raise ValueError(f"a claim has only the fields {', '.join(cls.model_fields)}")
        fields = {at: field for field, at in _COLUMNS.locate(body).items()}
        named = {fields.get(at, key): value for at, (key, value) in enumerate(body.items())}
        if "claim" in named and "text" not in named:
            named["text"] = named.pop("claim")
        if len(named) < len(body):
            raise ValueError("one field is given under two names")
        return named

    def as_row(self) -> dict[str, Any]:
        return self.model_dump(exclude={"text"}) | {"claim": self.text}


class Receipt(BaseModel):
    claim_id: str
    status: Status
    editor_rating: Rating
    rumour_id: str = Field(description="The claim that leads its rumour, or its own id.")


class Summary(Receipt):
    claim: str
    language: str
    verdict: Verdict
    confidence: float | None
    dismissed: bool


class Report(Summary):
    """What `stancehouse check --json` prints."""

    original: str
    flags: list[str]
    partial: bool
    reason: str | None
    reason_codes: list[dict[str, Any]]
    problem: str | None
    model_version: str | None
    flow_run_id: str | None
    evidence: list[dict[str, Any]]
    earlier: list[dict[str, Any]]


class Page(BaseModel):
    claims: list[Summary]
    cursor: str = Field(description="Send it next time, also when `more` is false.")
    more: bool = Field(description="Whether further changes are waiting.")


class Problem(BaseModel):
    detail: str = Field(description="The cause, and what to do.")
