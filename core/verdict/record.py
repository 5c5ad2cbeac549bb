"""Decides which of a source's stances enter its record."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from stancehouse.names import SIDES
from stancehouse.verdict.denials import carry_denials
from stancehouse.verdict.evidence import Evidence
from stancehouse.verdict.rule import RECORD_PROBABILITY


class SourceRecord(NamedTuple):
    """Whether a source was right about one claim of confirmed truth."""

    source: str
    claim: str
    right: bool


def settle_record(statements: pl.DataFrame) -> list[SourceRecord]:
    """Gives at most one entry for each source and claim.

    `statements` has a row for each page that takes a side: `source`, `claim`, `truth`, `stance`,
    `probability`, `labelled` (by people) and the page's `text`.

    People's labels outrank the model's stances. The model's count only when it is sure, and its
    `agree` never counts on a page that denies something, which may be a misread debunk. A source
    that is on both sides of a claim gets no entry for it.
    """
    labelled = pl.col("labelled")
    agrees = pl.col("stance") == "agree"
    sure = pl.col("probability") >= RECORD_PROBABILITY
    maybe_misread = agrees & pl.col("denies")
    settled = (
        statements.with_columns(denies=carry_denials(statements["text"].to_list()))
        .filter(labelled | ~labelled.any().over("source", "claim"))
        .group_by("source", "claim")
        .agg(
            right=(agrees == pl.col("truth")).first(),
            one_sided=pl.col("stance").n_unique() == 1,
            trusted=(labelled | (sure & ~maybe_misread)).any(),
        )
        .filter("one_sided", "trusted")
        .sort("source", "claim")
    )
    return [SourceRecord(*row) for row in settled.select("source", "claim", "right").rows()]


def record_on(pages: Sequence[Evidence], truth: bool) -> dict[str, bool]:
    """Whether each source was right about one claim, for those whose pages earn an entry."""
    statements = [
        {
            "source": page.source,
            "claim": "",
            "truth": truth,
            "stance": page.stance,
            "probability": page.probability,
            "labelled": page.labelled,
            "text": page.whole_text if page.stance == "agree" else "",
        }
        for page in pages
        if page.stance in SIDES
    ]
    if not statements:
        return {}
    return {entry.source: entry.right for entry in settle_record(pl.DataFrame(statements))}
