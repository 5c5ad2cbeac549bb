"""What can go wrong with the settings, an engine or a claim source is told in Arabic."""

import ast
import re
from pathlib import Path

import pytest

from stancehouse.claims.polling import PolledFeed
from stancehouse.dashboards.translation import message
from stancehouse.errors import InputError, PollError
from stancehouse.workspace import Workspace

CORE = Path(__file__).parents[2] / "core"
PLUGGED_IN = (
    *("configuring.py", "plugins.py", "watchdog.py", "engines/*.py", "feeds/*.py"),
    *("search/asking.py", "search/base.py", "search/metering.py", "search/services.py"),
    *("claims/feed.py", "claims/polling.py", "web/polling.py"),
)
OUR_ERRORS = ("InputError", "EngineError", "PollError")
FEEDS = """
from stancehouse.feeds import Feed

class Plain: ...

class Text(Feed):
    def claims(self): return "Oil rose"

class Numbers(Feed):
    def claims(self): return [1]

class Raising(Feed):
    def claims(self): return 1 / 0
"""


def english_left(text):
    told = message(text, "ar")
    assert re.search("[ء-ي]{2}", told), text
    return re.findall("[a-z]{2,} [a-z]{2,}", told)


def worded(argument):
    """A string as it is written in the code, with an X for each blank."""
    parts = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
    return "".join(part.value if isinstance(part, ast.Constant) else "X" for part in parts)


def error_messages(*patterns):
    trees = [ast.parse(path.read_bytes()) for one in patterns for path in CORE.glob(one)]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    errors = [call for call in calls if getattr(call.func, "id", None) in OUR_ERRORS]
    texts = {worded(argument) for error in errors for argument in error.args}
    return sorted(text for text in texts if re.search("[a-z] [a-z]", text))


def test_every_mistake_in_a_table_of_the_settings_has_its_arabic():
    mistakes = [text for text in error_messages("settings.py") if re.match(r"X[\w.]*: [a-z]", text)]
    assert "X: give either kind or class" in mistakes
    for mistake in mistakes:
        assert english_left(f"stancehouse.toml: {mistake}. See docs/settings.md.") == [], mistake


def test_every_failure_of_an_engine_or_a_source_has_its_arabic():
    failures = error_messages(*PLUGGED_IN)
    assert "its class has no method find" in failures
    # A table's own mistakes are made of parts, which the test below puts together.
    failures.remove("X.X. The table takes X")
    causes = [text.rstrip(".") for text in failures if not text.startswith("The source")]
    of_sources = [f"The source wire failed: {cause}." for cause in causes]
    of_partial_polls = [f"{text} What it sent before that is kept." for text in of_sources]
    for text in (*failures, *of_sources, *of_partial_polls):
        assert english_left(text) == [], text


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("publishers.wire = {}", "publishers.wire.url"),
        ("sources.wire.no_such = 1", "sources.wire.no_such"),
        ("sources.wire = { class = 'mine:Text', no_such = 1 }", "sources.wire.no_such"),
        ("sources.wire.class = 'mine:Plain'", "mine:Plain"),
        ("sources.wire.class = 'mine:Text'", "str"),
        ("sources.wire.class = 'mine:Numbers'", "int"),
        ("sources.wire.class = 'mine:Raising'", "ZeroDivisionError"),
    ],
)
def test_a_real_failure_is_told_in_arabic_and_names_its_cause(tmp_path, line, named):
    workspace = Workspace(tmp_path)
    workspace.settings_file.write_text(line)
    workspace.plugins.mkdir()
    (workspace.plugins / "mine.py").write_text(FEEDS)
    with pytest.raises((InputError, PollError)) as raised:
        PolledFeed("wire", workspace).poll()
    assert english_left(str(raised.value)) == []
    assert named in message(str(raised.value), "ar")
