"""What `stancehouse.check` returns, and how a terminal or a notebook shows it."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from markupsafe import Markup

from stancehouse.addresses import is_web_address
from stancehouse.text.normalise import printable

EVIDENCE = pl.Schema(
    {
        "position": pl.Int64(),
        "source": pl.String(),
        "url": pl.String(),
        "published": pl.Date(),
        "stance": pl.String(),
        "probability": pl.Float64(),
        "weight": pl.Float64(),
        "share": pl.Float64(),
        "counted_with": pl.Int64(),
        "note": pl.String(),
        "quotes": pl.List(pl.String()),
    }
)
LEFT_OUT = pl.Schema({"position": pl.Int64(), "url": pl.String(), "reason": pl.String()})
_MOST_SHOWN = 10
_SHOWN_CHARACTERS = 200
# Markup escapes whatever is put into it. The classes keep a notebook from reading $ as a formula.
_CARD = Markup(
    '<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b></p><p dir="auto">{}</p><p>{}</p>{}'
    "<p>{}</p></div>"
)
_TABLE = Markup("<table><tr><th>stance</th><th>source</th><th>quotes</th></tr>{}</table>")
_ROW = Markup(
    '<tr><td>{}</td><td>{}<br><small>{}</small></td><td dir="auto" style="text-align: start">{}'
    "</td></tr>"
)
_LINK = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')


def _stance(row: dict[str, Any]) -> str:
    return f"{row['stance']} {row['probability']:.0%}"


def _one_line(text: str) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]}…"


@dataclass(frozen=True, eq=False, repr=False)
class Checked:
    """A claim's verdict on the documents that were given.

    `verdict` is None when `status` is `needs_editor`. `claim` is the wording that was checked.
    `evidence` has the related documents, the strongest first, and `left_out` has the others.
    In both, `position` is a document's place among those given.
    """

    claim: str
    status: str
    verdict: str | None
    confidence: float | None
    reason: str
    flags: list[str]
    evidence: pl.DataFrame
    left_out: pl.DataFrame
    model_version: str

    def _heading(self) -> str:
        outcome = self.verdict or self.status
        return outcome if self.confidence is None else f"{outcome} ({self.confidence:.0%})"

    def _shown(self) -> list[dict[str, Any]]:
        return self.evidence.head(_MOST_SHOWN).to_dicts()

    def _remark(self, row: dict[str, Any]) -> str:
        if row["counted_with"] is None:
            return str(row["note"] or "")
        speaker = self.evidence.row(
            by_predicate=pl.col("position") == row["counted_with"], named=True
        )
        return f"counted with {speaker['source']}"

    def _rest(self) -> str:
        """Says how many documents are not shown, and where they are."""
        counts = {"evidence": self.evidence.height - _MOST_SHOWN, "left_out": self.left_out.height}
        return " ".join(f"{count} more in .{name}." for name, count in counts.items() if count > 0)

    def __repr__(self) -> str:
        lines = [f"{self._heading()}: {_one_line(self.claim)}", printable(self.reason)]
        for row in self._shown():
            remark = self._remark(row)
            source = f"{row['source']} ({remark})" if remark else row["source"]
            lines.append(f"  {_stance(row)}, {_one_line(source)}")
            lines += [f"    “{_one_line(quote)}”" for quote in row["quotes"]]
        return "\n".join(filter(None, [*lines, self._rest()]))

    def _html_row(self, row: dict[str, Any]) -> Markup:
        source = row["source"]
        if row["url"] and is_web_address(row["url"]):
            source = _LINK.format(row["url"], source)
        return _ROW.format(
            _stance(row), source, self._remark(row), Markup("<br>").join(row["quotes"])
        )

    def _repr_html_(self) -> str:
        rows = Markup().join(map(self._html_row, self._shown()))
        table = _TABLE.format(rows) if rows else ""
        return str(_CARD.format(self._heading(), self.claim, self.reason, table, self._rest()))
