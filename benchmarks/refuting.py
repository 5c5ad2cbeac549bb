"""What it would cost to refute more of Baly et al.'s false claims.

    python benchmarks/refuting.py FOLDER

FOLDER is the one that `end_to_end.py` was given. Its evidence is weighed under looser rules, and
the corpus's own labels are weighed under the shipped one, as if a model never erred.
"""

import sys
from collections import Counter
from pathlib import Path

import polars as pl
from data import data_folder, with_claim_ids

import stancehouse
from stancehouse.corpora.formats import read_corpus
from stancehouse.names import STANCES
from stancehouse.verdict.learning import cases
from stancehouse.verdict.reliability import Reliability
from stancehouse.verdict.rule import VerdictRule

DISSENT_THRESHOLDS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4)
BEST_PAGES = """
    SELECT claim_id, coalesce(max(probability) FILTER (stance = 'agree'), 0) AS agree,
           coalesce(max(probability) FILTER (stance = 'disagree'), 0) AS disagree
    FROM evidence WHERE note_code IS NULL GROUP BY 1
"""


def with_a_perfect_model(corpus: pl.DataFrame) -> None:
    sure = {f"p_{stance}": (pl.col("stance") == stance).cast(pl.Float64) for stance in STANCES}
    quotes = [
        [span | {"text": document[span["start"] : span["end"]]} for span in spans]
        for document, spans in corpus.select("document", "rationale").rows()
    ]
    judged = corpus.select("stance", **sure, rationale=pl.Series(quotes))
    heard = cases(corpus, judged, Reliability({}))
    outcomes = Counter((case.truth, case.outcome(VerdictRule())) for case in heard)
    print("by the corpus's labels:", dict(sorted(outcomes.items())))


def under_looser_rules(corpus: pl.DataFrame, workspace: Path) -> None:
    truths = with_claim_ids(corpus).select("truth", "claim_id").unique()
    best = stancehouse.connect(workspace).sql(BEST_PAGES).pl().join(truths, on="claim_id")
    dissent = pl.col("disagree")
    for threshold in DISSENT_THRESHOLDS:
        refuted = best.filter(dissent >= threshold, dissent > pl.col("agree"))["truth"]
        print(f"one page, from {threshold}: {(~refuted).sum()} false and {refuted.sum()} true")


def main(folder: str) -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    with_a_perfect_model(corpus)
    under_looser_rules(corpus, Path(folder) / "workspace")


if __name__ == "__main__":
    main(*sys.argv[1:])
