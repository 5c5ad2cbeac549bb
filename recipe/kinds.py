"""Draws training examples, a kind at a time. docs/model-card.md says what each kind teaches."""

import random
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import polars as pl

from recipe.denials import reported_page
from recipe.edits import edited
from recipe.example import Example
from recipe.frames import FRAMES, framed, framed_page
from recipe.neighbours import Neighbour
from recipe.pools import Pools, Statement
from recipe.press import covering_page
from recipe.stories import LANGUAGES, Page, Story
from stancehouse.text.language import script_language
from stancehouse.text.sentences import split_sentences
from stancehouse.verdict.denials import carry_denials

Item = TypeVar("Item")
# By the word vectors' cosine. Above the first, two texts may tell one story. Below the second,
# they are not even on one matter.
_SAME_STORY = 0.72
_SAME_MATTER = 0.58
_ACROSS_SHARE = 0.25
_FORWARD_SHARE = 0.25
_TWIN_SHARE = 0.4
_ARABIC_SHARE = 0.7
_LONG_PAGE_WORDS = 45
_FRAMED_RESTATEMENT_SHARE = 0.58
_FINDINGS = {
    "deny_back": "disagree",
    "confirm_back": "agree",
    "other_denial": "agree",
    "open_back": "discuss",
}
_FINDING_WEIGHTS = (5, 2, 2, 1)
_OPPOSITE = {"agree": "disagree", "disagree": "agree"}
_WRITTEN_LABELS = {
    "agree": "agree",
    "disagree": "disagree",
    "other_event": "unrelated",
    "silent": "neutral",
}


def _near_label(near: Neighbour) -> str:
    return "unrelated" if near.cosine < _SAME_MATTER else "neutral"


