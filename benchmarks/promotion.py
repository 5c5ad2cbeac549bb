"""Whether `train` promotes its best candidate: python benchmarks/promotion.py fast

It trains on about 700 of Emergent's labels, and scores every candidate on Emergent's other claims.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from data import data_folder

from stancehouse.corpora.formats import read_corpus
from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import claim_groups
from stancehouse.stance.candidates import Candidates, title
from stancehouse.stance.seen import near_seen
from stancehouse.stance.trained import Trained
from stancehouse.warehouse.model_names import STARTER
from stancehouse.warehouse.registry import load_trained, promoted
from stancehouse.workspace import Workspace

LABELS = 700
MEANINGS = ("for=agree", "against=disagree", "observing=discuss")


def emergent() -> pl.DataFrame:
    table = pl.read_csv(data_folder("emergent") / "edata_all.csv", infer_schema=False)
    return table.select(
        "url",
        claim="claimHeadline",
        document="articleHeadline",
        label="articleHeadlineStance",
        truth="claimTruth",
    )


def training_rows(corpus: pl.DataFrame) -> np.ndarray:
    """A mask of whole groups of claims, drawn until they have `LABELS` labels."""
    groups = claim_groups(corpus)
    order = np.random.default_rng(0).permutation(np.unique(groups))
    needed = np.searchsorted(np.cumsum(np.bincount(groups)[order]), LABELS) + 1
    return np.isin(groups, order[:needed])


def command(workspace: Workspace, *words: str | Path) -> str:
    program = [sys.executable, "-m", "stancehouse.cli", "-w", workspace.root]
    return subprocess.run([*program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def macro_f1(model: Trained, labels: pl.DataFrame) -> float:
    predicted = model.judge(labels.select("claim", "document"))["stance"]
    gold = metrics.stance_codes(labels["stance"])
    return float(metrics.macro_f1(metrics.confusion(gold, metrics.stance_codes(predicted))))


def main(name: str, folder: Path) -> None:
    workspace, path, table = Workspace(folder / "workspace"), folder / "labels.csv", emergent()
    table.write_csv(path)
    corpus = read_corpus(path, "pairs", MEANINGS)
    given = training_rows(corpus)
    table.filter(given).write_csv(path)
    command(workspace, "corpus", "add", "emergent", path, *(f"--label={one}" for one in MEANINGS))
    outcome = json.loads(command(workspace, "train", "--model", name, "--json"))
    print(f"Trained on {given.sum():,} labels. {outcome['decision']}")

    starter = load_trained(workspace, name, STARTER)
    candidates = Candidates(name, workspace.settings.encoders, starter)
    others = corpus.filter(~given & ~near_seen(corpus, candidates.shipped_seen))
    print(f"Macro-F1 on {others.height:,} labels that neither `train` nor the shipped weights saw:")
    print(f"  starter: {macro_f1(starter, others):.1f}")
    models = candidates.fit(corpus.filter(given), candidates.shares)
    scores = [macro_f1(model, others) for model in models]
    for share, score, row in zip(candidates.shares, scores, outcome["candidates"], strict=True):
        print(
            f"  {title(share)}: {score:.1f} (out of fold {row['macro_f1']:.1f}, with"
            f" {row['false_claims_supported']} of {row['false_claims']} false claims supported)"
        )
    in_use = macro_f1(load_trained(workspace, name, promoted(workspace, name)[-1]), others)
    print(f"The model in use scores {in_use:.1f}, {max(scores) - in_use:.1f} below the best.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
