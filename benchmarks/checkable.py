"""Scores the finding of checkable sentences on two model-labelled samples.

A row has a model-written sentence of a speech or message, or the position of a published one.
Change the rules against `development` only: `python benchmarks/checkable.py development`.
"""

import csv
import json
import sys
from functools import cache
from pathlib import Path

from data import data_folder
from sklearn.metrics import f1_score, precision_score, recall_score

from stancehouse.claims.checkable import checkable_sentences


@cache
def english_articles() -> dict[str, str]:
    with (data_folder("fnc1") / "train_bodies.csv").open(encoding="utf-8", newline="") as file:
        return {row["Body ID"]: row["articleBody"] for row in csv.DictReader(file)}


def arabic_article(document: str) -> str:
    claim, position = document.split("/")
    path = data_folder("baly") / "dataset" / f"{claim}.json"
    return json.loads(path.read_bytes())["article"][int(position)]


def sentence(row: dict) -> str:
    if "text" in row:
        return row["text"]
    key = row["document"]
    article = arabic_article(key) if row["language"] == "ar" else english_articles()[key]
    return article[row["start"] : row["end"]]


def sample(name: str) -> list[dict]:
    path = Path(__file__).with_name(f"checkable-{name}.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def is_ticked(row: dict) -> bool:
    return any(candidate.checkable for candidate in checkable_sentences(sentence(row)))


def scores(rows: list[dict]) -> str:
    labels = [row["checkable"] for row in rows]
    ticked = [is_ticked(row) for row in rows]
    return (
        f"{sum(labels)} of {len(rows)} checkable, F1 {f1_score(labels, ticked):.2f}"
        f" (precision {precision_score(labels, ticked):.2f},"
        f" recall {recall_score(labels, ticked):.2f});"
        f" ticking every sentence gives {f1_score(labels, [True] * len(rows)):.2f}"
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("development", "test"):
        for language in ("ar", "en"):
            rows = [row for row in sample(name) if row["language"] == language]
            print(f"{name}, {language}: {scores(rows)}")
            print(f"  published: {scores([row for row in rows if 'text' not in row])}")
            print(f"  model-written: {scores([row for row in rows if 'text' in row])}")
