"""A paper's figures beside ours."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stancehouse.evaluation.folds import Split
from stancehouse.evaluation.tables import Table
from stancehouse.papers.names import INPUTS, UPPER_BOUND, titled

Figure = dict[str, Any]
LEGEND = "A cell is ours (published, difference)."


class Trial(NamedTuple):
    """A system, what it is shown of each document, and the features that it does without."""

    model: str
    shown: str = INPUTS[0]
    without: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        title = titled(self.model, self.shown)
        return f"{title} without {', '.join(self.without)}" if self.without else title


# Each trial's predicted stance codes, for the test rows of every split in turn.
Predictions = Mapping[Trial, np.ndarray]


class Paper(NamedTuple):
    trials: Sequence[Trial]
    figures: Callable[[pl.DataFrame, list[Split], Predictions], list[Figure]]


def row(
    table: str,
    subject: str,
    measures: Sequence[str],
    published: Sequence[float | None],
    ours: Iterable[Any],
) -> list[Figure]:
    return [
        {
            "paper_table": table,
            "subject": subject,
            "measure": measure,
            "published": theirs,
            "ours": round(float(own), 4),
            "difference": None if theirs is None else round(float(own) - theirs, 4),
            "upper_bound": UPPER_BOUND in subject,
        }
        for measure, theirs, own in zip(measures, published, ours, strict=True)
    ]


def _cell(figure: Figure) -> str:
    ours, theirs = figure["ours"], figure["published"]
    if figure["measure"].startswith("p"):
        return f"{ours:.4f}" if ours else "under 0.0001"
    places = 0 if all(float(value or 0).is_integer() for value in (ours, theirs)) else 1
    beside = "" if theirs is None else f" ({theirs:g}, {figure['difference']:+.{places}f})"
    return f"{ours:.{places}f}{beside}"


def figure_tables(figures: list[Figure]) -> dict[str, Table]:
    """Each table's header and rows, by title."""
    cells: dict[str, dict[str, dict[str, str]]] = {}
    for one in figures:
        subjects = cells.setdefault(one["paper_table"], {})
        subjects.setdefault(one["subject"], {})[one["measure"]] = _cell(one)
    tables: dict[str, Table] = {}
    for title, subjects in cells.items():
        measures = list(dict.fromkeys(name for found in subjects.values() for name in found))
        rows = [[subject, *map(found.get, measures)] for subject, found in subjects.items()]
        tables[title] = (["", *measures], list(rows))
    return tables
