"""An example as the reader sees it, and the file that holds many."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stancehouse.encoders.base_model import Passage


class Lesson(NamedTuple):
    """`label` is a key of `ALLOWED`. `shows` has the sentences that show the stance, if known."""

    passage: Passage
    label: str
    shows: Sequence[int] = ()


ALLOWED = {
    "agree": {"agree"},
    "disagree": {"disagree"},
    "discuss": {"discuss"},
    "unrelated": {"unrelated"},
    "neutral": {"discuss", "unrelated"},
    "contested": {"disagree", "discuss"},
    "unopposed": {"agree", "discuss"},
    "related": {"agree", "disagree", "discuss"},
    "not_agree": {"disagree", "discuss", "unrelated"},
}


def save_lessons(lessons: Sequence[Lesson], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(lessons, ensure_ascii=False).encode(), 1))


def load_lessons(folder: Path) -> dict[str, list[Lesson]]:
    """By kind, the lessons that are saved in a folder."""
    return {
        path.name.removesuffix(".json.gz"): [
            Lesson(Passage(claim, tuple(sentences)), label, shows)
            for (claim, sentences), label, shows in json.loads(gzip.decompress(path.read_bytes()))
        ]
        for path in sorted(folder.glob("*.json.gz"))
    }
