"""Fits the starter heads in core/stance/: python -m recipe.starter [accurate] [fast]

With `--folds FOLDER`, it writes there one `accurate` for each of Baly's folds, fitted without it.
"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl
from scipy.special import softmax

from recipe import public
from recipe.kinds import Kinds
from recipe.mixes import ACCURATE_HEADS, FAST_HEADS
from recipe.pools import Pools
from stancehouse.corpora.corpus import make_corpus
from stancehouse.corpora.formats import read_corpus
from stancehouse.encoders import shared
from stancehouse.names import SIDES, STANCES
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import read
from stancehouse.similarity.scores import similarity_scores
from stancehouse.stance.classifier import Consultation, Shape
from stancehouse.stance.fitting import fit
from stancehouse.stance.listing import TRAINED
from stancehouse.stance.trained import Trained, starter_path
from stancehouse.verdict.rule import VerdictRule

# The heads need one stance a row. A neutral row of a public set is on its claim's subject.
_NEUTRAL_IS_UNRELATED = ("near_article", "denying_article")
_COVID_PAIRS = 300
# A page plainly agrees if the reader is this sure, and one sentence has this share of the claim.
_PLAIN_AGREEMENT = 0.7
_PLAIN_COVERAGE = 0.5


def drawn(pools: Pools, mix: Mapping[str, int]) -> pl.DataFrame:
    kinds, rows = Kinds(pools, seed=1), []
    for kind, count in mix.items():
        neutral = "unrelated" if kind in _NEUTRAL_IS_UNRELATED else "discuss"
        for example in kinds.draw({kind: count}):
            stance = neutral if example.label == "neutral" else example.label
            if stance in STANCES:
                texts = {"claim": example.claim, "document": example.document}
                rows.append(texts | {"stance": stance, "rationale": list(example.rationale)})
    return make_corpus(rows).unique(["claim", "document"], keep="first", maintain_order=True)


@cache
def baly_labels() -> pl.DataFrame:
    """Baly's corpus, less the pages that plainly agree and are labelled as taking no side.

    About a third of its word-for-word reports are labelled so. Heads that learned from them would
    never be sure that a real page agrees.
    """
    baly = read_corpus(public.corpus_path("baly"), "baly")
    reading = read(baly).with_meaning()
    covered = similarity_scores(reading)["word_coverage"] >= _PLAIN_COVERAGE
    doubted = (covered & ~baly["stance"].is_in(SIDES)).arg_true().to_numpy()
    opinions = Consultation.of(shared.reader(EncoderSettings()), reading, doubted).opinions
    agrees = softmax(opinions.logits, axis=1)[:, STANCES.index("agree")] >= _PLAIN_AGREEMENT
    return baly.filter(~pl.int_range(pl.len()).is_in(doubted[agrees].tolist()))


def labels_of(name: str) -> pl.DataFrame:
    """Only Baly's rows have a `split`. `accurate` gets no row that its reader was trained on."""
    covid = read_corpus(public.corpus_path("check-covid"), "check-covid")
    if name == "accurate":
        parts = [drawn(Pools(for_heads=True), ACCURATE_HEADS), covid.sample(_COVID_PAIRS, seed=0)]
    else:
        # `fast` can't read across languages, so to it such pairs would be noise.
        rows = drawn(Pools(for_heads=False), FAST_HEADS)
        parts = [rows.filter(~Shape.of(read(rows)).across), covid]
    others = pl.concat(parts).with_columns(split=pl.lit(None, pl.String))
    return pl.concat([baly_labels(), others]).with_columns(truth=pl.lit(None, pl.Boolean))


def starter(name: str, labels: pl.DataFrame) -> Trained:
    """It has the default verdict rule: one learned on Baly's claims would fit no desk's."""
    model = fit(name, labels, EncoderSettings(), most_read=labels.height)
    return replace(model, verdict_rule=VerdictRule())


def write_fold_models(folder: Path) -> None:
    labels = labels_of("accurate")
    folder.mkdir(parents=True, exist_ok=True)
    for fold in labels["split"].drop_nulls().unique().sort():
        held = labels.filter(split=fold)["claim"].implode()
        model = starter("accurate", labels.filter(~pl.col("claim").is_in(held)))
        (folder / f"accurate-{fold}.safetensors").write_bytes(model.content)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=TRAINED)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    if arguments.folds:
        write_fold_models(arguments.folds)
        return
    for name in arguments.names:
        labels = labels_of(name)
        model = starter(name, labels)
        starter_path(name).write_bytes(model.content)
        print(f"{model.weights_version}: {labels.height:,} pairs, {len(model.content):,} bytes")


if __name__ == "__main__":
    main()
