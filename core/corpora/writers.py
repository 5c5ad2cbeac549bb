"""Writes a corpus in Baly et al.'s and the Fake News Challenge's formats."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.files.writing import csv_text


def _by_lines(row: dict[str, Any]) -> tuple[str, str]:
    """The format marks whole lines, so a rationale inside one is given a line of its own."""
    text, spans = list(row["document"]), row["rationale"]
    for span in spans:
        for at in (span["start"] - 1, span["end"]):
            if 0 <= at < len(text) and text[at] == " ":
                text[at] = "\n"
    article = "".join(text)
    lines = {
        line
        for span in spans
        for line in range(
            article.count("\n", 0, span["start"]), article.count("\n", 0, span["end"] - 1) + 1
        )
    }
    return article, str(sorted(lines)) if lines else ""


def write_baly(corpus: pl.DataFrame, folder: Path) -> None:
    (folder / "dataset").mkdir(parents=True)
    folds: dict[str, list[str]] = {}
    taken: set[str] = set()
    for (key, claim, truth, split), pairs in corpus.group_by(
        "claim_key", "claim", "truth", "split", maintain_order=True
    ):
        name = re.sub(r"[^\w-]", "_", key)
        if name.lower() in taken:
            name = f"{name}_{len(taken)}"
        taken.add(name.lower())
        articles, rationales = zip(*map(_by_lines, pairs.iter_rows(named=True)), strict=True)
        record = {
            "id": name,
            "claim": claim,
            "fact": None if truth is None else str(truth).lower(),
            "article": articles,
            "url": pairs["url"].fill_null("").to_list(),
            "stance": pairs["stance"].to_list(),
            "rationale": rationales,
        }
        content = json.dumps(record, ensure_ascii=False)
        (folder / "dataset" / f"{name}.json").write_text(content, encoding="utf-8")
        if split:
            folds.setdefault(split.capitalize(), []).append(name)
    if folds:
        listing = "".join(f"{fold}: {' '.join(folds[fold])}\n" for fold in sorted(folds))
        (folder / "train_test_splits.txt").write_text(listing, encoding="utf-8")


def write_fnc1(corpus: pl.DataFrame, folder: Path) -> None:
    """The format has no place for rationales, truth or addresses."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = corpus.select(
        pl.col("document").rank("dense").alias("Body ID"),
        Headline="claim",
        Stance="stance",
        articleBody="document",
        prefix=pl.when(pl.col("split") == "test")
        .then(pl.lit("competition_test"))
        .otherwise(pl.lit("train")),
    )
    for (prefix,), part in rows.group_by("prefix"):
        tables = {
            "stances": part.select("Headline", "Body ID", "Stance"),
            "bodies": part.select("Body ID", "articleBody").unique().sort("Body ID"),
        }
        for name, table in tables.items():
            (folder / f"{prefix}_{name}.csv").write_text(
                csv_text(table), encoding="utf-8", newline=""
            )


WRITERS = {"baly": write_baly, "fnc1": write_fnc1}
