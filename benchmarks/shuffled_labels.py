"""Cross-validates on Baly's pairs with their labels shuffled. A leak would score above chance."""

from functools import partial

import polars as pl
from data import data_folder

from stancehouse.corpora.formats import read_corpus
from stancehouse.evaluation.folds import splits
from stancehouse.evaluation.scoring import run_round, score_rounds
from stancehouse.settings import EncoderSettings
from stancehouse.stance.catalogue import fit_from_scratch

corpus = read_corpus(data_folder("baly"), "baly").with_columns(pl.col("stance").shuffle(seed=0))
fit = partial(fit_from_scratch, "fast", encoders=EncoderSettings())
rounds = [run_round(fit, corpus, split, 0) for split in splits(corpus, "official", 0)]
scores = score_rounds(corpus, rounds)
print(f"macro-F1 {scores['macro_f1']} {scores['intervals']['macro_f1']}; chance is at most 25")
