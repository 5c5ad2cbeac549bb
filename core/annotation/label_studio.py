"""Label Studio's tasks, and the annotations that it exports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stancehouse.annotation.votes import Span, Vote, checked_spans
from stancehouse.corpora.corpus import parse_stance
from stancehouse.errors import InputError
from stancehouse.files.decoding import read_text
from stancehouse.files.objects import json_values
from stancehouse.files.rows import Row


def task(pair: Mapping[str, Any]) -> dict[str, Any]:
    """Without the model's answer, which would sway the annotator."""
    keys = ("pair_id", "claim_id", "document_id", "claim", "text")
    return {"data": {key: pair[key] for key in keys}}


def annotation_rows(path: Path) -> list[Row]:
    """A row for each finished annotation in a full JSON export, numbered by its task."""
    try:
        ((_, tasks),) = json_values(read_text(path), path.name)
        return [
            Row(at, {"pair_id": str(one["data"].get("pair_id")), **annotation})
            for at, one in enumerate(tasks, 1)
            for annotation in one.get("annotations") or ()
            if annotation.get("result") and not annotation.get("was_cancelled")
        ]
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path.name} is not Label Studio's full JSON export.") from None


def _span(value: Mapping[str, Any], document: str) -> Span:
    """Offsets count code points, or UTF-16 units in old exports. The quoted text tells which."""
    start, end = int(value["start"]), int(value["end"])
    units = document.encode("utf-16-le")
    converted = [len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end)]

    def spelled(text: str) -> list[str]:
        return text.replace("\\n", " ").split()

    for left, right in ((start, end), converted):
        if "text" not in value or spelled(value["text"]) == spelled(document[left:right]):
            return left, right
    raise InputError(f"its rationale at {start} to {end} is not the text that is stored there")


def vote(row: Row, document: str) -> Vote:
    try:
        values = [item["value"] for item in row.values["result"]]
        choices = [choice for value in values for choice in value.get("choices", ())]
        spans = [_span(value, document) for value in values if "start" in value]
    except (LookupError, TypeError, AttributeError):
        raise InputError("its result is not in Label Studio's format") from None
    if len(choices) != 1:
        raise InputError("it must choose one stance")
    by = row.values.get("completed_by")
    name = by.get("email") or by.get("id") if isinstance(by, dict) else by
    stance = parse_stance(str(choices[0]))
    return Vote(f"label-studio:{name}", stance, checked_spans(stance, spans, document))
