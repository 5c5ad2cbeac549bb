"""The shape of every labelled corpus."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from stancehouse.claims.statement import claim_id
from stancehouse.errors import InputError
from stancehouse.names import STANCES
from stancehouse.text.distinct import numbered
from stancehouse.text.normalise import normalise, words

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


def _known_stance(written: str) -> str | None:
    return _STANCES.get("".join(words(written[:100])))


def parse_stance(written: str) -> str:
    stance = _known_stance(written)
    if stance is None:
        raise InputError(f"its stance, {written[:40]!r}, is not one of {', '.join(STANCES)}")
    return stance


def label_meanings(given: Iterable[str]) -> dict[str, str]:
    """Reads texts such as `for=agree`, which say what a corpus's own labels stand for."""
    meanings: dict[str, str] = {}
    for text in given:
        label, _, meant = text.rpartition("=")
        stance = _known_stance(meant)
        if stance is None or not label.strip():
            raise InputError(
                f"Can't read --label {text}. Write LABEL=STANCE, where the stance is one of"
                f" {', '.join(STANCES)}."
            )
        if meanings.setdefault(normalise(label), stance) != stance:
            raise InputError(f"--label gives {label!r} two stances. Give it one.")
    return meanings


def mapped_stance(written: str, meanings: Mapping[str, str]) -> str:
    """The stance of a label: as `meanings` has it, or else as `parse_stance` does."""
    try:
        return meanings.get(normalise(written)) or parse_stance(written)
    except InputError as error:
        raise InputError(f"{error}, and no --label LABEL=STANCE says what it means") from None


def make_corpus(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """Rows need `claim`, `document` and `stance`. Their order and repeats are kept."""
    keys = {claim: claim_id(claim) for claim in {row["claim"] for row in rows}}
    filled = [{"claim_key": keys[row["claim"]], "rationale": [], **row} for row in rows]
    # Documents repeat many times, and one copy of each is enough.
    frame = pl.DataFrame([row | {"document": None} for row in filled], schema=SCHEMA)
    documents, at = numbered(row["document"] for row in rows)
    return frame.with_columns(document=pl.Series(documents, dtype=pl.String).gather(at))
