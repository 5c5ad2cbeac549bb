"""The features of Masood and Aker's section 4, under the names of their Table 5."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

from stancehouse.papers.alignment import aligned, triple_entailments
from stancehouse.papers.article import SLOTS, Article, ParsedSentence, parts
from stancehouse.papers.parsing import Word
from stancehouse.papers.tokens import REFUTING, content_words, grams, is_kept
from stancehouse.papers.toolkit import Toolkit
from stancehouse.text.distinct import numbered
from stancehouse.text.normalise import words
from stancehouse.text.sentences import split_sentences

_PUNCTUATION = (".", ",", "!", "?", ":", ";", '"“”', "'‘’", "()", "-–—")
_REFUTING = frozenset().union(*REFUTING)
_BAG_SIZE = 500
_WIDTHS = {
    "H-Len": 1,
    "H-Q": 1,
    "Root-Dist": 2 * SLOTS,
    "Sentiments": SLOTS,
    "Sentence-Len": 6,
    "Punct": len(_PUNCTUATION),
    "Bias": 2,
    "Lemma Count": SLOTS + 1,
    "Ch-Grams": 3 * SLOTS,
    "N-Grams": 4 * SLOTS,
    "Cos-Sim": SLOTS,
    "W2Vec-Sim": 3,
    "Hyp-Sim": 2,
    "W-Overlap": 2,
    "PPDB": SLOTS,
    "Neg": SLOTS + 1,
    "SVO": 27,
}
Blocks = dict[str, np.ndarray]
_Row = dict[str, Sequence[float]]


def _nearness(sentence: ParsedSentence, cues: frozenset[str]) -> float:
    """1 for a cue at the root, less the deeper it lies, and 0 without one."""
    depths = [word.depth for word in sentence.words if word.lemma in cues or word.text in cues]
    return 1 / (1 + min(depths)) if depths else 0


def _biased(text: str, kit: Toolkit) -> int:
    return sum(word in kit.lexicons.biased for word in words(text))


def _meanings(stretches: list[list[Word]], kit: Toolkit) -> tuple[np.ndarray, np.ndarray]:
    """For each stretch of words, their mean vector and that of their hypernyms."""
    own = [content_words(" ".join(word.text for word in stretch)) for stretch in stretches]
    hypernyms = [
        [
            piece
            for word in stretch
            if word.part
            for piece in words(" ".join(kit.wordnet.hypernyms(word.lemma, word.part)))
        ]
        for stretch in stretches
    ]
    both = kit.vectors.means([*own, *hypernyms])
    return both[: len(own)], both[len(own) :]


def _of_article(article: Article, kit: Toolkit) -> _Row:
    sentences = article.in_parts.items()
    lengths = [[len(article.sentences[at].words) for at in part] or [0] for part in article.parts]
    return {
        "Root-Dist": [
            value
            for cues in (_REFUTING, kit.lexicons.discussing)
            for value in article.slots({at: _nearness(one, cues) for at, one in sentences})
        ],
        "Sentiments": article.slots(
            {at: kit.sentiment(one.text)["compound"] for at, one in sentences}
        ),
        "Sentence-Len": [value for part in lengths for value in (max(part), sum(part) / len(part))],
        "Punct": [sum(map(article.text.count, marks)) for marks in _PUNCTUATION],
    }


def _of_pair(headline: ParsedSentence, article: Article, kit: Toolkit) -> _Row:
    hits: dict[int, float] = {}
    products: dict[int, float] = {}
    for lemma, count in headline.counts.items():
        for at, _ in article.places.get(lemma, ()):
            hits[at] = hits.get(at, 0) + 1
            products[at] = products.get(at, 0) + count / headline.norm / article.sentences[at].norm

    def shared(kind: Callable[[ParsedSentence], list[set[str]]]) -> list[float]:
        return [
            value
            for length, ours in enumerate(kind(headline))
            for value in article.slots(
                {at: len(ours & kind(one)[length]) for at, one in article.in_parts.items()}
            )
        ]

    scores, negations = aligned(headline, article, kit.lexicons)
    return {
        "H-Len": [len(headline.words)],
        "H-Q": ["?" in headline.text],
        "Lemma Count": [*article.slots(hits), sum(hits.values())],
        "Ch-Grams": shared(lambda sentence: sentence.character_grams),
        "N-Grams": shared(lambda sentence: sentence.word_grams),
        "Cos-Sim": article.slots(products),
        "PPDB": article.slots(scores),
        "Neg": [*article.slots(negations), sum(negations.values())],
        "SVO": triple_entailments(headline, article, kit.lexicons),
    }


def _overlap(matcher: SequenceMatcher[str], headline: ParsedSentence) -> int:
    """The sum of the squared lengths of the longest runs of words that two texts share."""
    matcher.set_seq1([word.text for word in headline.words])
    return sum(run.size**2 for run in matcher.get_matching_blocks())


def _parsed(texts: list[str], kit: Toolkit) -> list[ParsedSentence]:
    return list(map(ParsedSentence, texts, kit.parser.parse(texts)))


def _rows(pairs: pl.DataFrame, kit: Toolkit) -> np.ndarray:
    claims, claim_rows = numbered(pairs["claim"])
    headlines = _parsed(claims, kit)
    meanings, hypernyms = _meanings([headline.words for headline in headlines], kit)
    bias = cache(lambda text: _biased(text, kit))
    # Looked up together, new words are encoded in full batches.
    kit.vectors.learn(word for text in pairs["document"].unique() for word in content_words(text))
    result = np.empty((pairs.height, sum(_WIDTHS.values())), np.float32)
    for text, rows in pairs.with_row_index().group_by("document").agg("index").iter_rows():
        article = Article(text, _parsed([one.text for one in split_sentences(text)], kit))
        stretches = [article.words(part) for part in article.parts]
        own, (its_meanings, its_hypernyms) = _of_article(article, kit), _meanings(stretches, kit)
        ends = [SequenceMatcher(b=[w.text for w in end], autojunk=False) for end in stretches[::2]]
        for at, claim in zip(rows, claim_rows[rows], strict=True):
            headline = headlines[claim]
            row = own | _of_pair(headline, article, kit)
            row["Bias"] = [bias(headline.text), bias(text)]
            row["W2Vec-Sim"] = its_meanings @ meanings[claim]
            row["Hyp-Sim"] = its_hypernyms[::2] @ hypernyms[claim]
            row["W-Overlap"] = [_overlap(end, headline) for end in ends]
            result[at] = [value for name in _WIDTHS for value in row[name]]
    return result


@lru_cache(maxsize=5_000)
def _grams_of_ends(document: str) -> list[str]:
    sentences = split_sentences(document)
    heading, _, tail = parts(len(sentences))
    found = [words(sentences[at].text) for at in {*heading, *tail}]
    every = (gram for sentence in found for length in (1, 2) for gram in grams(sentence, length))
    return [gram for gram in every if all(map(is_kept, gram.split()))]


class MasoodFeatures:
    """Masood and Aker's features.

    Only the bag of words is fitted: the commonest grams of the training articles' ends.
    """

    def __init__(self, train: pl.DataFrame, kit: Toolkit) -> None:
        self._kit = kit
        self._bag = CountVectorizer(analyzer=_grams_of_ends, max_features=_BAG_SIZE, binary=True)
        self._bag.fit(train["document"].unique().sort())

    def of(self, pairs: pl.DataFrame) -> Blocks:
        rows = self._kit.per_pair("masood", pairs, lambda new: _rows(new, self._kit))
        blocks = np.hsplit(rows, np.cumsum(list(_WIDTHS.values()))[:-1])
        documents, places = numbered(pairs["document"])
        bag = self._bag.transform(documents).toarray().astype(np.float32)[places]
        return dict(zip(_WIDTHS, blocks, strict=True)) | {"BoW": bag}
