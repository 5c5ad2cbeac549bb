"""What is not evidence, however well it matches."""

from dataclasses import dataclass
from datetime import date

from stancehouse.page_keys import page_key
from stancehouse.settings import SearchSettings
from stancehouse.similarity.copies import is_copy, shingles
from stancehouse.sources import FACT_CHECKERS, SOCIAL_MEDIA, is_on, same_publisher
from stancehouse.text.cues import count_denials
from stancehouse.wrappers import hides_publisher


@dataclass(frozen=True)
class Exclusions:
    """One claim's exclusions. `origin_texts` are its origin pages, where we have them.

    Each method gives the code of a reason, or None.
    """

    settings: SearchSettings
    claim: str
    origins: tuple[str, ...] = ()
    origin_texts: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()
    as_of: date | None = None

    def of_address(self, url: str) -> str | None:
        if page_key(url) in map(page_key, self.reviews):
            return "own_review"
        if is_on(url, SOCIAL_MEDIA):
            return "social_media"
        if any(same_publisher(url, origin) for origin in self.origins):
            return "origin"
        if is_on(url, self.settings.excluded_sources):
            return "excluded_source"
        if self.settings.exclude_fact_checkers and is_on(url, FACT_CHECKERS):
            return "fact_checker"
        return None

    def _is_the_bare_claim(self, text: str) -> bool:
        if len(text) >= 2 * len(self.claim) or not shingles(self.claim):
            return False
        return shingles(text) <= shingles(self.claim)

    def of_document(self, address: str, text: str, published: date | None) -> str | None:
        if reason := self.of_address(address):
            return reason
        if hides_publisher(address):
            return "hidden_publisher"
        if self.as_of and published and published > self.as_of:
            return "after_as_of"
        if self.as_of and not published and not self.settings.keep_undated:
            return "undated_as_of"
        if self._is_the_bare_claim(text):
            return "copy_of_claim"
        for origin in self.origin_texts:
            # A page that quotes the origin in order to debunk it is no copy.
            if is_copy(text, origin) and count_denials(text) <= count_denials(origin):
                return "copy_of_origin"
        return None
