"""Tells from its evidence that a claim is about a picture or a video."""

import re
from collections.abc import Sequence

from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise
from stancehouse.text.sentences import split_sentences
from stancehouse.text.stems import stems
from stancehouse.verdict.evidence import Evidence
from stancehouse.verdict.patterns import either
from stancehouse.verdict.rule import (
    PICTURE_CLAIM_SHARE,
    PICTURE_PUBLISHER_SHARE,
    PICTURE_REACH_WORDS,
    VOICES_OVER_A_DOUBTED_PICTURE,
    VOICES_OVER_A_PICTURE,
)
from stancehouse.verdict.voices import Voice

_PICTURE = either(
    r"photos?|photographs?|pictures?|images?|videos?|footage|clips?|screenshots?|captions?"
    r"|(?:mis)?captioned",
    r"صور(?:ة|تان|تين)?|فيديو\w*|مقطعا?|مقاطع|لقطة|لقطات|تسجيلا? مصورا?",
)
# Bylines, and the same words in other senses: بصورة is "in a way", and صور is also Tyre.
_NOT_A_PICTURE = either(
    r"(?:photo|photograph|picture|image)s? (?:by|courtesy|credit|via)|getty images"
    r"|(?:file|stock|archive|ap|afp|handout) (?:photo|picture|image)"
    r"|video (?:games?|calls?|link|conferenc\w+|address|message|statement)|photo id"
    r"|(?:said|says|announced|told \w+) in a video"
    r"|(?:big|bigger|mixed|overall|grim|bleak|clear|clearer|different|economic) picture"
    r"|(?:public|its|his|her|their) image",
    r"صورة (?:أرشيفية|تعبيرية|من (?:ال)?أرشيف|لرويترز|من رويترز)|(?:بيع|استخدام) الصورة"
    r"|بصورة|(?:مدينة|ميناء|قضاء|في) صور"
    r"|(?:عبر|بتقنية|تقنية) الفيديو|ألعاب الفيديو",
)
_CREDIT = re.compile(
    normalise(
        r"\b(?:photo|photograph|picture|image|الصورة|صورة|تصوير)s?"
        r"(?: credit| caption| source)? ?[:/]"
    )
)
# A player's messages and notices of copyright, which extraction may leave in a page's text.
_FURNITURE = either(
    r"browser (?:does ?n[o']t support|can ?n?[o']t play) (?:\w+ ){0,2}videos?"
    r"|(?:photo|photograph|picture|image)s? (?:is |are )?(?:subject to )?copyright(?:ed)?",
    r"لا يدعم (?:\w+ )?(?:ال)?فيديو\w*|حقوق (?:ال)?صورة?",
)
_SHOWING = either(
    r"show(?:s|ed|ing|n)?|depict\w*|captur\w+|seen|taken|filmed|shot|shared|posted|published"
    r"|spread\w*|emerged|(?:photo|photograph|picture|image|video|footage|clip)s? of"
    r"|in (?:the|this|these|a|one) (?:photo|photograph|picture|image|video|footage|clip)s?",
    r"[يت]ظهر\w*|أظهر\w*|[يت]وثق\w*|وثقت?|[يت]بين|[يت]رصد|التقط\w*|ملتقطة?|نشر\w*|انتشر\w*"
    r"|في (?:هذه |هذا )?(?:الصورة|الصور|الفيديو|المقطع)|(?:صورة|صور|فيديو|مقطع) ل\w+",
)
_DOUBT = either(
    r"captions?|(?:mis)?captioned|viral|circulat\w+|purport\w*|claim\w*|alleg\w+|old|recycled"
    r"|dates? (?:back|from)|fake[ds]?|false\w*|doctored|edited|altered|generated|misleading"
    r"|out of context|actually|unrelated|(?:is|was|are|were) from|(?:does|do|did) ?n[o']t show",
    r"[يت]?تداول\w*|متداول\w*|[يت]?زعم\w*|مزعوم\w*|[يت]دعي|ادعاء|على أنها?|قيل|قديمة?|[يت]عود"
    r"|مفبرك\w*|مزيف\w*|معدلة?|مركبة?|مولدة?|مضلل\w*|تعليق|سياق\w*|لا علاقة",
)
_POINTS_BACK = either(
    r"(?:the|this|these) (?:\w+ )?(?:photo|photograph|picture|image|video|footage|clip|screenshot"
    r"|caption)s?",
    r"(?:ال|لل)(?:صور(?:ة|تان|تين)?|فيديو|مقطع|لقطة|لقطات)",
)


