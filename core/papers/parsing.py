"""English sentences, parsed by spaCy and cut down to what the features read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from stancehouse.errors import ModelUnavailableError
from stancehouse.text.normalise import normalise

_PARTS_OF_SPEECH = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb"}
_SUBJECTS = ("nsubj", "nsubjpass")
_OBJECTS = ("dobj", "attr", "acomp", "oprd")


class Word(NamedTuple):
    """A word of a parsed sentence.

    `part` is `noun`, `verb` or empty. `depth` is the distance from the sentence's root.
    """

    text: str
    lemma: str
    part: str
    depth: int
    negated: bool


class Parse(NamedTuple):
    """A parsed sentence.

    `triples` are lemmas of subject, verb and object. The last may be empty.
    """

    words: list[Word]
    triples: list[tuple[str, str, str]]


def _reduced(parsed: Any) -> Parse:
    words, triples = [], []
    for token in parsed:
        if token.is_punct or token.is_space:
            continue
        children = {child.dep_: normalise(child.lemma_) for child in token.children}
        negated = "neg" in children or children.get("det") == "no"
        part, depth = _PARTS_OF_SPEECH.get(token.pos_, ""), sum(1 for _ in token.ancestors)
        if lemma := normalise(token.lemma_):
            words.append(Word(normalise(token.text), lemma, part, depth, negated))
        subject, target = (
            next((children[role] for role in roles if role in children), "")
            for roles in (_SUBJECTS, _OBJECTS)
        )
        if subject:
            triples.append((subject, lemma, target))
    return Parse(words, triples)


class Parser:
    def __init__(self, spacy: Any, name: str) -> None:
        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except OSError:
            raise ModelUnavailableError(
                f"spaCy's parser {name} is not installed. Run `python -m spacy download"
                " en_core_web_sm`, or set `parser` under [papers] to its folder."
            ) from None
        self._known: dict[str, Parse] = {}

    def parse(self, sentences: Sequence[str]) -> list[Parse]:
        """Each sentence is parsed once, however often it is asked for."""
        new = [text for text in dict.fromkeys(sentences) if text not in self._known]
        parsed = self._pipeline.pipe((" ".join(text.split()) for text in new), batch_size=128)
        self._known.update(zip(new, map(_reduced, parsed), strict=True))
        return [self._known[text] for text in sentences]
