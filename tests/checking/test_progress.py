"""Every transition of a claim's progress and status, as a table."""

import pytest

from stancehouse.checking.progress import (
    PAGE_RETRIES,
    Attempt,
    Coverage,
    Progress,
    UnreadPage,
    after,
    status_of,
)
from stancehouse.reasons import reason

NONE, INCOMPLETE, PARTIAL, COMPLETE = Coverage
DEAD, SLOW = UnreadPage("HTTP 404", False), UnreadPage("HTTP 503", True)
DOWN = [reason("engine_failed", "tavily", "failed", "HTTP 500")]
ATTEMPTS = {
    "answered": Attempt(pages=20),
    "nothing found": Attempt(),
    "a few dead links": Attempt(pages=20, unread=[DEAD] * 10),
    "a slow page": Attempt(pages=20, unread=[SLOW]),
    "mostly unreadable": Attempt(pages=20, unread=[DEAD] * 19),
    "one dead link": Attempt(pages=1, unread=[DEAD]),
    "engine down": Attempt(failures=DOWN),
    "engine down, with news": Attempt(failures=DOWN, found_more=True),
    "blocked": Attempt(blocker=reason("no_claim_date")),
}
# The coverage after each attempt, from none, incomplete, partial and complete; then the retry.
TRANSITIONS = {
    "answered": ([COMPLETE] * 4, False, None),
    "nothing found": ([COMPLETE] * 4, False, None),
    "a few dead links": ([COMPLETE] * 4, False, None),
    "a slow page": ([PARTIAL] * 4, True, "pages_delayed"),
    "mostly unreadable": ([INCOMPLETE, INCOMPLETE, PARTIAL, COMPLETE], True, "pages_unread"),
    "one dead link": ([INCOMPLETE, INCOMPLETE, PARTIAL, COMPLETE], True, "no_page_read"),
    "engine down": ([INCOMPLETE, INCOMPLETE, PARTIAL, COMPLETE], True, "engine_failed"),
    "engine down, with news": ([INCOMPLETE, INCOMPLETE, PARTIAL, PARTIAL], True, "engine_failed"),
    "blocked": ([NONE] * 4, True, "no_claim_date"),
}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_an_attempt_moves_each_coverage_as_the_table_says(name):
    coverages, retry, problem = TRANSITIONS[name]
    moved = [after(Progress(coverage, attempts=2), ATTEMPTS[name]) for coverage in Coverage]
    assert [progress.coverage for progress in moved] == coverages
    assert {(one.retry, one.attempts) for one in moved} == {(retry, 3 if retry else 0)}
    assert {one.problems[0].code if one.problems else None for one in moved} == {problem}


@pytest.mark.parametrize("name", ["a slow page", "mostly unreadable", "one dead link"])
def test_pages_are_given_up_after_their_retries_however_long_an_engine_was_down(name):
    progress = Progress()
    for attempt in ["engine down"] * 9 + [name] * PAGE_RETRIES:
        progress = after(progress, ATTEMPTS[attempt])
        assert progress.retry
    progress = after(progress, ATTEMPTS[name])
    assert (progress.coverage, progress.retry) == (PARTIAL, False)
    assert progress.problems


@pytest.mark.parametrize(
    ("verdict", "has_evidence", "statuses"),
    [
        ("supported", True, ["pending", "checked", "checked", "checked"]),
        ("refuted", True, ["pending", "checked", "checked", "checked"]),
        ("disputed", True, ["pending", "checked", "checked", "checked"]),
        ("unverified", True, ["pending", "pending", "checked", "checked"]),
        ("unverified", False, ["pending", "pending", "checked", "checked"]),
        (None, True, ["pending", "needs_editor", "needs_editor", "needs_editor"]),
        (None, False, ["pending", "pending", "needs_editor", "needs_editor"]),
    ],
)
def test_a_verdict_is_published_only_if_the_coverage_bears_it(verdict, has_evidence, statuses):
    assert [status_of(verdict, has_evidence, Progress(one)) for one in Coverage] == statuses
    after_an_error = [Progress(one, (reason("error", "ValueError"),)) for one in Coverage]
    assert [status_of(verdict, has_evidence, one) for one in after_an_error] == [
        "failed" if status == "pending" else status for status in statuses
    ]
