"""Sentences, as offsets into the stored text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

MAX_SENTENCE_WORDS = 200
_WINDOW_WORDS = 50
_SPLITTER_CHARACTERS = 5_000

# A line break ends a sentence, unless a lower-case letter follows, as in hard-wrapped text.
_BLOCK = re.compile(r"[^\r\n]+(?:\r?\n[a-z][^\r\n]*)*")
_TOKEN = re.compile(r"\S{1,100}")
# The splitter cuts after an Arabic initial (د. سمير) and inside a spaced decimal (4 . 7).
_INITIAL = re.compile(r"(?:^|[\s.(])[\u0621-\u064a]\s?\.\s*$")
_OPEN_DECIMAL = re.compile(r"\d \. $")


class Sentence(NamedTuple):
    """`text` is `document[start:end]`."""

    start: int
    end: int
    text: str


def _pieces(block: str) -> Iterator[str]:
    """Cuts a block at sentence ends. The pieces join to the block again."""
    start = 0
    while start < len(block):
        # The splitter's time grows faster than its input, so it gets a stretch at a time.
        stretch = block[start : start + _SPLITTER_CHARACTERS]
        ends = [found["end_index"] for found in sentencex.get_sentence_boundaries("en", stretch)]
        cuts = [
            end
            for end in ends[:-1]
            if not _INITIAL.search(stretch[max(0, end - 6) : end])
            and not (
                _OPEN_DECIMAL.search(stretch[max(0, end - 4) : end]) and stretch[end].isdigit()
            )
        ]
        if start + len(stretch) == len(block):
            cuts.append(len(stretch))
        elif not cuts:
            cuts.append(stretch.rfind(" ") + 1 or len(stretch))
        for left, right in zip([0, *cuts], cuts, strict=False):
            yield stretch[left:right]
        start += cuts[-1]


def _spans(piece: str) -> list[tuple[int, int]]:
    """A piece without its outer spaces, in windows if it is too long for a sentence."""
    if len(piece.split()) <= MAX_SENTENCE_WORDS:
        return [(len(piece) - len(piece.lstrip()), len(piece.rstrip()))]
    tokens = [token.span() for token in _TOKEN.finditer(piece)]
    windows = (tokens[at : at + _WINDOW_WORDS] for at in range(0, len(tokens), _WINDOW_WORDS))
    return [(window[0][0], window[-1][1]) for window in windows]


def split_sentences(document: str) -> list[Sentence]:
    """Every sentence that has a letter or digit, in order and without overlap."""
    sentences = []
    for block in _BLOCK.finditer(document):
        offset = block.start()
        for piece in _pieces(block.group()):
            for start, end in _spans(piece):
                if any(map(str.isalnum, piece[start:end])):
                    sentences.append(Sentence(offset + start, offset + end, piece[start:end]))
            offset += len(piece)
    return sentences
