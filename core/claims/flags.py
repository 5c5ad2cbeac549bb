"""The kinds of claim that Baly et al. set aside by hand, and claims about today."""

import re

from stancehouse.claims.questions import is_yes_or_no
from stancehouse.text.chatter import without_chatter
from stancehouse.text.dialect import standard_wording
from stancehouse.text.normalise import normalise
from stancehouse.text.sentences import split_sentences
from stancehouse.text.stems import stems


def _either(english: str, arabic: str) -> re.Pattern[str]:
    """A pattern for whole words in normalised text. An Arabic one may follow a clitic."""
    clitics = "[وف]?(?:[بل]?ه?ال|لل|[بل])?"
    return re.compile(rf"(?<![^\W_])(?:{english}|{clitics}(?:{normalise(arabic)}))(?![^\W_])")


_MEDIA = _either(
    r"videos?(?! games?| conferenc| link| call)|photos?(?! id)|photographs?|pictures?|pics?"
    r"|images?|footage|clips?|screenshots?|miscaptioned|photoshopped|deepfake|caught on camera",
    # Left out: بصورة (in a way), مدينة صور (Tyre), مشاهدة (watching), شاهد عيان (a witness).
    r"فيديو\w*|فديو|مقطع\w*|مقاطع|(?<!ب)صورة|صورتان|صورتين|(?<!مدينة )(?<!في )(?<!ميناء )صور"
    r"|لقطة|لقطات|مشهد|مشاهد|^شاهد(?:وا)?(?! عيان)|تسجيل مصور|بث مباشر|فوتوشوب|[يت]وثق\w*",
)
_OPINION = _either(
    r"should|ought to|hopes?|i (?:think|believe|feel)|in my (?:opinion|view)|deserves?"
    r"|(?:is|are) (?:a disgrace|terrible|awful|evil|wonderful|beautiful|the (?:best|worst))",
    r"ينبغي|يجب|[يت]أمل(?:ان|ون)?|نأمل|[يت]تمنى|أعتقد|برأيي|في رأيي|[يت]ستحق",
)
_ACCUSATION = _either(r"accus(?:es?|ed|ing)|blam(?:es?|ed)", r"[يت]تهم|اتهمت?|[يت]تهمون")
_DENIAL = _either(r"den(?:y|ies|ied)", r"[يت]نفي|نفى|نفت")
_RECENT = _either(
    r"today|tonight|tomorrow|yesterday|now|currently|just|recently|breaking|last night"
    r"|this (?:morning|evening|week|month)",
    r"اليوم|الليلة|أمس|البارحة|الآن|حاليا|حديثا|مؤخرا|عاجل|قبل قليل"
    r"|غدا|(?<!ذلك )(?<!بين )الحين|توا|هال(?:أسبوع|شهر|صبح)"
    r"|(?:هذا|هذه) (?:الأسبوع|الشهر|الصباح)|(?:الأسبوع|الشهر) هذا",
)
# Verbs that put an opinion in someone's mouth. The `reports` cue won't do: its nouns would make a
# fact of "The report should be withdrawn".
_VOICED = _either(
    r"said|says|told|tweeted|wrote|declared|stated",
    r"قالت?|صرحت?|[أا]علنت?|[أا]كدت?|[أا]بلغت?|كتبت|غردت?",
)
_BREAKING = _either("breaking", "عاجل")
_OPEN_QUESTION = re.compile(r"[?؟]\W*$")
_ENGLISH_VERB = (
    r"(?:(?!injured|wounded)\w{2,}ed|has|have|had|is|are|was|were|will|won|lost|cut|built|sold|bought|paid|made|gave"
    r"|took|left|fell|rose|shut|became|began|broke|spent|sent)\b"
)
_ARABIC_VERB = (
    r"(?:[أا]علن|قرر|[أا]غلق|افتتح|رفع|خفض|[أا]لغ|[أا]صدر|اعتقل|قتل|[أا]صاب|[أا]صيب|منع|فرض|وقع|بد[أا]"
    r"|ارتفع|انخفض|تراجع|استقال|سيطر|دمر|[أا]طلق|حظر|[أا]وقف|[أا]قال|عين|فاز|خسر|تم)(?:ت|وا|ى)?\b"
    r"|[يت](?:علن|قرر|غلق|فتتح|رفع|خفض|لغي|صدر|عتقل|قتل|منع|فرض|سيطر|دمر|طلق|حظر|وقف)\b"
)
_JOINS = re.compile(
    rf"[;؛] |,? (?:and|but|while) "
    rf"(?=(?:also |then |(?:the |its |it |he |she |they )(?:\w+ ){{0,3}})?"
    rf"{_ENGLISH_VERB}|(?:\w+ ){{1,2}}(?:was|were|has|have|will) )"
    rf"|, (?:and|but|while) |،? (?:كما|بينما|فيما|ثم) |،? و(?={_ARABIC_VERB})"
)
_FEWEST_FACT_STEMS = 2
FLAGS = (
    "media",
    "several_facts",
    "opinion",
    "accusation",
    "denial",
    "recent",
    "open_question",
    "other_language",
)
# Text alone can't decide a claim with one of these. Each is also the code of that reason.
EDITOR_FLAGS = ("media", "opinion", "open_question", "other_language")


def facts(text: str) -> list[str]:
    """A statement's sentences and joined clauses. A later clause may lack its subject."""
    clauses = [part for sentence in split_sentences(text) for part in _JOINS.split(sentence.text)]
    return [clause for clause in clauses if len(stems(clause)) >= _FEWEST_FACT_STEMS] or [text]


def _is_own_opinion(stated: str) -> bool:
    """Whether a statement gives an opinion. That someone else voiced one is a fact."""
    opinion = _OPINION.search(stated)
    if opinion is None:
        return False
    return not _VOICED.search(stated, 0, opinion.start())


def claim_flags(original: str, text: str, language: str, review: str = "") -> list[str]:
    """The reasons why a claim needs care, sorted.

    `review` is the headline of a fact-check of it, often the only sign of a picture.
    """
    whole, stated = normalise(original), normalise(text)
    # The "now" of "share now" dates nothing.
    framed = normalise(standard_wording(without_chatter(original)))
    raised = {
        "accusation": _ACCUSATION.search(stated),
        "denial": _DENIAL.search(stated),
        "recent": _RECENT.search(framed) or _BREAKING.search(whole),
        "media": _MEDIA.search(whole) or _MEDIA.search(normalise(review)),
        "opinion": _is_own_opinion(stated),
        "open_question": _OPEN_QUESTION.search(text) and not is_yes_or_no(text),
        "several_facts": len(facts(text)) > 1,
        "other_language": language == "other",
    }
    return sorted(flag for flag, is_raised in raised.items() if is_raised)
