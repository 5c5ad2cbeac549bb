"""Verdicts in the terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.padding import Padding
from rich.text import Text

from stancehouse.cli.common import console, plain

_COLOURS = {"supported": "green", "refuted": "red", "disputed": "yellow", "failed": "red"}
_QUOTED_DOCUMENTS = 3
_QUOTE_CHARACTERS = 400
_EARLIER_CHECKS = 2


def _line(text: Text, indent: int = 2) -> None:
    """Wrapped for a terminal, and whole for a pipe or a file."""
    if console.is_terminal:
        console.print(Padding(text, (0, 0, 0, indent), expand=False))
    else:
        console.print(plain(" " * indent) + text)


def quote(sentence: str) -> Text:
    text = " ".join(sentence.split())
    return plain(f"“{text[:_QUOTE_CHARACTERS]}{'…' * (len(text) > _QUOTE_CHARACTERS)}”", "italic")


def _print_evidence(evidence: Sequence[dict[str, Any]]) -> None:
    folded = Counter(item["counted_with"] for item in evidence)
    speaking = [item for item in evidence if not item["counted_with"]]
    speaking = [item for item in speaking if item["stance"] != "discuss"] or speaking[:1]
    # Each stance's strongest comes first, so a disputed claim shows both sides.
    leaders = list({item["stance"]: item for item in reversed(speaking)}.values())
    speaking.sort(key=lambda item: item not in leaders)
    for item in speaking[:_QUOTED_DOCUMENTS]:
        more = folded[item["document_id"]]
        about = [item["source"], item["published"] or "undated", item["note"], item["url"]]
        about.insert(2, more and f"counted once with {more} more")
        _line(
            plain(f"{item['stance']}: ", "bold")
            + plain(" · ".join(map(str, filter(None, about))), "dim")
        )
        for sentence in item["rationale"][: 2 if item["stance"] == "disagree" else 1]:
            _line(quote(sentence["text"]), 4)


def _outcome(report: dict[str, Any]) -> str:
    return str(report["verdict"] or report["status"].replace("_", " "))


def print_reports(reports: Sequence[dict[str, Any]]) -> None:
    for report in reports:
        outcome = _outcome(report)
        label = plain(outcome.upper(), f"bold {_COLOURS.get(outcome, 'blue')}")
        if report["editor_rating"]:
            label = plain(
                f"{report['editor_rating'].upper()} (editor; the model: {outcome})", "bold"
            )
        console.print(label + plain(f"  {report['claim']}"))
        decided = outcome in ("supported", "refuted")
        remarks = [
            report["reason"],
            decided and f"Confidence {report['confidence']:.0%}.",
            report["partial"] and "Partial.",
            report["problem"] and f"Not complete: {report['problem'].rstrip('.')}.",
            report["flags"] and f"Flags: {', '.join(report['flags'])}.",
        ]
        _line(plain(" ".join(str(remark) for remark in remarks if remark)))
        _print_evidence(report["evidence"])
        rated = [check for check in report["earlier"] if check["rating"] or check["editor_rating"]]
        for check in rated[:_EARLIER_CHECKS]:
            rating, by = (
                check["editor_rating"] or check["rating"][:60],
                check["reviewer"] or "the desk",
            )
            where = check["review_url"] or ""
            _line(plain(f"earlier, rated “{rating}” by {by}: {check['claim']} {where}", "dim"))
        console.print()
    if reports:
        counts = Counter(map(_outcome, reports)).most_common()
        console.print(", ".join(f"{count:,} {outcome}" for outcome, count in counts) + ".")
        console.print("A verdict describes the evidence found, not the truth. Read the quotes.")
