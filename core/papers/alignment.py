"""Masood and Aker's features that match a headline's words to a sentence's, through PPDB."""

from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from stancehouse.papers.article import Article, ParsedSentence
from stancehouse.papers.lexicons import Lexicons

# The subset of PPDB has no scores, so each kind of link has one.
_SAME, _PARAPHRASE, _ANTONYM = 1.0, 0.5, 0.25
_NOTHING: frozenset[str] = frozenset()


def _best_alignment(links: dict[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The Kuhn-Munkres choice among scored links, in which no word is used twice."""
    if len(links) == 1:
        return list(links)
    rows, columns = zip(*links, strict=True)
    scores = np.zeros((max(rows) + 1, max(columns) + 1))
    scores[rows, columns] = list(links.values())
    chosen = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return [link for link in chosen if link in links]


def aligned(
    headline: ParsedSentence, article: Article, lexicons: Lexicons
) -> tuple[dict[int, float], dict[int, float]]:
    """By sentence: the alignment's score, and how many aligned words negate each other."""
    links: dict[int, dict[tuple[int, int], float]] = defaultdict(dict)
    for position, lemma in enumerate(headline.lemmas):
        for score, others in (
            (_ANTONYM, lexicons.antonyms.get(lemma, _NOTHING)),
            (_PARAPHRASE, lexicons.paraphrases.get(lemma, _NOTHING)),
            (_SAME, {lemma}),
        ):
            for other in article.places.keys() & others:
                for at, place in article.places[other]:
                    links[at][position, place] = score
    scores: dict[int, float] = {}
    negations: dict[int, float] = {}
    for at, found in links.items():
        content, chosen = article.sentences[at].content, _best_alignment(found)
        scores[at] = sum(map(found.__getitem__, chosen)) / min(len(headline.lemmas), len(content))
        negations[at] = sum(
            headline.content[ours].negated ^ content[its].negated ^ (found[ours, its] == _ANTONYM)
            for ours, its in chosen
        )
    return scores, negations


def triple_entailments(
    headline: ParsedSentence, article: Article, lexicons: Lexicons
) -> list[float]:
    """By part and by subject, verb and object: how many sentences have one that is the same as
    the headline's, a paraphrase of it, or its antonym."""
    row: list[float] = []
    for role in range(3):
        same = {triple[role] for triple in headline.triples} - {""}
        linked = (
            {other for lemma in same for other in links.get(lemma, _NOTHING)}
            for links in (lexicons.paraphrases, lexicons.antonyms)
        )
        for wanted in (same, *linked):
            has = {
                at
                for at, sentence in (article.in_parts.items() if wanted else ())
                if any(triple[role] in wanted for triple in sentence.triples)
            }
            row += [len(has.intersection(part)) for part in article.parts]
    return row
