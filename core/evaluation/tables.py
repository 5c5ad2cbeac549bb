"""An evaluation's scores as tables, for the terminal and for artifacts."""

from collections.abc import Sequence
from typing import Any

from stancehouse.names import STANCES

_MEASURES = ("accuracy", "weighted_accuracy", "macro_f1", "calibration_error", "rationale_accuracy")
_SUBJECT = ("model", "corpus", "protocol", "pair_count")
Table = tuple[Sequence[str], list[Sequence[object]]]


def seen_notice(scores: dict[str, Any]) -> str:
    """Says that the scores rest on rows that the encoder was trained on."""
    notice = (
        f"These scores flatter {scores['model']}: its encoder was trained on the claim or document"
        f" of {scores['encoder_seen_pairs']:,} of the {scores['pair_count']:,} pairs scored."
    )
    if scores["unseen_macro_f1"] is None:
        return notice
    return f"{notice} On the others, macro-F1 is {scores['unseen_macro_f1']:.1f}."


def score_tables(scores: dict[str, Any]) -> dict[str, Table]:
    """Each table's header and rows, by title."""
    given = [name for name in _MEASURES if scores[name] is not None]
    by_stance = zip(STANCES, scores["confusion"], strict=True)
    tables: dict[str, Table] = {
        "Evaluation": (_SUBJECT, [[scores[name] for name in _SUBJECT]]),
        "Scores": (
            ("measure", "score", "95% interval"),
            [(name, scores[name], scores["intervals"].get(name)) for name in given],
        ),
        "By gold stance": (
            ("gold", "F1", *(f"as {stance}" for stance in STANCES)),
            [(stance, scores["f1"][stance], *row) for stance, row in by_stance],
        ),
    }
    if scores["encoder_seen_pairs"]:
        tables["Warning"] = (("warning",), [[seen_notice(scores)]])
    if scores["verdicts"]:
        tables["Verdicts"] = (
            ("verdicts", "count", "of", "%", "95% interval"),
            [(name, *measure.values()) for name, measure in scores["verdicts"].items()],
        )
    return tables
