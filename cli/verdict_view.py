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
_RATING_CHARACTERS = 60


def _line(text: Text, indent: int = 2) -> None:
    """Prints an indented line: wrapped for a terminal, and whole for a pipe or a file."""
    if console.is_terminal:
        console.print(Padding(text, (0, 0, 0, indent), expand=False))
    else:
        console.print(plain(" " * indent) + text)


def quote(sentence: str) -> Text:
    """A sentence in quotation marks, on one line, and cut short if it is long."""
    text = " ".join(sentence.split())
    if len(text) > _QUOTE_CHARACTERS:
        text = f"{text[:_QUOTE_CHARACTERS]}…"
    return plain(f"“{text}”", "italic")


def _quoted_documents(evidence: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The documents to show. Each stance's strongest comes first, so that both sides are seen."""
    voices = [item for item in evidence if not item["counted_with"]]
    taking_sides = [item for item in voices if item["stance"] != "discuss"]
    if not taking_sides:
        return voices[:1]
    strongest = {}
    others = []
    for item in taking_sides:
        if item["stance"] in strongest:
            others.append(item)
        else:
            strongest[item["stance"]] = item
    return [*strongest.values(), *others][:_QUOTED_DOCUMENTS]


def _print_evidence(evidence: Sequence[dict[str, Any]]) -> None:
    folded = Counter(item["counted_with"] for item in evidence)
    for item in _quoted_documents(evidence):
        details = [item["source"], str(item["published"] or "undated")]
        if more := folded[item["document_id"]]:
            details.append(f"counted once with {more} more")
        details += [item["note"], item["url"]]
        stance = plain(f"{item['stance']}: ", "bold")
        _line(stance + plain(" · ".join(filter(None, details)), "dim"))
        sentence_count = 2 if item["stance"] == "disagree" else 1
        for sentence in item["rationale"][:sentence_count]:
            _line(quote(sentence["text"]), indent=4)


def _print_earlier(checks: Sequence[dict[str, Any]]) -> None:
    rated = [check for check in checks if check["rating"] or check["editor_rating"]]
    for check in rated[:_EARLIER_CHECKS]:
        rating = check["editor_rating"] or check["rating"][:_RATING_CHARACTERS]
        by = check["reviewer"] or "the desk"
        where = check["review_url"] or ""
        kind = "earlier and contrary" if check["opposed"] else "earlier"
        _line(plain(f"{kind}, rated “{rating}” by {by}: {check['claim']} {where}", "dim"))


def _outcome(report: dict[str, Any]) -> str:
    return str(report["verdict"] or report["status"].replace("_", " "))


def _label(report: dict[str, Any]) -> Text:
    outcome = _outcome(report)
    if report["editor_rating"]:
        return plain(f"{report['editor_rating'].upper()} (editor; the model: {outcome})", "bold")
    return plain(outcome.upper(), f"bold {_COLOURS.get(outcome, 'blue')}")


def _remarks(report: dict[str, Any]) -> str:
    remarks = []
    if report["reason"]:
        remarks.append(report["reason"])
    if _outcome(report) in ("supported", "refuted"):
        remarks.append(f"Confidence {report['confidence']:.0%}.")
    if report["partial"]:
        remarks.append("Partial.")
    if report["problem"]:
        remarks.append(f"Not complete: {report['problem'].rstrip('.')}.")
    if report["flags"]:
        remarks.append(f"Flags: {', '.join(report['flags'])}.")
    return " ".join(remarks)


def print_reports(reports: Sequence[dict[str, Any]]) -> None:
    """Prints each claim with its verdict and evidence, and then a count of the outcomes."""
    for report in reports:
        console.print(_label(report) + plain(f"  {report['claim']}"))
        _line(plain(_remarks(report)))
        _print_evidence(report["evidence"])
        _print_earlier(report["earlier"])
        console.print()
    if reports:
        counts = Counter(map(_outcome, reports)).most_common()
        console.print(", ".join(f"{count:,} {outcome}" for outcome, count in counts) + ".")
        console.print("A verdict describes the evidence found, not the truth. Read the quotes.")
