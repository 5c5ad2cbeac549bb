"""Label Studio's tasks, and the annotations that it exports."""

import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from stancehouse.annotation.votes import Span, Vote, checked_spans
from stancehouse.corpora.corpus import parse_stance
from stancehouse.errors import InputError
from stancehouse.files.decoding import read_text
from stancehouse.files.objects import json_values
from stancehouse.files.rows import Row


def task(pair: Mapping[str, Any]) -> dict[str, Any]:
    """A pair as a task. It leaves out the model's answer, which would sway the annotator."""
    keys = ("pair_id", "claim_id", "document_id", "claim", "text")
    return {"data": {key: pair[key] for key in keys}}


def _is_json_min(tasks: Any) -> bool:
    """Whether this is the JSON-MIN export, which has a flat row for each annotation."""
    return any("data" not in one and "pair_id" in one for one in tasks)


def annotation_rows(path: Path) -> list[Row]:
    """A row for each finished annotation in a full JSON export, numbered by its task."""
    values = json_values(read_text(path), path.name)
    try:
        ((_, tasks),) = values
        is_json_min = _is_json_min(tasks)
        rows = [
            Row(at, {**annotation, "pair_id": str(one["data"].get("pair_id"))})
            for at, one in enumerate(tasks, 1)
            for annotation in one.get("annotations") or ()
            if annotation.get("result") and not annotation.get("was_cancelled")
        ]
    except (LookupError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path.name} is not Label Studio's full JSON export.") from None
    if is_json_min:
        raise InputError(f"{path.name} is Label Studio's JSON-MIN export. Export as JSON instead.")
    if not rows:
        raise InputError(f"{path.name} has no finished annotation. Export it from Label Studio.")
    return rows


def _span(value: Mapping[str, Any], document: str) -> Span:
    """Where a highlight is in its document.

    Offsets count code points, or UTF-16 units in old exports. The quoted text tells which.
    """
    if "startOffset" in value or str(value["start"]).startswith("/"):
        raise InputError("its rationale was marked in a HyperText tag. Show the document in Text")
    start, end = int(value["start"]), int(value["end"])
    units = document.encode("utf-16-le")
    converted = [len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end)]

    def spelled(text: str) -> list[str]:
        return unicodedata.normalize("NFC", text).replace("\\n", " ").split()

    for left, right in ((start, end), converted):
        if "text" not in value or spelled(value["text"]) == spelled(document[left:right]):
            return left, right
    raise InputError(f"its rationale at {start} to {end} is not the text that is stored there")


def _annotator(row: Row, instance: str | None, known: Collection[str]) -> str:
    """A person's name, from their id: every export has that, and only some have an email."""
    by = row.values.get("completed_by")
    person = Row(row.line, by if isinstance(by, dict) else {"id": by})
    email = person.optional("email")
    if email and f"label-studio:{email}" in known:
        return f"label-studio:{email}"
    name = person.optional("id") or email
    if not name:
        raise InputError("it does not say who made it")
    return f"label-studio:{instance}/{name}" if instance else f"label-studio:{name}"


def vote(row: Row, document: str, instance: str | None = None, known: Collection[str] = ()) -> Vote:
    """An annotation as a vote.

    `instance` tells apart the users of several Label Studios, each of which numbers them from 1.
    `known` has the annotators who have voted, so that one who is stored by email stays one voter.
    """
    try:
        # A relation between two spans has no value.
        values = [item["value"] for item in row.values["result"] if item.get("type") != "relation"]
        choices = [choice for value in values for choice in value.get("choices", ())]
        spans = [_span(value, document) for value in values if "start" in value]
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise InputError("its result is not in Label Studio's format") from None
    if len(choices) != 1:
        raise InputError("it must choose one stance")
    stance = parse_stance(str(choices[0]))
    # Label Studio takes a stance with no span, and the stance is still a vote.
    rationale = checked_spans(stance, spans, document) if spans else ()
    return Vote(_annotator(row, instance, known), stance, rationale)
