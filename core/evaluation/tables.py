"""An evaluation's scores as tables, for the terminal and for artifacts."""

from collections.abc import Sequence
from typing import Any

from stancehouse.names import STANCES

_MEASURES = ("accuracy", "weighted_accuracy", "macro_f1", "calibration_error", "rationale_accuracy")
_SUBJECT = ("model", "corpus", "protocol", "pair_count")
Table = tuple[Sequence[str], list[Sequence[object]]]


def seen_notice(scores: dict[str, Any]) -> str | None:
    """Says so if the scores rest on rows that the model was trained on."""
    by_encoder, by_heads = scores["encoder_seen_pairs"], scores["heads_seen_pairs"]
    trained = []
    if by_heads:
        trained.append(f"its heads were trained on the claim of {by_heads:,}")
    if by_encoder:
        trained.append(f"its encoder was trained on the claim or document of {by_encoder:,}")
    if not trained:
        return None
    notice = (
        f"These scores flatter {scores['model']}: {', and '.join(trained)} of the"
        f" {scores['pair_count']:,} pairs scored."
    )
    if scores["unseen_macro_f1"] is None:
        return notice
    others = f"On the other {scores['unseen_pairs']:,}"
    return f"{notice} {others}, macro-F1 is {scores['unseen_macro_f1']:.1f}."


def _candidate_row(row: dict[str, Any]) -> Sequence[object]:
    supported = f"{row['false_claims_supported']} of {row['false_claims']}"
    outcome = "passes" if row["passes"] else "does not pass"
    if row["chosen"]:
        outcome += ", chosen"
    scores = (row["pair_count"], row["macro_f1"], row["disagree_f1"])
    return (row["candidate"], *scores, supported, outcome)


def candidate_table(candidates: Sequence[dict[str, Any]]) -> Table:
    """The header and rows that show a training's candidates."""
    header = ("candidate", "labels", "macro-F1", "disagree F1", "false claims supported", "outcome")
    return header, [_candidate_row(row) for row in candidates]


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
    notice = seen_notice(scores)
    if notice:
        tables["Warning"] = (("warning",), [[notice]])
    if scores["verdicts"]:
        tables["Verdicts"] = (
            ("verdicts", "count", "of", "%", "95% interval"),
            [(name, *measure.values()) for name, measure in scores["verdicts"].items()],
        )
    return tables
