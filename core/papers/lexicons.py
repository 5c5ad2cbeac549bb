"""The word lists that Masood and Aker's features read, from a folder of the user's."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from stancehouse.errors import ModelUnavailableError
from stancehouse.files.decoding import read_text
from stancehouse.ids import content_id
from stancehouse.text.normalise import normalise, words

_WHERE = "docs/papers.md says where to get the lexicons."
Links = dict[str, set[str]]


def _lines(folder: Path, name: str) -> list[str]:
    found = [path for path in sorted(folder.rglob("*")) if path.name.lower() == name]
    if not found:
        raise ModelUnavailableError(f"The lexicon {name} is not under {folder}. {_WHERE}")
    lines = (line.strip() for line in read_text(found[0]).splitlines())
    entries = [line for line in lines if words(line) and line[0] not in "#%"]
    if not entries:
        raise ModelUnavailableError(f"The lexicon {found[0]} is empty. {_WHERE}")
    return entries


def _entries(folder: Path, *names: str) -> frozenset[str]:
    return frozenset(" ".join(words(line)) for name in names for line in _lines(folder, name))


def _links(folder: Path, *names: str) -> Links:
    links = defaultdict(set)
    for name in names:
        for line in _lines(folder, name):
            pair = normalise(line).replace(",", " ").replace(";", " ").replace('"', " ").split()
            if len(pair) != 2:
                raise ModelUnavailableError(
                    f"The lexicon {name} must have two words a line, and has {line[:60]!r}."
                )
            links[pair[0]].add(pair[1])
            links[pair[1]].add(pair[0])
    return dict(links)


@dataclass(frozen=True)
class Lexicons:
    biased: frozenset[str]
    discussing: frozenset[str]
    paraphrases: Links
    antonyms: Links

    @property
    def version(self) -> str:
        links = [
            {word: sorted(others) for word, others in one.items()}
            for one in (self.paraphrases, self.antonyms)
        ]
        return content_id(sorted(self.biased), sorted(self.discussing), links)

    @classmethod
    def read(cls, folder: Path | None) -> "Lexicons":
        if folder is None:
            raise ModelUnavailableError(
                "The bias lexicon and PPDB are missing. Name their folder with --lexicons, or as"
                f" `lexicons` under [papers]. {_WHERE}"
            )
        return cls(
            _entries(folder, "npov_lexicon.txt"),
            _entries(folder, "hedges_hyland2005.txt", "report_verbs.txt"),
            _links(folder, "ppdb_synonyms.txt"),
            _links(folder, "ppdb_antonyms.txt", "wordnet_antonyms.txt"),
        )
