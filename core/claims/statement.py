"""The statement to check: a claim without the words that frame it."""

import re
from collections.abc import Callable

from stancehouse.claims.questions import ASKS, STRESS_WORDS, as_statement, is_yes_or_no
from stancehouse.ids import content_id
from stancehouse.text.chatter import has_question_word, without_chatter
from stancehouse.text.normalise import normalise, tidy

_QUOTED = re.compile(r"""^["“«'‘]([^"“”«»]+)["”»'’]\.?$""")
_ENGLISH_CARRIER = (
    r"(?:(?:an?|the|some|several|many|viral|online|recent|widely shared|social media|facebook"
    r"|instagram|twitter|x|tiktok|whatsapp|telegram)\s+)*"
    r"(?:posts?|tweets?|messages?|memes?|rumou?rs?|videos?|photos?|images?|accounts?"
    r"|(?:social media|facebook|twitter|x) users)"
)
_ARABIC_CARRIER = (
    r"(?:ال)?(?:خبر|[أا]خبار|[أا]نباء|منشور|منشورات|تغريدة|حسابات|صفحات|ادعاء|مزاعم|شائعة|[إا]شاعة"
    r"|تداولت?|[يت]تداول|نشرت? (?:حسابات|صفحات|مستخدمون|ناشطون|مواقع))"
)
_ARABIC_CLAIMING = (
    r"و?(?:مفاده|مفادها|[يت]فيد|[يت]زعم|زعمت|زاعمة|زاعمين|[يت]دعي|ادعت|ادعى|مدعية|مدعين|[يت]قول)"
)
# `verbatim_id` finds stored claims by these, so a new frame belongs in `_SPOKEN_FRAMES`.
_FRAMES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"^(?:claim|rumou?r|fact[ -]?check|الادعاء|ادعاء|شائعة|[إا]شاعة|عاجل|breaking)\s*[:|]\s*",
        r"^\((?:شائعة|[إا]شاعة)\)\s*",
        rf"^{_ENGLISH_CARRIER}(?: (?:shared|circulating|posted|on|from|by)\b[^,.]{{0,60}}?)?"
        r"(?: falsely)? (?:claims?|claimed|claiming|says?|said|alleges?|alleged|suggests?) "
        r"(?!to\b)(?:that )?",
        r"^(?:it is (?:claimed|said|rumou?red|alleged)|rumou?r has it|is it true),? (?:that )?",
        r"^according to (?:an? )?(?:viral |social media |online )*(?:posts?|rumou?rs?), ",
        rf"^{_ARABIC_CARRIER}\b.{{0,160}}?\b{_ARABIC_CLAIMING}(?: (?:فيه|فيها|ناشروه|ناشروها))?،?"
        r" (?:ب?[أاإ]ن )",
        rf"^{_ARABIC_CLAIMING} {_ARABIC_CARRIER}\b.{{0,60}}? ب?[أاإ]ن ",
        rf"^{_ARABIC_CARRIER}\b.{{0,80}}? [يت]فيد ب(?=\w{{3}})",
        r"^(?:خبر|[أا]نباء)(?: متداولة?)? عن ",
        r"^هل (?:صحيح|حقا|فعلا)(?: [أا]ن)? ",
        r"^هل ",
    )
]
_THAT = r"(?:ب?[أاإ]ن[وه]?|بلي|باللي)"
_WHAT = r"(?:شو|وش|شنو|[إا]يش|[إا]يه)"
_SPOKEN_FRAMES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"^(?:(?:so|and|but|ok|okay|wait),? )?is it (?:really |actually )?(?:true|right that"
        r"|correct that),? (?:that )?(?!that\b)",
        r"^(?:i|we)(?:['’]ve| have)?(?: just)? (?:(?:heard|hear|was told|been told)(?: that)?"
        r"|read(?: somewhere)? that),? (?!about |of |from |it |that\b)",
        r"^(?:(?:they|people)(?: say|(?:['’]re| are) saying)|every(?:one|body)(?: is|['’]s) saying"
        r"|word is|some(?:one|body) (?:told me|said)|apparently)(?: that)?[,:]? ",
        r"^(?:did|have) you (?:hear|heard|know)(?: that)?,? (?!about |of |from )",
        r"^(?:(?:does|can) )?any(?:one|body) (?:know|confirm) (?:if|whether|that)"
        r"(?: it['’]?s true(?: that)?)? ",
        r"^(?:هل )?و?(?:سمعت|سمعنا|سمعتوا?|سمعتم|وصلني|قريت|يقال|يشاع|قالول[ين]ا?|قالوا ل[ين]ا?"
        r"|(?:الناس )?(?:عم )?[بك]?ي[قكگ]ول(?:وا?|ون)|عم ب?يحكوا|بيحكوا|الناس بتقول)"
        rf"،? {_THAT} ",
        rf"^و?(?:(?:عم |ب|ك)ي[قكگ]ولوا?|ب?يقول ?لك|[قگ]الك)[،:]? (?:{_THAT} )?",
        rf"^(?:واش |هل )?(?:عنجد|عن جد|بصح|صج|صدك|صدگ)،? (?:{_THAT} )?",
        rf"^(?:أحد|احد|حدا?) [يب]عرف (?:[إا]ذا|لو|صج|صحيح) (?:{_THAT} )?",
    )
]
# Outside a question, these words may begin the claim. صدق … على is "ratified".
_QUESTION_FRAMES = [
    re.compile(pattern, re.I)
    for pattern in (
        # "What" may only open a question that then asks for yes or no.
        rf"^{_WHAT}(?:(?: ده| دا| هاد| هذا)?[،,؟?]+ "
        r"| (?=(?:صحيح|صدق|صدك|صج|عنجد|م[زظض]بوط|معقول) ))",
        r"^[إا]يه (?:ده|دا) (?!اللي )|^من ?(?:جد|صج|صدق)،? ",
        rf"^(?:ما|{_WHAT}) (?:مدى )?(?:صحة|حقيقة)(?: خبر| الخبر| الكلام)? {_THAT} ",
        r"^(?:(?:هو|هل|واش|يعني|شباب) )?(?:صحيح(?! البخاري| مسلم)|صدق(?!(?: \S+){0,3} على )|صح"
        r"|بجد|بالحق|م[زظض]بوط|حقيقي|فعلا|حقا|معقولة?|[أا]كيد|صدك|عنجد)"
        rf"(?: (?:الكلام|الخبر|الحكي)(?= {_THAT} ))?،? (?:{_THAT} )?",
        r"^(?:واش |هو (?=ال))",
        r"(?:, (?:right|no|yes)| ولا ل[اأ]| [أا]م لا| لو لا| or not)(?=[?؟]*$)",
        r"(?:، (?:صح|صحيح))?،? (?:ولا|والا|[أا]م|[أا]و|لو) "
        rf"(?:{_WHAT}|كيف|شلون|لا|ك[ذد]ب|[إا]شاعة|شائعة)(?=[?؟]+$)",
    )
]
QUESTION_MARKS = "?؟"
_QUOTE_OR_SPACED_MARK = re.compile(r'(?<!\d) ?([,:;]) ?|"')
_SHORTEST_WORDS = 2
_PREDICATE = re.compile(
    r"\w+(?:ed|ing)|an?|the|been|be|now|still|not|going|true|open|dead|alive|safe|born|won|lost"
    r"|made|built|sold|shut|held|more|less|larger|bigger|higher|lower"
)


