"""Readers of public corpora, in the form in which they were published."""

import json
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.claims.ratings import parse_truth
from stancehouse.corpora.corpus import make_corpus, parse_stance
from stancehouse.errors import InputError
from stancehouse.files.decoding import read_text
from stancehouse.files.objects import json_values
from stancehouse.files.rows import Columns, Row, all_or_nothing
from stancehouse.files.tables import read_table
from stancehouse.stance.model import checked_pair

_FNC_STANCES = Columns(
    {"claim": ("Headline",), "body": ("Body ID",), "stance": ("Stance",)},
    ("claim", "body", "stance"),
)
_FNC_BODIES = Columns({"body": ("Body ID",), "document": ("articleBody",)}, ("body", "document"))
_ANS = Columns(
    {"document": ("s1",), "claim": ("s2",), "stance": ("stance",)}, ("document", "claim", "stance")
)
_COVID_STANCES = {"SUPPORT": "agree", "REFUTE": "disagree", "NOTENOUGHINFO": "discuss"}


def _line_spans(article: str, marked: object) -> list[dict[str, int]]:
    """Baly et al. mark rationales by line number."""
    lines = article.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    numbers = sorted({int(number) for number in re.findall(r"\d+", str(marked))})
    return [{"start": starts[n], "end": starts[n] + len(lines[n])} for n in numbers]


def _baly_rows(path: Path, folds: dict[str, str]) -> list[dict[str, Any]]:
    try:
        claim = {key.lower(): value for key, value in json.loads(read_text(path)).items()}
        columns = [claim[key] for key in ("article", "url", "stance", "rationale")]
        fact = None if claim.get("fact") in (None, "") else str(claim["fact"])
        return [
            checked_pair(claim["claim"], article)
            | {
                "claim_key": claim["id"],
                "truth": parse_truth(fact),
                "split": folds.get(claim["id"]),
            }
            | {"url": url or None, "stance": parse_stance(stance)}
            | {"rationale": _line_spans(article, marked)}
            for article, url, stance, marked in zip(*columns, strict=True)
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a claim in Baly et al.'s format ({error}).") from None


def read_baly(folder: Path) -> pl.DataFrame:
    root = folder.parent if folder.name == "dataset" else folder
    files = sorted((root / "dataset").glob("*.json"))
    if not files:
        raise InputError(f"{folder} has no dataset/*.json, as Baly et al.'s corpus does.")
    folds: dict[str, str] = {}
    listing = root / "train_test_splits.txt"
    if listing.exists():
        for name, _, ids in (line.partition(":") for line in read_text(listing).splitlines()):
            folds |= dict.fromkeys(ids.split(), name.strip().lower())
    return make_corpus([row for path in files for row in _baly_rows(path, folds)])


def _fnc_rows(folder: Path, prefix: str, split: str) -> list[dict[str, Any]]:
    bodies = read_table(folder / f"{prefix}_bodies.csv", _FNC_BODIES)
    documents = {row.text("body").strip(): row.text("document") for row in bodies}

    def convert(row: Row) -> dict[str, Any]:
        document = documents.get(row.text("body").strip())
        if document is None:
            raise InputError(f"{prefix}_bodies.csv has no body {row.text('body')}")
        pair = checked_pair(row.text("claim"), document)
        return pair | {
            "document": document,
            "stance": parse_stance(row.text("stance")),
            "split": split,
        }

    name = f"{prefix}_stances.csv"
    return all_or_nothing(read_table(folder / name, _FNC_STANCES), name, convert)


def read_fnc1(folder: Path) -> pl.DataFrame:
    rows = _fnc_rows(folder, "train", "train")
    if (folder / "competition_test_stances.csv").exists():
        rows += _fnc_rows(folder, "competition_test", "test")
    return make_corpus(rows)


def read_ans(path: Path) -> pl.DataFrame:
    """The real headline is the document. `other`, a headline on another matter, is `unrelated`."""
    files = (
        [path / f"{split}.csv" for split in ("train", "dev", "test")] if path.is_dir() else [path]
    )
    rows = []
    for file in [file for file in files if file.exists()] or files:

        def convert(row: Row, split: str = file.stem) -> dict[str, Any]:
            written = row.text("stance").strip().lower()
            stance = "unrelated" if written == "other" else parse_stance(written)
            pair = checked_pair(row.text("claim"), row.text("document"))
            return pair | {"stance": stance, "split": split}

        rows += all_or_nothing(read_table(file, _ANS), file.name, convert)
    return make_corpus(rows)


def read_check_covid(folder: Path) -> pl.DataFrame:
    """The evidence sentences are the document. `NOTENOUGHINFO`, on the topic, is `discuss`."""
    papers, claims = (
        [value for _, value in json_values(read_text(folder / name), name)]
        for name in ("corpus.json", "Check-COVID_all.json")
    )
    try:
        abstracts = {paper["cord_id"]: paper["abstract"] for paper in papers}
        rows = []
        for claim in claims:
            chosen = sorted({evidence["sent_index"] for evidence in claim["evidence_set"]})
            document = "\n".join(abstracts[claim["cord_id"]][at] for at in chosen)
            rows.append(
                checked_pair(claim["claim"], document) | {"stance": _COVID_STANCES[claim["label"]]}
            )
    except (LookupError, TypeError) as error:
        raise InputError(f"{folder} is not in Check-COVID's format ({error!r}).") from None
    return make_corpus(rows)
