"""Follows docs/tutorial.md as a reader would, and compares what is printed with what it shows."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin

import lxml.html
import requests

from stancehouse.settings import Settings

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
STEP = re.compile(
    r"""
    Save\ this\ as\ `(?P<file>[^`]+)`:\n\n```\w+\n(?P<content>.*?)```
    | ^\$\ (?P<command>[^\n]+)\n(?P<shown>.*?)(?=^\$\ |^```)
    | ^1\.\ Open\ (?P<clicks>.*?)\n\n
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Percentages, times, counts of commits, and the width of a table's rule.
VARYING = re.compile(r"\d+%|\S+ \d\d:\d\d UTC|Commits[^\n]*|─+")
ANY_FREE_PORTS = {"STANCEHOUSE_DASHBOARD__PORT": "0", "STANCEHOUSE_SERVE__PREFECT_PORT": "0"}


def comparable(output):
    """Each paragraph's lines in any order, since evidence is listed by its probability."""
    paragraphs = VARYING.sub("#", output).strip().split("\n\n")
    return [sorted(line.rstrip() for line in paragraph.splitlines()) for paragraph in paragraphs]


class Newcomer:
    """Someone with a folder, two terminals and a browser."""

    def __init__(self, folder, environment, stack):
        self.folder, self._stack = folder, stack
        self._terminal = {"cwd": folder, "env": environment, "encoding": "utf-8"}
        self._as_shown = {str(folder.parent): "…"}
        self.server = self.dashboard = None

    def type(self, command):
        """Runs a command, and returns its output with the tutorial's paths and ports."""
        program, *arguments = shlex.split(command)
        assert program == "stancehouse"
        words = [sys.executable, "-m", "stancehouse.cli", *arguments]
        printed = self._serve(words) if arguments == ["serve"] else self._run(words)
        for real, shown in self._as_shown.items():
            printed = printed.replace(real, shown)
        return printed

    def _run(self, words):
        done = subprocess.run(words, capture_output=True, **self._terminal)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _serve(self, words):
        server = subprocess.Popen(words, stdout=subprocess.PIPE, **self._terminal)
        self.server = self._stack.enter_context(server)
        self._stack.callback(server.terminate)
        printed = ""
        while "Serving" not in printed:
            line = server.stdout.readline()
            assert line, printed
            printed += line
        self.dashboard, prefect_ui = re.findall(r"http://127\.0\.0\.1:\d+", printed)
        defaults = Settings()
        self._as_shown[self.dashboard] = f"http://127.0.0.1:{defaults.dashboard.port}"
        self._as_shown[prefect_ui] = f"http://127.0.0.1:{defaults.serve.prefect_port}"
        return printed

    def rate_the_water_claim(self, instructions):
        """Sends the rating's form. Each label that the instructions quote must be on the way."""
        browser = requests.Session()
        listing = lxml.html.fromstring(browser.get(f"{self.dashboard}/claims").text)
        (link,) = listing.xpath("//a[contains(., 'Tap water')]/@href")
        page = lxml.html.fromstring(browser.get(urljoin(self.dashboard, link)).text)
        for label in re.findall(r'"(.+?)"', instructions):
            assert label in listing.text_content() + page.text_content()
        (form,) = page.xpath("//form[.//button = 'Save rating']")
        form.fields["rating"] = "false"
        browser.post(urljoin(self.dashboard, form.action), form.form_values()).raise_for_status()


def test_the_tutorial_prints_what_it_shows(tmp_path, user_environment):
    folder = tmp_path / "desk"
    folder.mkdir()
    typed = 0
    with ExitStack() as stack:
        newcomer = Newcomer(folder, user_environment | ANY_FREE_PORTS, stack)
        for step in STEP.finditer(TUTORIAL):
            if step["file"]:
                (folder / step["file"]).write_text(step["content"], encoding="utf-8")
            elif step["clicks"]:
                newcomer.rate_the_water_claim(step["clicks"])
            else:
                printed = newcomer.type(step["command"])
                assert comparable(printed) == comparable(step["shown"]), printed
                typed += 1
    assert typed == TUTORIAL.count("$ stancehouse")
    assert newcomer.server.returncode == 0
