from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from stancehouse.warehouse import commits, compaction, editing

COUNTS = (
    "SELECT (SELECT count(*) FROM claims), (SELECT count(*) FROM rating_history),"
    " (SELECT rating FROM ratings)"
)


@pytest.fixture
def busy(warehouse):
    claim_ids = [editing.submit(warehouse, f"Oil rose {n} times", None) for n in range(30)]
    for rating in ("true", "false", "true"):
        editing.rate(warehouse, claim_ids[0], rating, "", "editor")
    return warehouse


def test_a_reader_never_sees_a_wrong_count_and_a_writer_loses_nothing(busy, monkeypatch):
    monkeypatch.setattr(compaction, "GRACE_SECONDS", 1)
    seen = set()
    written = 0
    with ThreadPoolExecutor() as pool:
        merging = pool.submit(compaction.compact, busy)
        while not merging.done():
            seen.add(busy.query(COUNTS).row(0))
            written += 1
            busy.append(purges=[{"purged_id": str(written)}])
    assert seen == {(30, 3, "true")}
    assert merging.result() >= 33
    assert len(busy.query("FROM purges")) == written


def test_an_interrupted_compaction_is_harmless_and_the_next_finishes_it(
    busy, monkeypatch, short_grace
):
    retire, retired = commits.retire, []

    def dying(*arguments):
        if len(retired) == 12:
            raise KeyboardInterrupt
        retired.append(retire(*arguments))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(commits, "retire", dying)
        compaction.compact(busy)
    assert busy.query(COUNTS).row(0) == (30, 3, "true")
    compaction.compact(busy)
    (merged,) = compaction.data_commits(busy)
    assert busy.query(COUNTS).row(0) == (30, 3, "true")
    assert pl.read_parquet(merged / "ratings.parquet", glob=False).height == 3
