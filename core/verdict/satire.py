"""Finds the pages that are satire, and those that copy or cite them."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from stancehouse.addresses import host
from stancehouse.page_keys import page_key
from stancehouse.sources import is_on
from stancehouse.text.normalise import normalise, words
from stancehouse.text.sentences import split_sentences
from stancehouse.text.stems import stems
from stancehouse.verdict.evidence import Evidence
from stancehouse.verdict.patterns import either
from stancehouse.verdict.voices import grouped, one_story
from stancehouse.wrappers import original

SATIRE_SITES = frozenset(
    """
    theonion.com clickhole.com babylonbee.com thedailymash.co.uk newsthump.com newsbiscuit.com
    waterfordwhispersnews.com thebeaverton.com betootaadvocate.com chaser.com.au theshovel.com.au
    duffelblog.com reductress.com thehardtimes.net hard-drive.net worldnewsdailyreport.com
    empirenews.net nationalreport.net huzlers.com thespoof.com fakingnews.com thefauxy.com
    dailysquib.co.uk southendnewsnetwork.net borowitzreport.com newyorker.com/humor
    alhudood.net panarabiaenquirer.com mideastbeast.com el-manchar.com
    """.split()
)
# "The onion" and الحدود (the border) are common words, so they count only as a named outlet.
_KNOWN_NAME = either(
    r"(?:according to|via|source:|by|from) the onion(?! \w+s\b)"
    r"|the onion (?:report|wr[io]te|publish|sa[iy])\w*"
    r"|babylon bee|clickhole|daily mash|newsthump|waterford whispers|beaverton report\w*"
    r"|betoota advocate|duffel blog|reductress|world news daily report|borowitz report"
    r"|al-?hudood|pan-arabia enquirer",
    r"(?:موقع|شبكة) \"?(?:الحدود|المنشار)|ذا أونيون",
)
_MENTION = either(
    r"satir\w+|parod\w+|spoof\w*|fiction\w*|fictitious|humou?r\w*",
    r"ساخر\w*|سخرية|تهكمي\w*|هزلي\w*|فكاهي\w*|خيال\w*",
)

_SATIRE = r"(?:satire|satirical|parody|spoof)"
_PIECE = r"(?:article|story|stories|piece|post|column|content|page|report|item)s?"
_OUTLET = r"(?:(?:web)?site|publication|outlet|blog|magazine|(?:news)?paper|network|source)"
_FILLERS = (
    r"(?:(?:an?|all|purely|pure|entirely|just|only|clearly|obviously|of course|works? of"
    r"|piece of|intended as|meant as|intended to be|written as|fiction and|fictional"
    r"|political),? )*"
)
_ARABIC_SATIRE = r"(?:ساخرة?|تهكمية?|هزلية?|سخرية)"
_ARABIC_PIECE = r"(?:مقالة?|مقالات|خبر|أخبار|محتوى|مادة|مواد|نص|قصة|تقرير|منشور)"
_ARABIC_OUTLET = r"(?:موقع|صحيفة|جريدة|مجلة|شبكة|منصة|صفحة|مدونة)"
_ARABIC_FILLERS = (
    r"(?:(?:هو|هي|مجرد|محض|كله|كلها|جميعها|عمل|محاكاة|خيالية?|إخبارية?|سياسية?|من باب|على سبيل"
    rf"|{_ARABIC_PIECE}|{_ARABIC_OUTLET}) )*"
)
# "This article is satire." A negation is no filler, so "this is not satire" does not match.
_DECLARATION = either(
    rf"(?:(?:this|these|our|the above|the following|all(?: the| our)?) (?:{_PIECE}|{_OUTLET})"
    rf"|everything|(?<![\w,] )(?:this|the above|the following|we))"
    rf"(?: (?:published )?(?:here|on this {_OUTLET}|we publish))? (?:is|are|contains) {_FILLERS}"
    rf"(?:{_SATIRE}|fiction|fictional|fictitious)"
    rf"|(?:this|our) {_SATIRE} (?:news )?(?:{_PIECE}|{_OUTLET})"
    rf"|(?:for|as) {_SATIRE}(?: and \w+)? purposes",
    rf"(?:(?:هذا|هذه) (?:ال)?(?:{_ARABIC_PIECE}|{_ARABIC_OUTLET})|نحن|موقعنا|أخبارنا|محتوانا"
    rf"|(?:كل|جميع) (?:ما (?:\w+ ){{0,2}}\w+|(?:ال)?{_ARABIC_PIECE}(?: \w+){{0,3}}))"
    rf" {_ARABIC_FILLERS}[و]?(?:ال)?(?:{_ARABIC_SATIRE}|من (?:نسج|وحي) الخيال)",
)
# "Satire: …", "… (parody)" or "Filed under: satire".
_LABEL_WORDS = normalise(
    rf"(?:an? )?{_SATIRE}(?: {_PIECE}| news| warning| disclaimer| alert)?"
    rf"|(?:{_ARABIC_PIECE} |محاكاة )?{_ARABIC_SATIRE}"
)
_LABEL = re.compile(
    rf"(?:^|[(\[|:#]|\s-)\s*(?:{_LABEL_WORDS})\s*(?:$|[)\]|:.!]|-\s)"
    rf"|^(?:tags?|filed under|category|categories|وسوم|الوسوم|التصنيف):.*\b(?:{_LABEL_WORDS})\b"
)
# "The Daily Turnip is a satirical website", which a page about that site could say too.
_DESCRIPTION = re.compile(
    normalise(
        rf"^(?:\w+: )?((?:[\w.'\"-]+ ){{1,5}}?)"
        rf"(?:is an? (?:\w+,? ){{0,2}}(?:{_SATIRE}|humou?r) (?:\w+ ){{0,3}}{_OUTLET}"
        rf"|(?:هو |هي )?{_ARABIC_OUTLET} (?:\w+ )?{_ARABIC_SATIRE})\b"
    )
)
_NO_NAME = either(
    r"not|never|it|that|which",
    r"ليست?|لسنا|في|من|على|عن|مع|ضد|مدير\w*|مؤسس\w*|محرر\w*|صاحب\w*|رئيس\w*|رسام|كاتب|إغلاق|حجب",
)
_CITATION = either(
    r"(?:according to|via|source:|(?:published|appeared|reported|reposted|taken|came|comes"
    rf"|originated) (?:first )?(?:on|in|by|from)) (?:\w+,? ){{0,5}}{_SATIRE} (?:news )?{_OUTLET}",
    rf"(?:نقلا عن|حسب|وفقا?|المصدر:|نشره|نشرته|مصدره) ل?ل?(?:ال)?{_ARABIC_OUTLET}"
    rf" (?:[\w\"]+ ){{0,3}}(?:ال)?{_ARABIC_SATIRE}",
)
_SECTIONS = frozenset(words("satire satirical parody spoof humor humour ساخر ساخرة سخرية"))
_SECTION_COMPANIONS = frozenset(words("news and أخبار مقالات"))
# A shorter name, such as "news" or "daily", turns up in pages that cite nobody.
_SHORTEST_NAME = 6


def _in_satire_section(url: str) -> bool:
    folders = unquote(page_key(url)).partition("?")[0].split("/")[1:-1]
    subdomains = host(original(url)).split(".")[:-2]
    for part in (*folders, *subdomains):
        named = set(words(part)) - _SECTION_COMPANIONS
        if named and named <= _SECTIONS:
            return True
    return False


def is_satire_source(page: Evidence) -> bool:
    """Whether a page is satire by its source's rating, its site or its section of a site."""
    if page.rated_satire or page.source in SATIRE_SITES:
        return True
    if not page.url:
        return False
    return is_on(page.url, SATIRE_SITES) or _in_satire_section(page.url)


