"""Frames and pairs as a Python caller hands them in, and gets them back."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from typing import Any

import polars as pl

from stancehouse.errors import InputError
from stancehouse.stance.assessing import JUDGEMENT
from stancehouse.stance.model import StanceModel, checked_pair

PAIR = pl.Schema({"claim": pl.String(), "document": pl.String()})
_KEPT_PREFIX = "given_"
_PAIRS_ADVICE = "Give a frame with `claim` and `document`, or a list of (claim, document) pairs"


def kind_of(value: object) -> str:
    """What a wrong argument is, for a message."""
    return "None" if value is None else type(value).__name__


def is_collection(value: object) -> bool:
    """Whether a value holds several things, and is not one text, path or mapping."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | PathLike | Mapping)


def as_frame(value: object, name: str) -> pl.DataFrame | None:
    """A Polars or pandas frame as a Polars frame. Anything else gives None."""
    if isinstance(value, pl.DataFrame):
        return value
    if isinstance(value, pl.LazyFrame):
        return value.collect()
    # Whoever has a pandas frame has imported pandas, and no one else should wait for that.
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(value, pandas.DataFrame):
        return None
    try:
        return pl.DataFrame(pl.from_pandas(value))
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"`{name}` can't be read as a frame: {error}.") from None


def frame_with(value: object, name: str, columns: Iterable[str]) -> pl.DataFrame:
    """The argument `name`, which must be a frame with these columns."""
    frame = as_frame(value, name)
    if frame is None:
        raise InputError(f"`{name}` must be a Polars or pandas frame, not {kind_of(value)}.")
    if missing := [column for column in columns if column not in frame.columns]:
        present = ", ".join(frame.columns) or "none"
        raise InputError(f"`{name}` has no column {missing[0]!r}. It has: {present}.")
    return frame


def required_text(value: object, name: str) -> str:
    if value is None:
        raise InputError(f"the {name} is missing")
    if not isinstance(value, str):
        raise InputError(f"the {name} must be a text, not {kind_of(value)}")
    return value


def _checked_texts(rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    """A frame of `PAIR`, from all the rows or none."""
    checked = []
    for position, (claim, document) in enumerate(rows):
        try:
            texts = required_text(claim, "claim"), required_text(document, "document")
            checked.append(checked_pair(*texts))
        except InputError as error:
            raise InputError(f"pairs[{position}]: {error}.") from None
    return pl.DataFrame(checked, schema=PAIR)


def pair_texts(pairs: pl.DataFrame) -> pl.DataFrame:
    """A frame's `claim` and `document`, as a model takes them."""
    return _checked_texts(pairs.select(PAIR.names()).iter_rows())


def _as_mapping(pair: object, position: int) -> Mapping[str, Any]:
    if hasattr(pair, "_asdict") and set(PAIR) <= set(pair._asdict()):
        return dict(pair._asdict())
    if isinstance(pair, Mapping):
        if missing := [key for key in PAIR if key not in pair]:
            keys = ", ".join(map(str, pair)) or "none"
            raise InputError(f"pairs[{position}] has no key {missing[0]!r}. It has: {keys}.")
        return pair
    # A set has no order to say which text is the claim.
    if isinstance(pair, Iterable) and is_collection(pair) and not isinstance(pair, Set):
        texts = list(pair)
        if len(texts) == len(PAIR):
            return dict(zip(PAIR, texts, strict=True))
    raise InputError(f"pairs[{position}] is not a pair of texts. {_PAIRS_ADVICE}.")


def _listed_pairs(pairs: object) -> pl.DataFrame:
    """A frame of the pairs in an iterable. A mapping's other keys become columns."""
    if not (isinstance(pairs, Iterable) and is_collection(pairs)):
        raise InputError(f"{_PAIRS_ADVICE}, not {kind_of(pairs)}.")
    rows = [_as_mapping(pair, position) for position, pair in enumerate(pairs)]
    frame = _checked_texts((row["claim"], row["document"]) for row in rows)
    for key in dict.fromkeys(key for row in rows for key in row if key not in PAIR):
        values = [row.get(key) for row in rows]
        frame = frame.hstack([pl.Series(str(key), values, strict=False)])
    return frame


def beside(given: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """The given columns, then the results. A given `stance` is kept as `given_stance`."""
    taken, names = {*given.columns, *results.columns}, {}
    for name in results.columns:
        if name in given.columns:
            names[name] = name
            while names[name] in taken:
                names[name] = _KEPT_PREFIX + names[name]
    return given.rename(names).hstack(results)


def judge_any(model: StanceModel, texts: pl.DataFrame) -> pl.DataFrame:
    """A model's judgements of any number of pairs, even none."""
    return pl.DataFrame(schema=JUDGEMENT) if texts.is_empty() else model.judge(texts)


def predict_pairs(model: StanceModel, pairs: object) -> pl.DataFrame:
    """The pairs of a frame or an iterable, with their judgements."""
    frame = as_frame(pairs, "pairs")
    if frame is None:
        given = _listed_pairs(pairs)
        texts = given.select(PAIR.names())
    else:
        given = frame_with(frame, "pairs", PAIR)
        texts = pair_texts(given)
    if given.is_empty():
        # A column with no value has whatever type its library guessed.
        given = given.cast(PAIR)
    return beside(given, judge_any(model, texts))


def check_one_pair(claim: object, document: object) -> None:
    """Refuses anything but two texts."""
    for name, value in zip(PAIR, (claim, document), strict=True):
        if not isinstance(value, str):
            advice = " For several pairs, use predict_many." if is_collection(value) else ""
            raise InputError(f"`{name}` must be one text, not {kind_of(value)}.{advice}")
