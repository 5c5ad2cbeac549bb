"""Corpora, evaluations and trained models."""

import polars as pl

from stancehouse.names import STANCES
from stancehouse.warehouse.declaration import (
    MODEL_VERSION,
    PROBABILITIES_SUM_TO_ONE,
    SPANS,
    Column,
    Table,
    View,
    count,
    share,
)


def _score(name: str, description: str, optional: bool = False) -> Column:
    return Column(name, f"{description}, 0 to 100.", pl.Float64, optional, between=(0, 100))


CORPORA = Table(
    "corpora",
    "The labelled corpora. Adding one again under its name replaces it. One that was removed has"
    " no pairs, and `removed` as its version and format.",
    "event",
    ("corpus",),
    (
        Column("corpus", "The name that the user gave it."),
        Column("corpus_version", "Made from its content."),
        Column("format", "The format that it was read from."),
        count("pair_count", "Its pairs."),
    ),
    history="corpus_history",
)

CORPUS_TEXTS = Table(
    "corpus_texts",
    "The corpora's documents, each once. They are not part of the archive.",
    "fact",
    ("text_id",),
    (Column("text_id", "Made from the text."), Column("text", "The text.")),
)

CORPUS_PAIRS = Table(
    "corpus_pairs",
    "The corpora's rows, repeats included. The view `labels` is easier to read.",
    "fact",
    ("corpus_version", "position"),
    (
        Column("corpus_version", "The corpus."),
        count("position", "The row's place in it, from 0."),
        Column("claim_key", "The corpus's own id for the claim, else ours."),
        Column("claim", "The claim."),
        Column("text_id", "The document, in `corpus_texts`."),
        Column("url", "The document's address.", optional=True),
        Column("stance", "The label.", allowed=STANCES),
        Column("rationale", "Gold offsets in the document.", SPANS),
        Column("truth", "The claim's truth.", pl.Boolean, optional=True),
        Column("split", "`train`, `dev`, `test`, or a published fold.", optional=True),
    ),
)

EVALUATIONS = Table(
    "evaluations",
    "A model's scores on a corpus. Unless the protocol has `as-is`, its heads were fitted without"
    " the rows scored.",
    "fact",
    ("evaluation_id",),
    (
        Column("evaluation_id", "Made from the model, labels, protocol, seed and predictions."),
        Column("model", "The model's name, with its input if that is not the whole document."),
        Column(
            "model_version",
            "The version scored as it is, or that `train` then fitted; else the name and size.",
        ),
        Column("corpus", "The corpus."),
        Column(
            "protocol",
            "How it was split. With `as-is`, nothing was fitted.",
            allowed=("grouped", "official", "as-is", "official as-is"),
        ),
        count("seed", "The seed of the folds."),
        count("pair_count", "The pairs scored."),
        _score("accuracy", "Accuracy"),
        _score("weighted_accuracy", "The Fake News Challenge's score"),
        _score("macro_f1", "The mean F1 of the stances that the corpus has"),
        Column("f1", "F1 by stance, 0 to 100.", pl.Struct(dict.fromkeys(STANCES, pl.Float64))),
        _score("calibration_error", "Expected calibration error"),
        _score("rationale_accuracy", "First rationales in a gold span", optional=True),
        Column("confusion", "Gold by predicted, in the order of `f1`.", pl.List(pl.List(pl.Int64))),
        Column(
            "details",
            "JSON: the 95% `intervals`, the `verdicts`' scores, `encoder_seen_pairs` (those scored"
            " that the encoder was trained on), `heads_seen_pairs` (those that the heads were) and"
            " `unseen_macro_f1` (the score without either).",
        ),
    ),
)

PREDICTIONS = Table(
    "predictions",
    "The predictions that an evaluation scored.",
    "fact",
    ("evaluation_id", "label_id"),
    (
        Column("evaluation_id", "The evaluation."),
        Column("label_id", "The row, in `labels`."),
        count("fold", "The fold that held it out."),
        Column("label", "The gold stance.", allowed=STANCES),
        Column("stance", "The predicted stance.", allowed=STANCES),
        *(share(f"p_{stance}", f"The probability of {stance}.") for stance in STANCES),
        Column(
            "seen_by_encoder", "Whether the encoder was trained on it.", pl.Boolean, optional=True
        ),
        Column(
            "seen_by_heads",
            "Whether the heads were trained on its claim.",
            pl.Boolean,
            optional=True,
        ),
    ),
    invariants=(PROBABILITIES_SUM_TO_ONE,),
)