def _satirical_sentences(page: Evidence) -> list[str]:
    """The normalised sentences that have a word for satire."""
    if not _MENTION.search(normalise(page.whole_text)):
        return []
    sentences = [normalise(sentence.text) for sentence in split_sentences(page.whole_text)]
    return [sentence for sentence in sentences if _MENTION.search(sentence)]


def _described_outlet(sentence: str, claim: str) -> str | None:
    """The outlet that a sentence calls satirical, unless the claim is about that outlet."""
    described = _DESCRIPTION.search(sentence)
    if not described:
        return None
    name = described[1]
    if _NO_NAME.search(name):
        return None
    if set(stems(name)) <= set(stems(claim)):
        return None
    return name


def _declares_satire(sentence: str, claim: str) -> bool:
    if _LABEL.search(sentence) or _described_outlet(sentence, claim):
        return True
    declared = _DECLARATION.search(sentence)
    if not declared:
        return False
    # What stands in quotation marks is somebody's opinion of something else.
    return sentence[: declared.start()].count('"') % 2 == 0


def _names(page: Evidence, claim: str) -> list[str]:
    """What other pages may call a satirical page's outlet."""
    described = [_described_outlet(sentence, claim) for sentence in _satirical_sentences(page)]
    return [page.source, page.source.partition(".")[0], *filter(None, described)]


def _name_pattern(name: str) -> re.Pattern[str] | None:
    """Matches a name however it is spaced, so that dailyturnip finds "Daily Turnip"."""
    letters = "".join(words(name)).removeprefix("the")
    if len(letters) < _SHORTEST_NAME:
        return None
    return re.compile(r"\W?".join(letters) + r"\b")


def _cites_satire(page: Evidence, claim: str, outlets: Sequence[re.Pattern[str]]) -> bool:
    text, stated = normalise(page.whole_text), normalise(claim)
    if any(_CITATION.search(sentence) for sentence in _satirical_sentences(page)):
        return True
    named = [pattern for pattern in (_KNOWN_NAME, *outlets) if pattern.search(text)]
    if any(not pattern.search(stated) for pattern in named):
        return True
    return any(site in text and site not in stated for site in SATIRE_SITES)


def _is_satire(page: Evidence, claim: str) -> bool:
    if is_satire_source(page):
        return True
    return any(_declares_satire(sentence, claim) for sentence in _satirical_sentences(page))


def declares_satire_aside(page: Evidence, claim: str) -> bool:
    """Whether a page declares satire, while its quotes on the claim say nothing of satire."""
    if _MENTION.search(normalise(" ".join(page.quotes))):
        return False
    return _is_satire(page, claim)


def find_satire(claim: str, evidence: Sequence[Evidence]) -> set[str]:
    """The ids of the pages that are satire or cite it, and of their copies."""
    satires = [page for page in evidence if _is_satire(page, claim)]
    patterns = [_name_pattern(name) for page in satires for name in _names(page, claim)]
    outlets = [pattern for pattern in patterns if pattern]
    citing = [page for page in evidence if _cites_satire(page, claim, outlets)]
    found = {page.document_id for page in (*satires, *citing)}
    if not found:
        return found
    for story in grouped(evidence, one_story):
        ids = {page.document_id for page in story}
        if ids & found:
            found |= ids
    return found
