"""The sentences that a highlight stands for, since no two people start and end one alike."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from stancehouse.annotation.votes import Span
from stancehouse.text.sentences import Sentence

# A highlight that runs less far than this into a sentence has only overshot.
_MEANT_CHARACTERS = 20


def _meant(highlight: Span, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences that a highlight runs well into, or else the one that it covers most."""
    start, end = highlight
    first = bisect_right(sentences, start, key=lambda sentence: sentence.end)
    after_last = bisect_left(sentences, end, key=lambda sentence: sentence.start)
    touched = sentences[first:after_last]

    def covered(sentence: Sentence) -> int:
        return min(end, sentence.end) - max(start, sentence.start)

    meant = [one for one in touched if covered(one) >= min(_MEANT_CHARACTERS, len(one.text) / 2)]
    return meant or sorted(touched, key=covered)[-1:]


def whole_sentences(highlights: Iterable[Span], sentences: Sequence[Sentence]) -> list[Span]:
    """The spans of the sentences that were highlighted, in order and each once."""
    meant = {sentence for highlight in highlights for sentence in _meant(highlight, sentences)}
    return [(sentence.start, sentence.end) for sentence in sorted(meant)]
