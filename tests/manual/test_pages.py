"""The manual's links, and its list of commands."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from stancehouse.cli.reference import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """The targets of a page's links and images."""
    inline = [token for block in blocks(page) for token in block.children or ()]
    targets = (token.attrGet("href") or token.attrGet("src") for token in inline)
    return [target for target in targets if target]


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    found, tokens = [], blocks(page)
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = "".join(part.content for part in tokens[at + 1].children)
            found.append(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
    return found


def leads_somewhere(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    if not target.exists():
        return False
    return not address.fragment or unquote(address.fragment) in anchors(target)


def broken_links(page):
    return [link for link in links(page) if not leads_somewhere(page, link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_page_anchor_or_image_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# In Prefect's `UI`\n\n```sh\n# a comment\n```\n\n"
        "[a](#in-prefects-ui) [b](page.md#a-comment) [c](gone.md) ![d](gone.png) `[e](code.md)`"
    )
    assert broken_links(page) == ["page.md#a-comment", "gone.md", "gone.png"]


def test_the_list_of_commands_is_current():
    written = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert written == reference(), "Run `make docs`."


def test_the_list_of_commands_has_nested_commands_and_their_options():
    section = reference().partition("## `users add`\n")[2].partition("\n## ")[0]
    assert "stancehouse users add [OPTIONS] {name}" in section
    assert r"| `--role <editor\|annotator>` |" in section
