"""The labelled rows and the texts that examples are drawn from, for the reader or for the heads."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import polars as pl

from recipe import public
from recipe.denials import Report, reports
from recipe.example import Example
from recipe.neighbours import Neighbours
from recipe.press import Line, coverage_lines
from recipe.public import Record, is_for_heads
from recipe.stories import LANGUAGES, Contrast, Story, contrasts, statements, stories
from recipe.tweets import matching_examples
from stancehouse.evaluation.folds import claim_groups
from stancehouse.similarity.reading import read
from stancehouse.text.sentences import split_sentences
from stancehouse.verdict.denials import carry_denials

_STATEMENT_WORDS = range(5, 24)
_TRANSLATION_WORDS = range(5, 36)
_TITLE_IN_TEXT = 0.4
_DENIED = r"\b(?:[يت]نفي|[يت]كذّ?ب|[يت]فنّ?د) (?:خبر |أنباء عن |إشاعة |صحة )?([^:.،]+)$"
_GOES_ON = r"\bو[يت]\w{3,}|^ما "


class Statement(NamedTuple):
    """A claim, and a wording that a page could give it."""

    claim: str
    said: str


class Pools:
    """The two sides share no story or rumour, so the heads meet the reader's true errors."""

    def __init__(self, for_heads: bool) -> None:
        self._for_heads = for_heads

    def _ours(self, group: str) -> bool:
        return is_for_heads(group) == self._for_heads

    def records(self, name: str) -> list[Record]:
        return [row for row in public.records(name) if self._ours(row.get("group") or row["claim"])]

    @cached_property
    def stories(self) -> list[Story]:
        return [story for story in stories() if self._ours(story.claim["en"])]

    @cached_property
    def written(self) -> list[Record]:
        return [row for row in statements() if self._ours(row["claim_en"])]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return [one for one in contrasts() if self._ours(one.sentences[0])]

    @cached_property
    def reports(self) -> list[Report]:
        return [report for report in reports() if self._ours(report.claim)]

    @cached_property
    def coverage(self) -> list[Line]:
        return [line for line in coverage_lines() if self._ours(line.coverage.claim)]

    @cached_property
    def inferences(self) -> list[Statement]:
        """Short statements, each as `said`, with a `claim` that follows from it."""
        rows = self._ans_paraphrases()
        rows += self._paraphrases("arentail") + self._paraphrases("nyu-nli-wiki")
        return [row for row in rows if len(row.said.split()) in _STATEMENT_WORDS]

    @cached_property
    def translations(self) -> list[Record]:
        rows = [row for name in public.PARALLEL for row in public.records(name)]
        short = [row for row in rows if len(row["en"].split()) in _TRANSLATION_WORDS and row["ar"]]
        return [row for row in short if self._ours(row["en"])]

    @cached_property
    def tweets(self) -> list[Example]:
        return [one for one in matching_examples() if self._ours(one.document)]

    @cached_property
    def ans(self) -> pl.DataFrame:
        rows = public.ans_train()
        return rows.filter(pl.Series(map(self._ours, rows["document"])))

    @cached_property
    def fnc(self) -> pl.DataFrame:
        """A rumour's every headline and article is on one side."""
        rows = public.fnc_train()
        rows = rows.with_columns(group=claim_groups(rows))
        names = rows.select(pl.col("claim").min().over("group")).to_series()
        rows = rows.filter(pl.Series(map(self._ours, names))).drop("group")
        own = rows.filter(pl.col("stance") != "unrelated")["document"].unique()
        return rows.filter(pl.col("document").is_in(own.implode()))

    @cached_property
    def hard_fnc(self) -> pl.DataFrame:
        """The eighth of the unrelated pairs that look most related."""
        rows = self.fnc.filter(stance="unrelated")
        rows = rows.sample(min(rows.height, 24_000), seed=0)
        reading = read(rows).with_meaning()
        best = reading.per_pair(reading.sentences.filter(rank=0).select("pair", "score"))
        return rows.filter(best["score"] >= best["score"].quantile(0.875))

    @cached_property
    def news(self) -> pl.DataFrame:
        """Arabic articles whose text plainly says what their title, the `claim`, does."""
        rows = [
            {"claim": row["title"], "document": row["text"]}
            for row in public.records("news-ant")
            if self._ours(row["title"]) and len(row["title"].split()) in _STATEMENT_WORDS
        ]
        frame = pl.DataFrame(rows).filter(~pl.col("claim").str.contains(r"[?؟]|\.\.|فيديو|صور"))
        reading = read(frame)
        best = reading.per_pair(reading.sentences.filter(rank=0).select("pair", "relevance"))
        plain = frame.filter(best["relevance"] >= _TITLE_IN_TEXT)
        return plain.with_columns(stance=pl.lit("agree"))

    @cached_property
    def denying_news(self) -> pl.DataFrame:
        """The articles in which someone denies something."""
        return self.news.filter(carry_denials(self.news["document"].to_list()))

    @cached_property
    def real_denials(self) -> pl.DataFrame:
        """Real articles and headlines that say "X denies Y", each with Y as its `claim`."""
        articles = [
            (row["title"], f"{row['title']}\n{row['text']}")
            for row in public.records("news-ant")
            if self._ours(row["title"])
        ]
        headlines = {*self.ans["document"], *(row["document"] for row in self.records("arentail"))}
        rows = [*articles, *((headline, headline) for headline in sorted(headlines))]
        frame = pl.DataFrame(rows, schema=["claim", "document"], orient="row")
        denied = frame.with_columns(pl.col("claim").str.extract(_DENIED), stance=pl.lit("disagree"))
        claim = pl.col("claim").str
        return denied.filter(claim.count_matches(" ") >= 2, ~claim.contains(_GOES_ON))

    @cached_property
    def title_neighbours(self) -> Neighbours:
        return Neighbours(self.news["claim"].to_list())

    @cached_property
    def news_neighbours(self) -> Neighbours:
        return Neighbours(self.news["document"].to_list())

    @cached_property
    def pages(self) -> dict[str, list[list[str]]]:
        """By language, the sentences of real articles."""
        texts = {
            "ar": self.news["document"].head(2_000),
            "en": self.fnc["document"].unique().sort(),
        }
        return {
            language: [[found.text for found in split_sentences(text)] for text in documents]
            for language, documents in texts.items()
        }

    def _ans_paraphrases(self) -> list[Statement]:
        agreeing = self.ans.filter(stance="agree")
        return [Statement(*row) for row in agreeing["claim", "document"].rows()]

    def _paraphrases(self, name: str) -> list[Statement]:
        agreeing = [row for row in self.records(name) if row["label"] == "agree"]
        return [Statement(row["claim"], row["document"]) for row in agreeing]

    @cached_property
    def statements(self) -> list[list[Statement]]:
        """Several lists, each with its pages' wordings in one language."""
        headlines = self.fnc["claim"].unique().sort()
        rumours = [row["claim"] for row in self.records("claimreview-ar")]
        translated = [row for row in public.records("parallel-pud") if self._ours(row["en"])]
        lists = [
            self._ans_paraphrases(),
            self._paraphrases("arentail"),
            [Statement(text, text) for text in (*rumours, *self.news["claim"].head(1_000))],
            self._paraphrases("vitaminc")[::8],
            self._paraphrases("fever-symmetric") + self._paraphrases("nyu-nli-wiki"),
            [Statement(text, text) for text in headlines if not set(text) & set("?:")],
        ]
        for said, other in (LANGUAGES, LANGUAGES[::-1]):
            lists.append([Statement(row[other], row[said]) for row in translated])
            lists.append(
                [
                    Statement(row[f"claim_{language}"], row[f"agree_{said}"])
                    for row in self.written
                    for language in LANGUAGES
                ]
            )
        return [
            [item for item in items if len(item.said.split()) in _STATEMENT_WORDS]
            for items in lists
        ]

    @cached_property
    def statement_neighbours(self) -> list[Neighbours]:
        return [Neighbours([item.said for item in items]) for items in self.statements]

    def texts(self, public_sets: Iterable[str]) -> list[str]:
        """Every claim and document on this side, with those of the named public sets."""
        sides = ("claim", "document")
        frames = (self.fnc, self.ans, self.news, self.real_denials)
        texts = {text for frame in frames for side in sides for text in frame[side].unique()}
        texts |= {row[side] for name in public_sets for row in self.records(name) for side in sides}
        xnli_sides = (*sides, "claim_en", "document_en")
        texts |= {row[side] for row in self.records("xnli-ar") for side in xnli_sides}
        texts |= {text for items in self.statements for item in items for text in item}
        texts |= {text for row in self.written for text in row.values()}
        texts |= {row[language] for row in self.translations for language in LANGUAGES}
        texts |= {text for one in self.tweets for text in (one.claim, one.document)}
        texts |= {text for one in self.contrasts for text in (one.claim, " ".join(one.sentences))}
        texts |= {report.claim for report in self.reports}
        texts |= {text for line in self.coverage for text in (line.coverage.claim, line.text)}
        for story in self.stories:
            texts |= {*story.claim.values(), *story.forward.values(), *(story.twin or {}).values()}
            texts |= {" ".join(page.sentences) for page in story.pages}
        return sorted(texts)
