"""Runs `archive add` and `check` on Baly et al.'s corpus, given as a user would give it.

    python benchmarks/end_to_end.py MODELS [FOLDER]

The starter's heads were fitted on this corpus, so each of its five folds is checked by heads that
never saw it. `python -m recipe.starter --folds MODELS` fits those. The known truth is kept from the
product, and compared afterwards. Give a folder to make it resumable.

`timing` in place of MODELS checks every tenth claim with the default model and an empty cache.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import commands
import polars as pl
from data import data_folder, with_claim_ids, write_archive

import stancehouse
from stancehouse.corpora.formats import read_corpus
from stancehouse.names import SIDES
from stancehouse.web.furniture import without_furniture

COUNTED = ("claims", "documents", "pairs", "stances", "verdict_history")


def run(workspace: Path, *arguments: object) -> None:
    print(f"{arguments[0]}: {commands.run(workspace, *arguments)}", flush=True)
    print(*workspace.with_suffix(".log").read_text().splitlines()[-1:])


def counts(workspace: Path) -> dict[str, int]:
    connection = stancehouse.connect(workspace)
    return {name: connection.sql(f"SELECT count(*) FROM {name}").pl().item() for name in COUNTED}


def report(workspace: Path, corpus: pl.DataFrame) -> None:
    connection = stancehouse.connect(workspace)
    stored = {text: without_furniture(text).strip() for text in corpus["document"].unique()}
    corpus = with_claim_ids(corpus).with_columns(text=pl.col("document").replace(stored))
    pairs = connection.sql(
        "SELECT claim_id, text, kept, drop_reason, trigram_containment FROM pairs"
        " JOIN documents USING (document_id)"
    ).pl()
    gold = corpus.filter(pl.col("stance").is_in(SIDES))
    found = gold.join(pairs, on=["claim_id", "text"])
    print(f"retrieved: {found.height} of {gold.height}, {found.height / gold.height:.1%}")
    print(f"kept: {found['kept'].sum()} of {found.height}, {found['kept'].mean():.1%}")
    print(f"the paper's filter would keep {(found['trigram_containment'] > 0).mean():.1%} of them")
    print(f"of all {pairs.height} pairs:", json.dumps(pairs["drop_reason"].value_counts().rows()))
    outcomes = connection.sql(
        "SELECT claim_id, coalesce(verdict, status) AS outcome FROM claim_statuses"
    )
    joined = corpus.select("claim_id", "truth").unique().join(outcomes.pl(), on="claim_id")
    print(joined.pivot("truth", index="outcome", values="claim_id", aggregate_function="len"))


def check_folds(workspace: Path, claims: pl.DataFrame, models: Path) -> None:
    shutil.copytree(models, workspace / "models", dirs_exist_ok=True)
    for (fold,), part in claims.sort("split").group_by("split", maintain_order=True):
        part.select("claim").write_csv(path := workspace.with_name("claims.csv"))
        run(workspace, "check", "--file", path, "--model", f"accurate-{fold}", "--json")


def main(models: str, kept_folder: str | None = None) -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    claims = corpus.unique("claim", keep="first", maintain_order=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(kept_folder or scratch)
        folder.mkdir(exist_ok=True)
        workspace = folder / "workspace"
        run(workspace, "archive", "add", write_archive(corpus, folder))
        if models == "timing":
            claims.select("claim").gather_every(10).write_csv(path := folder / "claims.csv")
            commands.fresh_cache(Path(scratch))
            run(workspace, "check", "--file", path, "--json")
            return
        check_folds(workspace, claims, Path(models))
        report(workspace, corpus)
        before = counts(workspace)
        check_folds(workspace, claims, Path(models))
        print("rows:", before, "unchanged by a second run:", counts(workspace) == before)


if __name__ == "__main__":
    main(*sys.argv[1:])