REPRODUCTIONS = Table(
    "reproductions",
    "The figures of the papers' tables, each beside the one that `reproduce` got.",
    "fact",
    ("reproduction_id", "paper_table", "subject", "measure"),
    (
        Column("reproduction_id", "Made from all the figures of one reproduction."),
        Column("paper", "The paper.", allowed=("baly", "masood-aker")),
        Column("corpus", "The corpus."),
        Column("size", "The networks' size.", allowed=("small", "published")),
        Column("paper_table", "The table."),
        Column("subject", "Its row."),
        Column("measure", "Its column."),
        Column("published", "The paper's figure, if it gives one.", pl.Float64, optional=True),
        Column("ours", "Ours.", pl.Float64),
        Column("difference", "Ours less the paper's.", pl.Float64, optional=True),
        Column("upper_bound", "Whether gold rationales were read at test time.", pl.Boolean),
    ),
)

TRAININGS = Table(
    "trainings",
    "Each model that `train` fitted. Its weights are in the workspace's `models` folder.",
    "fact",
    ("model_version", "labels_version"),
    (
        MODEL_VERSION,
        Column("model", "The model's name."),
        Column("labels_version", "Made from the labels that it was given."),
        count("pair_count", "How many there were."),
        Column("evaluation_id", "Its cross-validation.", optional=True),
        Column("champion", "The version that it was compared with."),
        _score("macro_f1", "Its macro-F1 on rows that neither had seen", optional=True),
        _score("champion_macro_f1", "The champion's on those rows", optional=True),
        Column("decision", "Why it was or was not promoted."),
        Column("corpora", "The corpora that it was given.", pl.List(pl.String), optional=True),
        share("label_share", "The say of the labels in it, beside the starter's.", optional=True),
        Column("candidates", "JSON: each candidate that was compared.", optional=True),
    ),
)

PROMOTIONS = Table(
    "promotions",
    "The version in use under each model name.",
    "event",
    ("model",),
    (
        Column("model", "The model's name."),
        Column("model_version", "The version; `starter` for the weights that ship."),
        Column("action", "How it came into use.", allowed=("promote", "rollback")),
    ),
    history="promotion_history",
)

LABELS = View(
    "labels",
    "Every stance label made by people: the corpora's, and the desk's under the corpus `desk`,"
    " where `label_id` is the `pair_id`."
    " `random_sample` is false for pairs that were queued because the model was unsure of them."
    " `rumour_id` is the rumour that a desk's claim is a wording of.",
    """
    SELECT c.corpus, corpus_version || '-' || lpad(p.position::VARCHAR, 9, '0') AS label_id,
           p.claim_key, p.claim, t.text AS document, p.url, p.stance,
           p.rationale, p.truth, p.split, true AS random_sample, NULL::VARCHAR AS rumour_id
    FROM corpora c JOIN corpus_pairs p USING (corpus_version) JOIN corpus_texts t USING (text_id)
    UNION ALL
    SELECT 'desk', l.pair_id, l.claim_id, c.text, d.text, d.url,
           l.stance, l.rationale, t.truth, NULL, l.random_sample, w.rumour_id
    FROM desk_labels l JOIN claims c USING (claim_id) JOIN documents d USING (document_id)
    LEFT JOIN truths t USING (claim_id) LEFT JOIN wordings w USING (claim_id)
    WHERE l.stance IS NOT NULL
    """,
)

TRUTHS = View(
    "truths",
    "Claims of confirmed truth: by an editor's rating, else as the user gave it on intake. A rated"
    " rumour counts once, by its lead.",
    """
    SELECT * FROM (
        SELECT claim_id, CASE WHEN r.rating IS NULL THEN c.truth ELSE r.truth END AS truth
        FROM claims c LEFT JOIN holdings r USING (claim_id)
        WHERE coalesce(r.role, 'lead') = 'lead'
    ) WHERE truth IS NOT NULL
    """,
)

MODELS = View(
    "models",
    "The trained models, and whether each is in use.",
    """
    SELECT t.*, coalesce(p.model_version = t.model_version, false) AS in_use
    FROM trainings t LEFT JOIN promotions p USING (model)
    """,
)

TABLES = (
    CORPORA,
    CORPUS_TEXTS,
    CORPUS_PAIRS,
    EVALUATIONS,
    PREDICTIONS,
    REPRODUCTIONS,
    TRAININGS,
    PROMOTIONS,
)
VIEWS = (TRUTHS, LABELS, MODELS)
