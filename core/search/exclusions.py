"""What is not evidence, however well it matches."""

from dataclasses import dataclass
from datetime import date

from stancehouse.settings import SearchSettings
from stancehouse.similarity.copies import is_copy, shingles
from stancehouse.sources import FACT_CHECKERS, SOCIAL_MEDIA, is_on, page_key, publisher
from stancehouse.text.cues import count_denials


@dataclass(frozen=True)
class Exclusions:
    """One claim's exclusions. `origin_texts` are its origin pages, where we have them."""

    settings: SearchSettings
    claim: str
    origins: tuple[str, ...] = ()
    origin_texts: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()
    as_of: date | None = None

    def of_address(self, url: str) -> str | None:
        if page_key(url) in map(page_key, self.reviews):
            return "the review that the claim came from"
        if is_on(url, SOCIAL_MEDIA):
            return "social media"
        if publisher(url) in filter(None, map(publisher, self.origins)):
            return "the claim's origin"
        if is_on(url, self.settings.excluded_sources):
            return "an excluded source"
        if self.settings.exclude_fact_checkers and is_on(url, FACT_CHECKERS):
            return "a fact-checker's site"
        return None

    def of_document(self, address: str, text: str, published: date | None) -> str | None:
        if reason := self.of_address(address):
            return reason
        if self.as_of and published and published > self.as_of:
            return "published after the as-of date"
        if self.as_of and not published and not self.settings.keep_undated:
            return "undated, under an as-of date"
        if len(text) < 2 * len(self.claim) and shingles(text) <= shingles(self.claim) != set():
            return "a copy of the claim"
        for origin in self.origin_texts:
            # A page that quotes the origin in order to debunk it is no copy.
            if is_copy(text, origin) and count_denials(text) <= count_denials(origin):
                return "a copy of the claim's origin"
        return None
