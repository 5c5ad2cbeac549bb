"""The shape of every labelled corpus."""

from typing import Any

import polars as pl

from stancehouse.claims.statement import claim_id
from stancehouse.errors import InputError
from stancehouse.names import STANCES
from stancehouse.text.distinct import numbered
from stancehouse.text.normalise import words

SCHEMA = pl.Schema(
    {
        "claim_key": pl.String(),
        "claim": pl.String(),
        "document": pl.String(),
        "url": pl.String(),
        "stance": pl.String(),
        "rationale": pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64})),
        "truth": pl.Boolean(),
        "split": pl.String(),
    }
)
_SPELLINGS = {
    "agree": "agrees agreed support supports supported موافق يوافق مؤيد يؤيد",
    "disagree": "disagrees disagreed refute refutes refuted معارض يعارض",
    "discuss": "discusses discussed يناقش مناقش نقاش",
    "unrelated": "غيرمرتبط غيرذيصلة",
}
_STANCES = {word: stance for stance in STANCES for word in words(f"{stance} {_SPELLINGS[stance]}")}


def parse_stance(written: str) -> str:
    if (stance := _STANCES.get("".join(words(written[:100])))) is None:
        raise InputError(f"its stance, {written[:40]!r}, is not one of {', '.join(STANCES)}")
    return stance


def make_corpus(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """Rows need `claim`, `document` and `stance`. Their order and repeats are kept."""
    keys = {claim: claim_id(claim) for claim in {row["claim"] for row in rows}}
    filled = [{"claim_key": keys[row["claim"]], "rationale": [], **row} for row in rows]
    # Documents repeat many times, and one copy of each is enough.
    frame = pl.DataFrame([row | {"document": None} for row in filled], schema=SCHEMA)
    documents, at = numbered(row["document"] for row in rows)
    return frame.with_columns(document=pl.Series(documents, dtype=pl.String).gather(at))
