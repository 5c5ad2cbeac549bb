"""Scores the shipped weights, untouched, on labels that they were not trained on.

python benchmarks/starter_scores.py [MODEL…]
"""

import sys

import polars as pl
from data import data_folder
from held_out import ACROSS, SAME, story_pairs

from stancehouse.corpora.formats import read_corpus
from stancehouse.evaluation import metrics
from stancehouse.names import SIDES
from stancehouse.settings import EncoderSettings
from stancehouse.stance.listing import TRAINED
from stancehouse.stance.trained import Trained, starter_path
from stancehouse.stance.zero_shot import ZeroShot


def main(names: list[str]) -> None:
    dev = read_corpus(data_folder("ans") / "dev.csv", "ans").filter(pl.col("stance").is_in(SIDES))
    train = read_corpus(data_folder("ans") / "train.csv", "ans")
    tests = {
        "ANS dev, agree and disagree": dev,
        "the same, less headlines that train has": dev.join(train, on="document", how="anti"),
        "stories": story_pairs("claim", SAME),
        "stories, forwarded": story_pairs("forward", SAME),
        "stories, across languages": story_pairs("claim", ACROSS),
    }
    settings = EncoderSettings()
    for name in names:
        model = (
            Trained.load(starter_path(name), settings) if name in TRAINED else ZeroShot(settings)
        )
        for title, labels in tests.items():
            predicted = metrics.stance_codes(model.judge(labels)["stance"])
            matrix = metrics.confusion(metrics.stance_codes(labels["stance"]), predicted)
            print(f"{name}, {title} ({labels.height}): macro-F1 {metrics.macro_f1(matrix):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or [*TRAINED, "zero-shot"])