class Kinds:
    """Each public method draws one example, or None if its draw came to nothing."""

    def __init__(self, pools: Pools, seed: int) -> None:
        self._pools, self._rng = pools, random.Random(seed)
        self._decks: dict[Hashable, list[int]] = defaultdict(list)
        self._rows: dict[str, list[Example]] = {}

    def draw(self, mix: Mapping[str, int]) -> list[Example]:
        """`mix` counts the examples of each kind. `fnc discuss` calls `fnc` with `discuss`."""
        examples: list[Example] = []
        for kind, count in mix.items():
            method, *arguments = kind.split()
            wanted = len(examples) + count
            while len(examples) < wanted:
                if example := getattr(self, method)(*arguments):
                    examples.append(example)
        return examples

    def _deal(self, name: Hashable, items: Sequence[Item]) -> Item:
        """An item at random. None comes twice before all have come once."""
        if not self._decks[name]:
            self._decks[name] = self._rng.sample(range(len(items)), len(items))
        return items[self._decks[name].pop()]

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _filler(self, language: str, most: int) -> list[str]:
        page = self._rng.choice(self._pools.pages[language])
        start = self._rng.randrange(len(page))
        sentences = page[start : start + self._rng.randint(0, most)]
        if self._chance(0.3):
            sentences.append(self._rng.choice(FRAMES[language]["boilerplate"]))
        return sentences

    def _page(
        self, claim: str, sentences: list[str], label: str, marked: list[int], buried: float
    ) -> Example:
        """With the chance `buried`, the sentences lie among a real article's."""
        if not self._chance(buried):
            return Example.of_sentences(claim, sentences, label, marked)
        language = script_language(" ".join(sentences))
        before, after = self._filler(language, 1), self._filler(language, 2)
        moved = [at + len(before) for at in marked]
        return Example.of_sentences(claim, [*before, *sentences, *after], label, moved)

    def _labelled(self, name: str, rows: pl.DataFrame, stance: str | None = None) -> Example:
        if name not in self._rows:
            chosen = rows.filter(stance=stance) if stance else rows
            listed = chosen.select("claim", "document", "stance").rows()
            self._rows[name] = [Example(*row) for row in listed]
        return self._deal(name, self._rows[name])

    def public(self, name: str) -> Example:
        if name not in self._rows:
            self._rows[name] = [
                Example(row["claim"], row["document"], row["label"])
                for row in self._pools.records(name)
                # These two sets call a partly true claim `discuss`.
                if row["label"] != "discuss" or name not in ("politihop", "wice")
            ]
        return self._deal(name, self._rows[name])

    def ans(self) -> Example:
        return self._labelled("ans", self._pools.ans)

    def fnc(self, stance: str) -> Example:
        if stance == "unrelated":
            return self._labelled("hard fnc", self._pools.hard_fnc)
        return self._labelled(f"fnc {stance}", self._pools.fnc, stance)

    def _story_claim(self, story: Story, page: Page) -> tuple[str, str, list[int]]:
        """One of a story's claims, with the page's stance towards it and its rationale."""
        across = self._chance(_ACROSS_SHARE)
        language = next(name for name in LANGUAGES if (name != page.language) == across)
        if story.twin and page.twin_stance and self._chance(_TWIN_SHARE):
            return story.twin[language], page.twin_stance, []
        wording = story.forward if self._chance(_FORWARD_SHARE) else story.claim
        return wording[language], page.stance, page.rationale

    @cached_property
    def _pages(self) -> list[tuple[Story, Page]]:
        return [(story, page) for story in self._pools.stories for page in story.pages]

    @cached_property
    def _long_pages(self) -> dict[str, list[tuple[Story, Page]]]:
        by_stance = defaultdict(list)
        for story, page in self._pages:
            if len(" ".join(page.sentences).split()) >= _LONG_PAGE_WORDS:
                by_stance[page.stance].append((story, page))
        return by_stance

    def _story_page(self, story: Story, page: Page, buried: float) -> Example:
        claim, stance, marked = self._story_claim(story, page)
        return self._page(claim, page.sentences, stance, marked, buried)

    def story(self) -> Example:
        return self._story_page(*self._deal("story", self._pages), buried=0.15)

    def long_story(self, stance: str) -> Example:
        """One of the stories' longer pages with that stance."""
        story, page = self._deal(("long story", stance), self._long_pages[stance])
        return self._story_page(story, page, buried=0.5)

    def contrast(self) -> Example:
        """A model-written page, with one of its many claims that differ in small ways."""
        return self._page(*self._deal("contrast", self._pools.contrasts), buried=0.35)

    def reported(self) -> Example:
        """A model-written report of a claim, with a denial of it or of a side matter."""
        report = self._deal("reported", self._pools.reports)
        return self._page(report.claim, *reported_page(report, self._rng), buried=0.15)

    def coverage(self) -> Example:
        """A model-written headline or sentence on a claim, alone or among others on its story."""
        line = self._deal("coverage", self._pools.coverage)
        return self._page(line.coverage.claim, *covering_page(line, self._rng), buried=0.25)

    def denied_inference(self) -> Example:
        """A real statement as the claim, and after it a denial of what follows from it."""
        follows, said = self._deal("inference", self._pools.inferences)
        lines = [framed("bare", said, self._rng), framed("deny_inline", follows, self._rng)]
        return self._page(said, lines, "contested", [], buried=0.15)

    def wording(self) -> Example:
        """One wording of a story's claim against another, or against its look-alike."""
        story = self._deal("wording", self._pools.stories)
        if story.twin and self._chance(0.5):
            one = self._rng.choice([*story.claim.values(), *story.forward.values()])
            pair = [one, story.twin[self._rng.choice(LANGUAGES)]]
            return Example(*self._rng.sample(pair, 2), "not_agree")
        # A forward may add to its claim, so it is never the one that must follow.
        claim = story.claim[self._rng.choice(LANGUAGES)]
        return Example(
            claim, self._rng.choice([*story.claim.values(), *story.forward.values()]), "agree"
        )

    def stranger(self) -> Example:
        """A story's claim, with a page of another story."""
        story, other = self._rng.sample(self._pools.stories, 2)
        page = self._rng.choice(other.pages)
        claim = self._story_claim(story, page)[0]
        return Example.of_sentences(claim, page.sentences, "unrelated")

    def written(self) -> Example:
        row = self._deal("written", self._pools.written)
        kind, label = self._rng.choice(list(_WRITTEN_LABELS.items()))
        ours, theirs = self._rng.choices(LANGUAGES, k=2)
        return self._page(row[f"claim_{ours}"], [row[f"{kind}_{theirs}"]], label, [0], buried=0.2)

    def _statement(self) -> tuple[Statement, str]:
        """A statement, and the wording of a near one on another matter."""
        which = self._rng.randrange(len(self._pools.statements))
        statements = self._pools.statements[which]
        statement = self._deal(("statement", which), statements)
        near = self._pools.statement_neighbours[which].of(statement.said, _SAME_MATTER, 3)
        return statement, statements[self._rng.choice(near).at].said

    def frame(self) -> Example:
        (claim, said), other = self._statement()
        sentences, stance, marked = framed_page(said, other, self._rng)
        if self._chance(0.07):
            # A claim can itself be a denial.
            claim, stance = framed("deny_inline", claim, self._rng), _OPPOSITE.get(stance, stance)
        return self._page(claim, sentences, stance, marked, buried=0.3)

    def restatement(self) -> Example:
        """A short page that has the claim word for word: plainly, or inside any frame."""
        (claim, _), other = self._statement()
        if self._chance(_FRAMED_RESTATEMENT_SHARE):
            sentences, stance, marked = framed_page(claim, other, self._rng)
            return self._page(claim, sentences, stance, marked, buried=0.2)
        words = claim.rstrip(" .").split()
        if script_language(other) == script_language(claim):
            words += other.rstrip(" .").split()[: self._rng.choice((0, 0, 3, 6))]
        return self._page(claim, [" ".join(words) + "."], "agree", [0], buried=0.6)

    def edit(self) -> Example | None:
        """A statement against its claim, as it was or with one thing changed."""
        (claim, said), _ = self._statement()
        if not (changes := edited(claim, said, self._rng)):
            return None
        claim, label = (claim, "agree") if self._chance(0.25) else self._rng.choice(changes)
        return self._page(claim, [said], label, [0], buried=0.3)

    def own_article(self) -> Example:
        return self._labelled("news", self._pools.news)

    def edited_title(self) -> Example | None:
        article = self.own_article()
        if not (changes := edited(article.claim, article.document, self._rng)):
            return None
        claim, label = self._rng.choice(changes)
        return Example(claim, article.document, label)

    def near_article(self) -> Example | None:
        """A real title with a real article on a like event, as a search would bring it."""
        article = self.own_article()
        near = self._rng.choice(self._pools.news_neighbours.of(article.claim, _SAME_STORY, 3))
        document = self._pools.news["document"][near.at]
        if self._pools.news["claim"][near.at] == article.claim:
            return None
        return Example(article.claim, document, _near_label(near))

    def denying_article(self) -> Example:
        """A real article with a denial in it, against its own title or that of a like event."""
        article = self._labelled("denying news", self._pools.denying_news)
        # A title with no denial may only name the rumour that the article denies.
        if self._chance(0.5) and carry_denials([article.claim])[0]:
            return article
        near = self._rng.choice(self._pools.title_neighbours.of(article.claim, _SAME_STORY, 3))
        return Example(self._pools.news["claim"][near.at], article.document, _near_label(near))

    def real_denial(self) -> Example:
        return self._labelled("real denials", self._pools.real_denials)

    def framed_article(self) -> Example:
        """A real article with its own title, and inside it a line that says whether it is true."""
        article = self.own_article() if self._chance(_ARABIC_SHARE) else self.fnc("agree")
        sentences = [found.text for found in split_sentences(article.document)]
        heading = self._rng.choice(("ask", "bare", "rumour"))
        finding = self._rng.choices(list(_FINDINGS), _FINDING_WEIGHTS)[0]
        if finding == "other_denial":
            heading = "bare"
        at = self._rng.randint(1, min(2, len(sentences)))
        lines = [framed(heading, article.claim, self._rng), *sentences[:at]]
        if finding != "other_denial":
            lines.append(framed("points_back", article.claim, self._rng))
        marked = [0] if finding == "other_denial" else [len(lines)]
        lines += [framed(finding, article.claim, self._rng), *sentences[at : at + 1]]
        return Example.of_sentences(article.claim, lines, _FINDINGS[finding], marked)

    def buried_review(self) -> Example:
        """A real debunk's headline, with its rumour repeated, among a real article's sentences."""
        review = self.public("claimreview-ar")
        rumour = framed(self._rng.choice(("rumour", "bare")), review.claim, self._rng)
        return self._page(review.claim, [review.document, rumour], "disagree", [0], buried=0.8)

    def far_article(self) -> Example:
        """A story's claim, with a real article drawn at random."""
        story, language = self._rng.choice(self._pools.stories), self._rng.choice(LANGUAGES)
        claim = story.claim[self._rng.choice(LANGUAGES)]
        return Example.of_sentences(
            claim, self._rng.choice(self._pools.pages[language]), "unrelated"
        )

    def xnli(self) -> Example:
        """XNLI's pairs in Arabic, and across the two languages."""
        if "xnli" not in self._rows:
            self._rows["xnli"] = [
                Example(row[f"claim{ours}"], row[f"document{theirs}"], row["label"])
                for row in self._pools.records("xnli-ar")
                for ours, theirs in (("", ""), ("", "_en"), ("_en", ""))
            ]
        return self._deal("xnli", self._rows["xnli"])

    def translation(self) -> Example:
        """A real sentence, with a page in the other language that has its translation."""
        row = self._deal("translation", self._pools.translations)
        ours, theirs = self._rng.sample(LANGUAGES, 2)
        return self._page(row[ours], [row[theirs]], "agree", [0], buried=0.3)

    def tweet(self) -> Example:
        return self._deal("tweet", self._pools.tweets)
