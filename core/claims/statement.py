"""The statement to check: a claim without the words that frame it."""

import re

from stancehouse.ids import content_id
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
_ASKS = re.compile(r"^(did|does|do|is|are|was|were|has|have|had|will|can|could) (.+)\?$", re.I)
_PREDICATE = re.compile(
    r"\w+(?:ed|ing)|an?|the|been|be|now|still|not|going|true|open|dead|alive|safe|born|won|lost"
    r"|made|built|sold|shut|held|more|less|larger|bigger|higher|lower"
)


def _as_statement(auxiliary: str, rest: str) -> str:
    """Turns "Is the port closed" round. The grammar may be rough; the meaning is kept."""
    tokens = [token for token in rest.split() if token not in ("really", "actually")]
    if auxiliary in ("did", "does", "do") or len(tokens) < 2:
        return " ".join(tokens)
    first = min(2 if tokens[0] in ("a", "an", "the") else 1, len(tokens) - 1)
    places = range(first, len(tokens))
    after_name = (at for at in places if tokens[at].islower() and not tokens[at - 1].islower())
    predicate = (at for at in places if _PREDICATE.fullmatch(tokens[at]))
    # After "will" or "can" comes a bare verb, which has no ending to know it by.
    modal = auxiliary in ("will", "can", "could")
    at = (not modal and next(predicate, None)) or next(after_name, first)
    return " ".join([*tokens[:at], auxiliary, *tokens[at:]])


def statement(claim: str) -> str:
    """What a named person says keeps its attribution: that is the fact to check."""
    text = _QUOTED.sub(r"\1", " ".join(claim.split())).strip()
    bare = unframed = tidy(text)
    for frame in _FRAMES:
        if len((shorter := frame.sub("", unframed)).split()) >= 2:
            unframed = shorter
    if asks := _ASKS.match(unframed):
        unframed = _as_statement(asks[1].lower(), asks[2])
    if unframed == bare:
        return text
    return _QUOTED.sub(r"\1", unframed.rstrip("?؟ "))


def claim_id(text: str) -> str:
    """The same for every spelling of a statement. Signs and separators in numbers still count."""
    spelled = re.sub(r"(?<!\d) ?([,:;]) ?|\"", lambda match: match[1] or "", normalise(text))
    return content_id(spelled.strip(" .!?"))
