"""Scores the shipped weights, untouched, on labels that they were not trained on."""

import polars as pl
from data import data_folder

from stancehouse.corpora.formats import read_corpus
from stancehouse.evaluation import metrics
from stancehouse.names import SIDES
from stancehouse.settings import EncoderSettings
from stancehouse.stance.trained import TRAINED, Trained, starter_path
from stancehouse.stance.zero_shot import ZeroShot


def main() -> None:
    dev = read_corpus(data_folder("ans") / "dev.csv", "ans").filter(pl.col("stance").is_in(SIDES))
    train = read_corpus(data_folder("ans") / "train.csv", "ans")
    tests = {
        "ANS dev, agree and disagree": dev,
        "the same, less headlines that train has": dev.join(train, on="document", how="anti"),
    }
    models = {name: Trained.load(starter_path(name), EncoderSettings()) for name in TRAINED}
    for name, model in {**models, "zero-shot": ZeroShot(EncoderSettings())}.items():
        for title, labels in tests.items():
            predicted = metrics.stance_codes(model.judge(labels)["stance"])
            matrix = metrics.confusion(metrics.stance_codes(labels["stance"]), predicted)
            print(f"{name}, {title} ({labels.height}): macro-F1 {metrics.macro_f1(matrix):.1f}")


if __name__ == "__main__":
    main()