def _without_false_leads(text: str) -> str:
    """The text, normalised, less the words for a picture that say nothing of one."""
    text = normalise(text)
    for pattern in (_CREDIT, _FURNITURE, _NOT_A_PICTURE):
        text = pattern.sub(" ", text)
    return text


def _passages(page: Evidence) -> list[list[str]]:
    """A page's title, and each quote with the sentences on either side of it, normalised."""
    sentences = [sentence.text for sentence in split_sentences(page.text)]
    passages = [[text] for text in (page.title or "", *page.quotes)]
    for at, sentence in enumerate(sentences):
        if any(sentence in quote or quote in sentence for quote in page.quotes):
            passages.append(sentences[max(at - 1, 0) : at + 2])
    return [list(map(_without_false_leads, passage)) for passage in passages]


def _is_of_the_claim(claim: str, sentence: str, passage: str) -> bool:
    """False for a picture of something else, such as one in a teaser or a page's background."""
    if _POINTS_BACK.search(sentence) or script_language(claim) != script_language(sentence):
        return True
    claimed = set(stems(claim))
    for mention in _PICTURE.finditer(passage):
        before, after = passage[: mention.start()].split(), passage[mention.end() :].split()
        around = " ".join(before[-PICTURE_REACH_WORDS:] + after[:PICTURE_REACH_WORDS])
        if len(claimed.intersection(stems(around))) >= PICTURE_CLAIM_SHARE * len(claimed):
            return True
    return False


def _speaks_of_a_picture(sentence: str) -> bool:
    return bool(
        _PICTURE.search(sentence) and (_SHOWING.search(sentence) or _DOUBT.search(sentence))
    )


def _picture_sentences(claim: str, page: Evidence) -> list[str]:
    """The sentences that say what the claim's picture shows or where it is from, normalised."""
    if not _PICTURE.search(normalise(page.whole_text)):
        return []
    return [
        sentence
        for passage in _passages(page)
        for sentence in filter(_speaks_of_a_picture, passage)
        if _is_of_the_claim(claim, sentence, " ".join(passage))
    ]


def _only_a_few_asides(pictured: Sequence[Evidence], evidence: Sequence[Evidence]) -> bool:
    if any(page.stance != "discuss" for page in pictured):
        return False
    publishers = {page.source for page in evidence}
    return len({page.source for page in pictured}) < PICTURE_PUBLISHER_SHARE * len(publishers)


def is_about_a_picture(claim: str, evidence: Sequence[Evidence], voices: Sequence[Voice]) -> bool:
    """Whether the pages speak of the claim as a picture, and too few report it without one."""
    sentences = {page.document_id: _picture_sentences(claim, page) for page in evidence}
    pictured = [page for page in evidence if sentences[page.document_id]]
    if not pictured:
        return False
    if any(sentences[page.document_id] for voice in voices for page in voice.debunks):
        return True
    doubted = any(_DOUBT.search(text) for texts in sentences.values() for text in texts)
    if not doubted and _only_a_few_asides(pictured, evidence):
        return False
    plain = [
        voice for voice in voices if voice.credible and not sentences[voice.speaker.document_id]
    ]
    if len(plain) <= len({page.source for page in pictured}):
        return True
    return len(plain) < (VOICES_OVER_A_DOUBTED_PICTURE if doubted else VOICES_OVER_A_PICTURE)
