"""A parsed headline or article, with the parts into which Masood and Aker cut it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from stancehouse.papers.parsing import Parse, Word
from stancehouse.papers.tokens import character_grams, grams, is_kept

_HEADING, _TAIL, _FEWEST_MIDDLE = 5, 4, 2
# The width of what `Article.slots` returns.
SLOTS = _HEADING + _FEWEST_MIDDLE + _TAIL + 3


def parts(count: int) -> tuple[list[int], list[int], list[int]]:
    """The sentences of the heading, middle and tail. In a short article they overlap.

    The middle is a tenth of the sentences, taken outwards from the median.
    """
    outwards = sorted(range(count), key=lambda at: abs(at - count // 2))
    middle = outwards[: max(_FEWEST_MIDDLE, round(count / 10))]
    return list(range(count)[:_HEADING]), middle, list(range(count)[::-1][:_TAIL])


class ParsedSentence:
    def __init__(self, text: str, parse: Parse) -> None:
        self.text, self.words, self.triples = text, parse.words, parse.triples
        self.content = [word for word in parse.words if is_kept(word.lemma)]
        self.lemmas = [word.lemma for word in self.content]
        self.counts = Counter(self.lemmas)
        self.norm = sum(count**2 for count in self.counts.values()) ** 0.5 or 1.0

    @cached_property
    def character_grams(self) -> list[set[str]]:
        return [set(character_grams(" ".join(self.lemmas), length)) for length in (4, 8, 16)]

    @cached_property
    def word_grams(self) -> list[set[str]]:
        return [set(grams(self.lemmas, length)) for length in (2, 4, 8, 16)]


class Article:
    def __init__(self, text: str, sentences: list[ParsedSentence]) -> None:
        self.text, self.sentences = text, sentences
        self.parts = self.heading, self.middle, self.tail = parts(len(sentences))
        self.in_parts = {at: sentences[at] for part in self.parts for at in part}
        self.places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for at, sentence in enumerate(sentences):
            for position, lemma in enumerate(sentence.lemmas):
                self.places[lemma].append((at, position))

    def words(self, part: Sequence[int]) -> list[Word]:
        return [word for at in sorted(part) for word in self.sentences[at].words]

    def slots(self, values: dict[int, float]) -> list[float]:
        """A value per sentence as a row of fixed width: for each part, the values of its first
        sentences and the largest of all. A sentence that is missing or has no value gets 0."""
        row: list[float] = []
        for part, width in zip(self.parts, (_HEADING, _FEWEST_MIDDLE, _TAIL), strict=True):
            found = [values.get(at, 0) for at in part]
            first = found[:width]
            padding = [0] * (width - len(first))
            row += [*first, *padding, max(found, default=0)]
        return row
