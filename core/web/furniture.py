"""Cuts from a page what stands among its paragraphs and is not its text."""

import re
from functools import cache
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from stancehouse.web.walls import addresses_reader, is_notice

_BANNER_NAME = re.compile(r"cookie|consent|gdpr", re.IGNORECASE)
# A blog names each post's element after the post's topics.
_TOPIC_NAME = re.compile(r"\b(?:tag|category)-\S+")
_BANNER_TOPIC = re.compile(r"cookie|privacy|الارتباط|كوكيز|خصوصي", re.IGNORECASE)
_POINTER = (
    r"(?:read (?:also|more|next)|also (?:read|see)|see (?:also|more)|must read|don['’]t miss"
    r"|related(?: (?:articles?|stor(?:y|ies)|news|posts?|coverage|content|reading))?"
    r"|recommended(?: stories| reading| for you)?|more on this(?: story| topic)?"
    r"|you (?:may|might) also like"
    r"|(?:[اإأ]قر[أاء]|طالع|شاهد|تابع|[اأ]نظر)(?:وا)? (?:[أا]يضً?اً?|المزيد|كذلك)"
    r"|قد يهمك(?: [أا]يضً?اً?)?|(?:(?:[أا]خبار|مواضيع|موضوعات|مقالات) )?(?:ذات صلة|متعلقة))"
)
_POINTER_AT_END = re.compile(rf"(?:^|(?<=[.!?؟(\[]))\W{{0,4}}{_POINTER}\W{{0,6}}$", re.IGNORECASE)
_POINTER_LINE = re.compile(
    rf"\W{{0,4}}{_POINTER}\s?(?:$|[:|»>…–—]|\.\.|- ).{{0,250}}", re.IGNORECASE
)
# Banners and walls stand before or after an article, and testing every line is slow.
_EDGE_LINES = 4
_LONGEST_POINTER = 40
_BLOCKS = ("p", "li", "div", "td", "h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "body")


def cut_code(page: HtmlElement) -> None:
    """Removes styles and programs: most of a page's bytes, which each later step would copy."""
    for element in list(page.iter("script", "style")):
        if "json" not in element.get("type", ""):
            element.drop_tree()


def _is_banner(element: HtmlElement) -> bool:
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if not _BANNER_NAME.search(names):
        return False
    if not _BANNER_NAME.search(_TOPIC_NAME.sub("", names)):
        return False
    if element.xpath("descendant-or-self::*[self::article or self::main or self::h1]"):
        return False
    text = " ".join(element.itertext())
    if not _BANNER_TOPIC.search(text):
        return False
    return is_notice(text) or addresses_reader(text)


def cut_banners(page: HtmlElement) -> bool:
    """Removes consent banners, which can outweigh a short article. Says whether there were any."""
    boxes = page.iter("div", "section", "aside", "dialog", "form", "p")
    banners = [box for box in boxes if box is not page and _is_banner(box)]
    for banner in banners:
        banner.drop_tree()
    return bool(banners)


def _holder(piece: Any) -> HtmlElement:
    """The element that a piece of text, as XPath returns it, lies in."""
    return piece.getparent().getparent() if piece.is_tail else piece.getparent()


def _within(element: HtmlElement, *tags: str) -> HtmlElement | None:
    return element if element.tag in tags else next(element.iterancestors(*tags), None)


class _Cut(NamedTuple):
    """A piece of text, as XPath returns it, and what is to be left of it."""

    piece: Any
    kept: str

    def make(self) -> None:
        if self.piece.is_tail:
            self.piece.getparent().tail = self.kept
        else:
            self.piece.getparent().text = self.kept


def _is_teaser(block: HtmlElement | None) -> bool:
    """Whether a block is a link to another story, with at most a date or a section beside it."""
    if block is None or block.tag == "h1":
        return False
    linked = sum(len(link.text_content().strip()) for link in block.iter("a"))
    text = " ".join(block.text_content().split())
    if linked >= len(text) - 1:
        return True
    is_mostly_links = 2 * linked > len(text)
    return is_mostly_links and not text.endswith(".")


def cut_pointers(page: HtmlElement) -> None:
    """Removes each "read also", with the headlines that it links to."""
    is_teaser = cache(_is_teaser)
    pointing_from = None
    cuts = []
    for piece in page.xpath("//body//text()[normalize-space()]"):
        text = piece.strip()
        pointer = _POINTER_AT_END.search(text, len(text) - _LONGEST_POINTER)
        if pointer:
            pointing_from = _within(_holder(piece), *_BLOCKS)
            # The words are cut only if a headline follows them.
            pointer_cut = _Cut(piece, kept=piece.rstrip().removesuffix(pointer[0]))
        elif pointing_from is not None and any(map(str.isalnum, text)):
            block = _within(_holder(piece), *_BLOCKS)
            if block is pointing_from:
                is_headline = _within(_holder(piece), "a") is not None
            else:
                is_headline = is_teaser(block)
            if is_headline:
                cuts += [pointer_cut, _Cut(piece, kept="")]
            else:
                pointing_from = None
    for cut in cuts:
        cut.make()


def without_furniture(text: str) -> str:
    """A text less its lines that point to other stories, and the notices near either end of it."""
    lines = [line for line in text.split("\n") if not _POINTER_LINE.fullmatch(line)]
    middle = range(_EDGE_LINES, len(lines) - _EDGE_LINES)
    return "\n".join(line for at, line in enumerate(lines) if at in middle or not is_notice(line))
