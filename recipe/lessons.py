"""Prepares what the reader learns from: python -m recipe.lessons FOLDER

Each kind is saved in the folder as it is done, and a second run goes on from there.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from recipe.example import Example, as_pairs
from recipe.kinds import Kinds
from recipe.lesson import Lesson, save_lessons
from recipe.mixes import FINISH, READER
from recipe.pools import Pools
from stancehouse.encoders.base_model import Passage
from stancehouse.encoders.download import locate
from stancehouse.settings import NLI_MODEL
from stancehouse.similarity.reading import read
from stancehouse.stance.passages import Room, skim
from stancehouse.stance.seen import text_hashes
from stancehouse.text.normalise import tidy

# Lessons are longer than the passages of use, so that more of them keep their telling sentence.
_ROOM = Room(whole_page=130, passage=120, best=50, denial=36, other=30)
_READ_AT_ONCE = 4_000
_HELD_OUT_A_KIND = 300


def skimmed(examples: list[Example]) -> list[Lesson]:
    """The examples as lessons, with each page skimmed in the product's way."""
    reading = read(as_pairs(examples)).with_meaning()
    starts = reading.every_sentence.select("pair", "position", "start")
    start_of = starts.rows_by_key(["pair", "position"], unique=True)
    readable = np.unique(starts["pair"].to_numpy())
    lessons = []
    for pair, (passage, positions) in zip(readable, skim(reading, readable, _ROOM), strict=True):
        spans = examples[pair].rationale
        shows = [
            place
            for place, position in enumerate(positions)
            if any(span["start"] <= start_of[pair, position][0] < span["end"] for span in spans)
        ]
        # A page whose telling sentence was skimmed past would teach the reader to guess.
        tidied = Passage(tidy(passage.claim), tuple(map(tidy, passage.sentences)))
        if (shows or not spans) and tidied.claim and all(tidied.sentences):
            lessons.append(Lesson(tidied, examples[pair].label, shows))
    return lessons


def write_kinds(pools: Pools, counts: dict[str, int], folder: Path) -> None:
    kinds = Kinds(pools, seed=0)
    for kind, count in counts.items():
        path = folder / f"{kind}.json.gz"
        if path.exists():
            continue
        examples = sorted(kinds.draw({kind: count}), key=lambda example: example.document)
        starts = range(0, count, _READ_AT_ONCE)
        lessons = [one for at in starts for one in skimmed(examples[at : at + _READ_AT_ONCE])]
        save_lessons(lessons, path)
        print(f"{folder.name}, {kind}: {len(lessons):,}", flush=True)


def main(folder: Path) -> None:
    taught, held_out = Pools(for_heads=False), Pools(for_heads=True)
    shares = READER | FINISH
    write_kinds(taught, {kind: share.count for kind, share in shares.items()}, folder / "taught")
    watched = [kind for kind, share in shares.items() if share.watched]
    write_kinds(held_out, dict.fromkeys(watched, _HELD_OUT_A_KIND), folder / "held-out")
    (folder / "base").unlink(missing_ok=True)
    (folder / "base").symlink_to(locate(NLI_MODEL)[0])
    # Everything that examples are drawn from counts as seen, whether or not it was drawn.
    public_sets = [kind.split()[1] for kind in READER if kind.startswith("public ")]
    np.save(folder / "seen.npy", np.unique(text_hashes(pl.Series(taught.texts(public_sets)))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
