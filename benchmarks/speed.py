"""Times the product against baselines.py, in one run.

python benchmarks/speed.py [containment] [fast] [accurate] [long_page]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import baselines
import numpy as np
import polars as pl
from commands import fresh_cache
from data import data_folder

from stancehouse import limits
from stancehouse.corpora.formats import read_corpus
from stancehouse.encoders import shared
from stancehouse.papers.wordnet import WordNet
from stancehouse.settings import EncoderSettings, PaperSettings
from stancehouse.similarity.containment import trigram_containment
from stancehouse.similarity.reading import read
from stancehouse.stance.trained import Trained, starter_path

# The two slow baselines cost the same for every pair, so a sample tells their rate.
FEATURES_EVERY, PIPELINE_EVERY = 10, 20


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    """The median seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def report(name: str, ours: float, baseline: float) -> None:
    print(
        f"{name}: {ours:,.1f} pairs/s against {baseline:,.1f}: {ours / baseline:.1f} times",
        flush=True,
    )


def containment(_: Path) -> None:
    pairs = read_corpus(data_folder("fnc1"), "fnc1").select("claim", "document")
    # A reader of the files gives each distinct text as one object, which Python hashes once.
    lists = [[sys.intern(text) for text in column] for column in pairs]
    plain, expected = timed(lambda: baselines.containment_by_sets(*lists), 5)
    ours, found = timed(lambda: trigram_containment(pairs), 5)
    assert np.allclose(found, expected, rtol=0, atol=1e-12)
    report("containment", pairs.height / ours, pairs.height / plain)


def fast(_: Path) -> None:
    pairs = (
        read_corpus(data_folder("fnc1"), "fnc1").filter(split="test").select("claim", "document")
    )
    sample, lemma = (
        pairs.gather_every(FEATURES_EVERY).rows(),
        WordNet(PaperSettings().wordnet).lemma,
    )
    plain, _ = timed(lambda: [baselines.official_features(*pair, lemma) for pair in sample])
    ours, _ = timed(lambda: Trained.load(starter_path("fast"), EncoderSettings()).judge(pairs))
    report("fast", pairs.height / ours, len(sample) / plain)


def accurate(scratch: Path) -> None:
    settings = EncoderSettings()
    pairs = read_corpus(data_folder("baly"), "baly").select("claim", "document")
    sample = pairs.gather_every(PIPELINE_EVERY)
    best = read(sample).sentences.filter(pl.col("rank") < 3).sort("pair", "position")
    passages = best.group_by("pair", maintain_order=True).agg(pl.col("text").str.join(" "))
    rows = passages.select(passage="text", claim=sample["claim"].gather(passages["pair"]))
    classify = baselines.plain_nli(settings)
    plain, _ = timed(lambda: classify(rows))

    fresh_cache(scratch)
    (reader := shared.reader(settings)).load()
    ours, _ = timed(lambda: Trained.load(starter_path("accurate"), settings).judge(pairs))
    print(f"the gate let {reader.computed:,} of {pairs.height:,} pairs through")
    report("accurate", pairs.height / ours, rows.height / plain)


def long_page(scratch: Path) -> None:
    """An English claim against an Arabic page at the limit of a document's size."""
    articles = read_corpus(data_folder("baly"), "baly")["document"].unique(maintain_order=True)
    page = "\n".join(articles)[: limits.DOCUMENT_CHARACTERS]
    pair = pl.DataFrame({"claim": ["Air strikes killed dozens in Idlib"], "document": [page]})
    fresh_cache(scratch)
    (model := Trained.load(starter_path("accurate"), EncoderSettings())).warm_up()
    seconds, _ = timed(lambda: model.judge(pair))
    print(f"a foreign page of {len(page):,} characters: {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for measure in (containment, fast, accurate, long_page):
            if measure.__name__ in sys.argv or len(sys.argv) == 1:
                measure(Path(folder))
