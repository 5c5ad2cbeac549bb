"""How far a claim's search has come, and what each attempt does to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from stancehouse.reasons import Reason, reason

# Pages that can't be read are asked for again this many times. Then the verdict does without them.
PAGE_RETRIES = 3


class Coverage(StrEnum):
    """How much of the evidence has been seen."""

    # The claim can't be searched for as it was asked, so it gets no verdict at all.
    NONE = "none"
    # What was found may decide the claim, but can't show that evidence is lacking.
    INCOMPLETE = "incomplete"
    # Any verdict may be given, and is marked partial.
    PARTIAL = "partial"
    COMPLETE = "complete"


@dataclass(frozen=True)
class Progress:
    """The default is that of a claim which was never searched for."""

    coverage: Coverage = Coverage.INCOMPLETE
    problems: tuple[Reason, ...] = ()
    retry: bool = True
    attempts: int = 0
    page_attempts: int = 0

    @property
    def has_failed(self) -> bool:
        """Whether the last attempt ended in an error of our own."""
        return any(problem.code == "error" for problem in self.problems)


class UnreadPage(NamedTuple):
    """A result that gave no document. If the cause is `transient`, it may load later."""

    cause: str
    transient: bool


@dataclass(frozen=True)
class Attempt:
    """One try at gathering a claim's evidence.

    `blocker` says why nothing could be asked. `failures` are those of engines, or an error. `pages`
    counts the results that had to be fetched, of which `unread` gave nothing.
    """

    blocker: Reason | None = None
    failures: Sequence[Reason] = ()
    pages: int = 0
    unread: Sequence[UnreadPage] = ()
    found_more: bool = False

    @property
    def is_mostly_unread(self) -> bool:
        return 2 * len(self.unread) > self.pages

    @property
    def page_problem(self) -> Reason | None:
        """What to say of its pages. A few that are refused for good are part of any search."""
        if self.is_mostly_unread and len(self.unread) == self.pages:
            return reason("no_page_read", self.unread[0].cause)
        if self.is_mostly_unread:
            return reason("pages_unread", len(self.unread), self.pages, self.unread[0].cause)
        delayed = sum(page.transient for page in self.unread)
        return reason("pages_delayed", delayed) if delayed else None


def _after_failure(earlier: Progress, attempt: Attempt) -> Coverage:
    """A failed attempt takes nothing from what earlier ones have seen."""
    if earlier.coverage in (Coverage.NONE, Coverage.INCOMPLETE):
        return Coverage.INCOMPLETE
    return Coverage.PARTIAL if attempt.found_more else earlier.coverage


def after(earlier: Progress, attempt: Attempt) -> Progress:
    """A claim's progress once an attempt is over."""
    attempts = earlier.attempts + 1
    if attempt.blocker:
        return Progress(Coverage.NONE, (attempt.blocker,), True, attempts)
    if attempt.failures:
        coverage = _after_failure(earlier, attempt)
        return Progress(coverage, tuple(attempt.failures), True, attempts, earlier.page_attempts)
    problem = attempt.page_problem
    if problem is None:
        return Progress(Coverage.COMPLETE, retry=False)
    if earlier.page_attempts >= PAGE_RETRIES:
        return Progress(Coverage.PARTIAL, (problem,), retry=False)
    coverage = _after_failure(earlier, attempt) if attempt.is_mostly_unread else Coverage.PARTIAL
    return Progress(coverage, (problem,), True, attempts, earlier.page_attempts + 1)


def status_of(verdict: str | None, has_evidence: bool, progress: Progress) -> str:
    """A claim's status, given what weighing found. A `verdict` of None asks for an editor."""
    weighed = "checked" if verdict else "needs_editor"
    unfinished = "failed" if progress.has_failed else "pending"
    if progress.coverage in (Coverage.COMPLETE, Coverage.PARTIAL):
        return weighed
    if progress.coverage == Coverage.NONE:
        return unfinished
    if verdict == "unverified" or not has_evidence:
        return unfinished
    return weighed
