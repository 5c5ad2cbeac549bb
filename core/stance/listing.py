"""Every model that ships, by name. Help reads this module, so it imports nothing slow.

To add a model, write its file and give it a line in `MODELS`.
"""

from collections.abc import Sequence
from enum import Enum, auto
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Kind(Enum):
    """What can be done with a model, and so what its `maker` is."""

    # It ships with starter weights, which `train` improves. Its maker is like `fitting.fit`.
    TRAINED = auto()
    # It learns nothing from labels. Its maker is a subclass of `FixedModel`.
    FIXED = auto()
    # It is only fitted, for `evaluate`. Its maker is like `fitting.fit`.
    BASELINE = auto()
    # It is only fitted, for `evaluate` and `reproduce`. Its maker is a subclass of `System`.
    PAPER = auto()


class Listing(NamedTuple):
    """A model's kind, where its maker is, and whether its heads consult the reader."""

    kind: Kind
    place: str
    has_reader: bool = False

    @property
    def maker(self) -> Any:
        return resolve_name(f"stancehouse.{self.place}")


MODELS = {
    "accurate": Listing(Kind.TRAINED, "stance.fitting:fit", has_reader=True),
    "fast": Listing(Kind.TRAINED, "stance.fitting:fit"),
    "zero-shot": Listing(Kind.FIXED, "stance.zero_shot:ZeroShot"),
    "majority": Listing(Kind.BASELINE, "stance.majority:fit"),
    "fnc-baseline": Listing(Kind.PAPER, "papers.baseline:FncBaseline"),
    "ucl": Listing(Kind.PAPER, "papers.ucl:Ucl"),
    "athene": Listing(Kind.PAPER, "papers.athene:Athene"),
    "memory-network": Listing(Kind.PAPER, "papers.memory_network:MemoryNetwork"),
    "talos": Listing(Kind.PAPER, "papers.talos:Talos"),
    "masood-1step": Listing(Kind.PAPER, "papers.masood:Masood"),
    "masood-2step": Listing(Kind.PAPER, "papers.masood:Masood"),
    "masood-3step-1": Listing(Kind.PAPER, "papers.masood:Masood"),
    "masood-3step-2": Listing(Kind.PAPER, "papers.masood:Masood"),
}


def names_of(*kinds: Kind) -> tuple[str, ...]:
    return tuple(name for name, listing in MODELS.items() if listing.kind in kinds)


TRAINED = names_of(Kind.TRAINED)
FIXED = names_of(Kind.FIXED)
SYSTEMS = names_of(Kind.PAPER)
# The models that can judge a pair without being given labels first.
READY = names_of(Kind.TRAINED, Kind.FIXED)


def choices(names: Sequence[str], *others: str) -> str:
    """The names and any other choices, as "a, b or c"."""
    *first, last = (*names, *others)
    return f"{', '.join(first)} or {last}" if first else last
