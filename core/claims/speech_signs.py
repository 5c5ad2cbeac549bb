"""Wording that shows what a sentence does, in English and in standard and spoken Arabic.

Each pattern is for normalised text.
"""

import re

from stancehouse.text.normalise import normalise


def _wording(english: str, arabic: str) -> re.Pattern[str]:
    """Whole words. An Arabic one may follow a conjunction."""
    return re.compile(rf"\b(?:{english}|[وف]?(?:{normalise(arabic)}))\b")


REPORT = _wording(
    r"(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bhe )(?<!\bshe )"
    r"(?:said|says|told|announced|tweeted|reported|reportedly|reports|claimed|claims"
    r"|confirmed|denied)|according to",
    r"(?:قال|صرح|أعلن|أكد|أوضح|أضاف|أشار|كشف|ذكر|أفاد|طالب|حذر|تعهد|شدد|نفى|نف|دعا)ت?"
    r"|مؤكدا|مشددا|مضيفا|مشيرا|لافتا|بحسب|وفقا",
)
FIGURE = _wording(
    r"\d+|two|three|four|five|six|seven|eight|nine|ten|twenty|dozens?|hundreds?|thousands?"
    r"|[mb]illions?|half|twice|doubled|tripled|per ?cent",
    r"\d+|ب?(?:ال)?(?:نصف|ثلث|ربع|ضعف|مرتين|[ثت]لا[ثت](?:ة|ين|ون)?|(?:أربع|خمس|سبع|تسع|عشر)(?:ة|ين|ون)?"
    r"|ستة|ثمانية|مئة|مائة|مئات|آلاف|مليون|ملايين|مليار|مليارات)",
)
# Messages often ask without a question mark.
ASKING = _wording(
    r"^(?:why|how|what|who|where) (?:is|are|was|were|do|does|did|can)(?! more)",
    r"^[وف]?(?:هل|لماذا|ماذا|كيف|أين|ليه|ليش|وين|فين|شو|ايه|ازاي|شلون|علاش)",
)
PROMISE = _wording(
    r"will|shall|won't|\w+'ll|going to (?!the\b|an?\b)\w+"
    r"|(?:i|we) (?:promise|pledge|intend|plan|aim)"
    r"|our (?:aim|goal|plan|task|job|duty|priority)|(?:is|are) (?:expected|set|due) to",
    # Left out: nouns and names that begin as a future verb does, as سياسة, سنتين and ستيفان.
    r"سوف|لن|س[نيت](?:واصل|واجه|(?![اوي]|طر|ناء|نما|تين|تان|جار|د[نتي]|ر[غج]ي)\w{3,6})"
    r"|سأ(?:عمل|واصل|كون|قوم|ظل|بقى)|(?<![وف])رح|[هح]ن(?![ادي]|ط)\w{3,}|ه[يت](?:بقى|كون|حصل)"
    r"|أعدكم|نعدكم|أتعهد|نتعهد|هدفنا|واجبنا|نسعى|نعتزم|عازمون|إن شاء الله|بإذن الله",
)
PLEA = _wording(
    r"must|needs? to|(?:we|you) (?:need|have to|cannot|can't|can)|please|let(?:'s| us| me)"
    r"|(?:i|we) (?:urge|call on|ask|demand|want|wish|pray)|it(?: is|'s) time|^may (?!\d)\w+|god"
    r"|^(?:and |so |but )?(?:do not|don't|never|be|make|keep|stay|send|tell|join|look|listen"
    r"|remember|imagine|consider|take|give|go|come|stop|vote for|click|read|follow|watch|see)",
    r"لا ?بد|علينا|عليكم|عليك|لازم|خاصنا|بدنا|بدي|عايز\w*|أبغى|[أن]ريد|[أن]دعو\w*|[أن]ناشد\w*|نطالب"
    r"|[أن]رجو\w*|الرجاء|يرجى|دعونا|خلينا|خلونا|خلوا|بالكم|اوع(?:ى|وا)|يا ?ريت|ليت"
    r"|آن الأوان|حان الوقت"
    r"|لا ت\w+وا|ما ت\w+وش|(?<!\w\w )على ال\w+ أن|تابع(?:وا|ونا|نا على)|اللهم|ربنا|يا رب"
    r"|(?<!حزب )(?<!عبد )(?<!نصر )(?<!رام )(?<!آية )(?<!أنصار )(?<!\w)الله",
)
COURTESY = _wording(
    r"thanks?(?! to)|welcome|congratulat\w+|tribute|ladies and gentlemen|distinguished guests"
    r"|sorry|apolog(?:y|ise|ize)"
    r"|honou?rable|grateful|delighted|pleasure|privilege|good (?:morning|afternoon|evening)",
    r"شكرا|[أن]شكر\w*|[أن]رحب|[أن]حيي\w*|[أن]هنئ\w*|أيها|أيتها|السيدات|يسعدن[يا]|يشرفن[يا]|يسرن[يا]"
    r"|يطيب|تحيات|تحية|كل عام وأنتم|مساء الخير|صباح الخير|السلام عليكم|معلش|عفوا",
)
PROCEDURE = _wording(
    r"agenda|adjourned|next (?:question|item|speaker)|point of order|the floor|i (?:beg to )?move"
    r"|all rights reserved|^(?:read )?more(?=:)|sign up|subscribe",
    r"رفعت الجلسة|جدول الأعمال|البند التالي|نقطة نظام|ننتقل|نصوت|فليتفضل|تفضل|الحقوق محفوظة"
    r"|حقوق النشر|بريدك|حسابك|كلمة المرور|الحقول الإلزامية",
)
SUPPOSITION = _wording(
    r"^(?:and |but )?if|would|\w+'d|could|might|may (?:be|have|not)|perhaps|maybe|probably|seems?"
    r"|it is (?:also )?possible|(?:i|we) expect",
    r"^[وف]?(?:إذا|لو|لولا)|ربما|لعل\w*|يبدو|قد [يت](?!م)\w{3,}(?<!ت)",
)
JUDGEMENT = _wording(
    r"i(?:'m| am)|(?:i|we) (?:love|like|know|guess|believe|think|feel)|you(?:'re|'ve|r)?|honestly"
    r"|good|bad|great|best|worst|proud|brave|shame\w*|terrible|ridiculous|disgrace\w*|wonderful"
    r"|beautiful|amazing|important|unacceptable|obvious|wrong|unfair|funny|stupid|matters",
    r"أنا|إنني|إننا|أنت|أنتم|لكم|بكم|[أن]ؤمن|[أن]ظن|نعتقد|بصراحة|للأسف|عار|قرف|القرف"
    r"|(?:عظيم|رائع|جميل|فاشل|سخيف|مؤسف|مخز|مخزي|فخور|مشرق)[ةا]?",
)
# Words that are as much at home in a slogan as in a fact.
ABSTRACTION = _wording(
    r"freedom|liberty|justice|dignity|democracy|hope|trust|future|history|destiny|values|spirit"
    r"|dreams?|courage|opportunity|moment|together|truth|challenges?|ahead",
    r"(?:[بل]?ال|لل)?(?:حرية|كرامة|عدالة|مستقبل|مستحيل|لحظة|إرادة|عزيمة|طموح\w*|تحديات"
    r"|حقيقة|وطن|أوطان|مصير|تضحيات)|معا",
)
