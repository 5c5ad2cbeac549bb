"""The reductions over each pair's sentences."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.similarity.pair_runs import PairRuns


@given(st.lists(st.lists(st.integers(-9, 9), max_size=5), min_size=1, max_size=5))
def test_each_pair_gets_its_own_values_and_one_with_no_sentence_gets_zero(pages):
    pairs = pl.Series("pair", [at for at, page in enumerate(pages) for _ in page], pl.UInt32)
    values = np.array([value for page in pages for value in page], dtype=float)[:, None]
    runs, filled = PairRuns(pairs.to_frame(), len(pages)), [page or [0] for page in pages]
    for ours, plain in [
        (runs.first(values), lambda page: page[0]),
        (runs.min(values), min),
        (runs.max(values), max),
        (runs.sum(values), sum),
        (runs.mean(values), np.mean),
        (runs.top_mean(values, 3), lambda page: np.mean(sorted(page)[-3:])),
    ]:
        assert ours[:, 0].tolist() == pytest.approx(list(map(plain, filled)))
