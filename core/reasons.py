"""Why something was decided, left out or left undone: codes with arguments, and their English."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

WORDING = {
    # Sentences of a verdict.
    "no_voice": "No document that counts agrees or disagrees.",
    "one_agrees": "1 source agrees.",
    "several_agree": "{0} independent sources agree.",
    "one_disagrees": "1 source disagrees.",
    "several_disagree": "{0} independent sources disagree.",
    "too_little": "That is too little to decide.",
    "one_source_says_both": "The only credible source says both.",
    "reports_outweighed": "The conflicting reports are outweighed.",
    "rumour_outweighed": "The debunks outweigh the rumour.",
    "unbacked_fact": "The claim has several facts, and no source backs “{0}”.",
    "set_aside": "Set aside: {0}.",
    "as_of": "Evidence is as of {0}.",
    "about_a_picture": "Its evidence says that it is about a picture or video.",
    "media": "Text can't confirm what a picture or video shows.",
    "opinion": "It reads as an opinion, not a fact.",
    "open_question": "It is a question with no yes-or-no answer.",
    "other_language": "It is in neither Arabic nor English.",
    "purged": "Some of its evidence was purged.",
    "withdrawn": "The last verdict no longer holds, and the search is not complete.",
    # Notes on a page of the evidence.
    "no_quote": "no sentence shows it",
    "too_old": "too old for a claim about today",
    "undated_today": "undated, so it can't support a claim about today",
    "only_edit_date": "dated only by its last edit, so it can't speak to today",
    "satire": "satire, or taken from satire",
    "before_the_event": "published before the claim's event",
    "elsewhere": "it lacks the claim's place or name",
    "overridden": "its publisher later said otherwise",
    "labelled": "labelled by the desk",
    # Why a result is no evidence.
    "own_review": "the review that the claim came from",
    "social_media": "social media",
    "origin": "the claim's origin",
    "excluded_source": "an excluded source",
    "fact_checker": "a fact-checker's site",
    "after_as_of": "published after the as-of date",
    "changed_after_as_of": "changed after the as-of date",
    "undated_as_of": "undated, under an as-of date",
    "copy_of_claim": "a copy of the claim",
    "copy_of_origin": "a copy of the claim's origin",
    "replaced": "replaced by a later version of the page",
    "of_another_time": "a version of the page from another time",
    "hidden_publisher": "its address hides who published it",
    "detached": "removed by an editor",
    "attached_elsewhere": "attached to another claim",
    "no_shared_trigram": "no shared trigram",
    "no_similarity": "no embedding similarity",
    "too_little_in_common": "too little in common",
    # What keeps a check from being complete.
    "no_engine": "there is nothing to search. Add documents with `stancehouse archive add PATH`,"
    " or name a web engine in stancehouse.toml: `wikipedia` needs no key",
    "no_claim_date": "it has no date, which --as-of claim needs",
    "engine_failed": "{0}: {1} ({2})",
    "no_page_read": "no page could be fetched ({0})",
    "pages_unread": "{0} of its {1} pages could not be read ({2})",
    "pages_delayed": "{0} of its pages did not load",
    "documents_unjudged": "some of its documents are waiting for the model",
    "data_lost": "some stored data was lost",
    "error": "checking it raised an error ({0})",
    # Words that came from elsewhere, such as a server's refusal.
    "stated": "{0}",
}
# The arguments of this code are codes themselves.
_LIST = "set_aside"
Translate = Callable[[str], str]


class Reason(NamedTuple):
    code: str
    arguments: tuple[str, ...] = ()

    def text(self, translate: Translate = str) -> str:
        """The reason in words. `translate` is given English templates, never a filled one."""
        template = translate(WORDING[self.code])
        if self.code == _LIST:
            return template.format("; ".join(translate(WORDING[one]) for one in self.arguments))
        return template.format(*self.arguments)


def reason(code: str, *arguments: object) -> Reason:
    return Reason(code, tuple(map(str, arguments)))


def sentences(reasons: Iterable[Reason], translate: Translate = str) -> str:
    """A verdict's reasons, as a short paragraph."""
    return " ".join(one.text(translate) for one in reasons)


def clauses(reasons: Iterable[Reason], translate: Translate = str) -> str:
    """A check's problems, as one line."""
    return "; ".join(one.text(translate) for one in reasons)


def to_rows(reasons: Iterable[Reason]) -> list[dict[str, Any]]:
    return [{"code": one.code, "arguments": list(one.arguments)} for one in reasons]


def from_rows(rows: Sequence[Mapping[str, Any]]) -> tuple[Reason, ...]:
    return tuple(Reason(row["code"], tuple(row["arguments"])) for row in rows)
