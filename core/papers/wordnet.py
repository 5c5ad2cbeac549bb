"""Lemmas and hypernyms from WordNet's database files, as wndb(5) describes them.

NLTK's reader needs files that Debian's `wordnet-base` leaves out.
"""

from pathlib import Path

from stancehouse.errors import ModelUnavailableError

_NOUN_ENDINGS = (
    *(("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z")),
    *(("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y")),
)
_HYPERNYM_POINTERS = ("@", "@i")


class WordNet:
    def __init__(self, folder: Path) -> None:
        try:
            self._first_synsets = {
                part: _first_synsets(folder / f"index.{part}") for part in ("noun", "verb")
            }
            self._data = {part: (folder / f"data.{part}").read_bytes() for part in ("noun", "verb")}
            irregular = map(str.split, (folder / "noun.exc").read_text("ascii").splitlines())
            self._irregular = {word: bases for word, *bases in irregular}
        except (OSError, ValueError, IndexError):
            raise ModelUnavailableError(
                f"WordNet is not in {folder}. Install Debian's wordnet-base, or set `wordnet` under"
                " [papers] to the folder that holds its index.noun."
            ) from None

    def lemma(self, word: str) -> str:
        """The shortest noun of which the word is a form, or else the word."""
        bases = self._irregular.get(word) or [
            word.removesuffix(ending) + base
            for ending, base in _NOUN_ENDINGS
            if word.endswith(ending)
        ]
        known = [base for base in (word, *bases) if base in self._first_synsets["noun"]]
        return min(known, key=len, default=word)

    def _synset(self, part: str, offset: int) -> tuple[list[str], list[str]]:
        """Its words, and the fields that follow them."""
        data = self._data[part]
        fields = data[offset : data.index(b"|", offset)].decode().split()
        end = 4 + 2 * int(fields[3], 16)
        return fields[4:end:2], fields[end:]

    def hypernyms(self, lemma: str, part: str) -> list[str]:
        """The words of the hypernyms of the first sense of a `noun` or `verb`."""
        if (offset := self._first_synsets[part].get(lemma)) is None:
            return []
        _, fields = self._synset(part, offset)
        pointers = (fields[at : at + 2] for at in range(1, 4 * int(fields[0]), 4))
        return [
            word
            for symbol, target in pointers
            if symbol in _HYPERNYM_POINTERS
            for word in self._synset(part, int(target))[0]
        ]


def _first_synsets(index: Path) -> dict[str, int]:
    # The licence's lines are indented. An entry ends with its synsets, the commonest first.
    entries = (line.split() for line in index.read_text("utf-8").splitlines() if line[0] != " ")
    return {fields[0]: int(fields[-int(fields[2])]) for fields in entries}
