"""Checks a file of cases through `archive add` and `check`, with all their pages in one archive.

    python benchmarks/desk_cases.py CASES.jsonl

A line has a `claim`, its `documents` (`url`, `published`, `text`) and the `allowed` outcomes.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
from commands import command_line, run


def marked(outcome: str, allowed: list[str]) -> str:
    if outcome in allowed:
        return "right"
    return "wrong" if outcome in ("supported", "refuted") else "undecided"


def main(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    pages = pl.DataFrame([page for case in cases for page in case["documents"]])
    with tempfile.TemporaryDirectory() as scratch:
        workspace, archive = Path(scratch, "workspace"), Path(scratch, "pages.jsonl")
        pages.select("url", "published", "text").write_ndjson(archive)
        run(workspace, "archive", "add", archive)
        check = command_line(workspace, "check", *(case["claim"] for case in cases), "--json")
        printed = subprocess.run(check, capture_output=True, encoding="utf-8", check=True).stdout
    marks = Counter()
    for case, report in zip(cases, map(json.loads, printed.splitlines()), strict=True):
        outcome = report["verdict"] or report["status"]
        mark = marked(outcome, case["allowed"])
        marks[mark] += 1
        print(f"{mark}: {outcome} ({report['confidence']}). {report['claim']} {report['reason']}")
    print(dict(marks))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