def _rough_subject_end(auxiliary: str, tokens: list[str]) -> int:
    """Where a subject seems to end: at a predicate, else after a name, else at its shortest."""
    shortest = 2 if tokens[0] in ("a", "an", "the") else 1
    earliest = min(shortest, len(tokens) - 1)
    places = range(earliest, len(tokens))
    # After "will" or "can" comes a bare verb, which has no ending to know it by.
    if auxiliary not in ("will", "can", "could"):
        for at in places:
            if _PREDICATE.fullmatch(tokens[at]):
                return at
    for at in places:
        if tokens[at].islower() and not tokens[at - 1].islower():
            return at
    return earliest


def _roughly_turned(text: str) -> str:
    """A yes-or-no question in the word order that `verbatim_id` finds stored claims by."""
    asks = ASKS.match(text)
    if asks is None:
        return text
    auxiliary = asks[1].lower()
    tokens = [token for token in asks[2].split() if token not in STRESS_WORDS]
    if auxiliary in ("did", "does", "do") or len(tokens) < 2:
        return " ".join(tokens)
    at = _rough_subject_end(auxiliary, tokens)
    return " ".join([*tokens[:at], auxiliary, *tokens[at:]])


def _unquoted(claim: str) -> str:
    return _QUOTED.sub(r"\1", " ".join(claim.split())).strip()


def _without(frames: list[re.Pattern[str]], text: str) -> str:
    """A text less each of the frames, but for one that would leave too little."""
    for frame in frames:
        shorter = frame.sub("", text)
        if len(shorter.split()) >= _SHORTEST_WORDS:
            text = shorter
    return text


def _without_written_frames(claim: str, turned: Callable[[str], str]) -> str:
    """A claim without frames such as "a post claims that", and with a question `turned` round."""
    text = _unquoted(claim)
    bare = tidy(text)
    unframed = turned(_without(_FRAMES, bare))
    if unframed == bare:
        return text
    return unframed if is_yes_or_no(unframed) else _QUOTED.sub(r"\1", unframed.rstrip("?؟ "))


def _without_spoken_frames(text: str, is_question: bool) -> str:
    """A claim without frames such as "I heard that" and "عنجد"."""
    bare = tidy(text)
    unframed = _without(_SPOKEN_FRAMES, bare)
    if is_question:
        unframed = _without(_QUESTION_FRAMES, unframed)
    if unframed == bare:
        return text
    opens_alike = bare.startswith(unframed.rstrip(QUESTION_MARKS))
    # A question that lost only its tail may still need turning round.
    return unframed if opens_alike else unframed.rstrip(f"{QUESTION_MARKS} ")


def statement(claim: str) -> str:
    """The fact to check in a claim, without its chatter and framing.

    What a named person says keeps its attribution: that is the fact to check.
    """
    is_question = any(mark in claim for mark in QUESTION_MARKS)
    # Chatter may stand outside the quotes, inside them, and after a frame.
    text = without_chatter(claim)
    text = without_chatter(_unquoted(text))
    text = _without_spoken_frames(text, is_question)
    text = _without_written_frames(text, as_statement)
    text = without_chatter(text)
    stated = text.rstrip(f"{QUESTION_MARKS} ")
    if stated == text or has_question_word(text) or is_yes_or_no(text):
        return text
    return stated or text


def claim_id(text: str) -> str:
    """A statement's id, the same for every spelling. Signs and separators in numbers count."""
    spelled = _QUOTE_OR_SPACED_MARK.sub(r"\1", normalise(text))
    return content_id(spelled.strip(" .!?"))


def verbatim_id(claim: str) -> str:
    """The id of a message with its chatter on, under which a workspace may hold its claim."""
    return claim_id(_without_written_frames(claim, _roughly_turned))
