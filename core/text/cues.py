"""Words that mark a statement as debunked, denied, negated, rumoured, hedged or reported."""

import re

import polars as pl

from stancehouse.text.normalise import normalise

# Regular expressions over normalised text. Arabic ones may follow a clitic.
_CUES = {
    "debunks": (
        r"hoax\w*|fake[ds]?|false(?:ly)?|untrue|bogus|debunk\w*|fabricat\w+|baseless|unfounded"
        r"|groundless|satir\w+|prank\w*|myth|doctored|misinformation|disinformation|incorrect"
        r"|inaccurate|made[ -]up|(?:not|n't) (?:true|real|the case|accurate|correct)"
        r"|no (?:truth|evidence|basis|such)|(?:never|not|n't) happen(?:ed)?",
        r"كاذب\w*|زائف\w*|مفبرك\w*|فبركة|ملفق\w*|مزيف\w*|مختلق\w*|أكذوبة|مغلوط\w*|مضلل[ةا]?"
        r"|لا صحة|لا أساس|عدم صحة|غير صحيح\w*|ليست? صحيح\w*|غير دقيق\w*"
        r"|عاري?[ةا]? (?:تماما )?[عم]ن الصحة",
    ),
    "denies": (
        r"den(?:y|ies|ied|ying|ial|ials)|refut\w+|dismiss(?:ed|es)|disput(?:ed|es)|retract\w*"
        r"|contradict\w*|disprov\w+",
        r"نفى|نفت|[يت]نفي|نفوا|نافي[اة]|نفاه\w*|نفته\w*|[يت]?كذبت?|تكذيب|[يت]?فندت?|[يت]?دحضت?"
        r"|أنكرت?|[يت]نكر",
    ),
    "negates": (
        r"not|no|never|none|nor|neither|nobody|nothing|without|cannot|\w+n't",
        r"لا|لم|لن|ليس|ليست|غير|عدم|دون",
    ),
    "rumours": (
        r"rumou?r\w*|(?:went|gone|going) viral|viral (?:post|claim|video|message|story|tweet)s?"
        r"|(?:post|claim|report|message|story|storie)s? (?:\w+ ){0,2}circulat\w+|purport\w*"
        r"|supposed(?:ly)?|unconfirmed|unverified"
        r"|social media|posts? (?:claim|say|said)\w*",
        r"إ?شائع\w+|إشاع\w+|[يت]?تداول\w*|متداول\w*|مزاعم|مزعوم\w*|[يت]?زعم\w*|ادعاءات|[يت]دعي"
        r"|ادعت|ادعى|أنباء عن|التواصل الاجتماعي",
    ),
    "hedges": (
        r"alleged(?:ly)?|reported(?:ly)?|apparent(?:ly)?|claim(?:s|ed|ing)?|may|might|could"
        r"|possibl[ey]|perhaps|likely|suggest\w*|appears?|seems?|believed|unclear|whether"
        r"|speculat\w+|expected",
        r"ربما|قد [يت]\w+|يحتمل|محتمل\w*|يرجح|يعتقد|يبدو|يقال|قيل|متوقع\w*|احتمال\w*|هل",
    ),
    "reports": (
        r"said|says?|according|reports?|told|sources?|announc\w+",
        r"قالت?|[يت]قول|ذكرت?|أفادت?|بحسب|وفقا|نقلت|مصادر|مصدر|أعلنت?|صرحت?",
    ),
    "confirms": (
        r"confirm(?:s|ed)?|verified|official(?:ly)?|indeed|admit(?:s|ted)?",
        r"أكدت?|[يت]ؤكد|رسميا|بالفعل|اعترفت?|أقرت?",
    ),
}
CUES = tuple(_CUES)


def _pattern(cue: str) -> str:
    english, arabic = _CUES[cue]
    return (
        rf"(?:^|[ \"'(-])(?:{english}|[وف]?[بل]?(?:ال)?(?:{normalise(arabic)}))"
        r"(?:$|[ .,;:!?\"')])"
    )


_DENIAL = re.compile(f"{_pattern('debunks')}|{_pattern('denies')}")


def cue_counts(normalised: pl.Expr) -> list[pl.Expr]:
    """One column per kind of cue, counting it in a column of normalised text."""
    return [normalised.str.count_matches(_pattern(cue)).alias(cue) for cue in CUES]


def first_denial(text: str) -> int | None:
    """How many of a text's words come before the first that debunks or denies."""
    normalised = normalise(text)
    found = _DENIAL.search(normalised)
    return normalised.count(" ", 0, found.start() + 1) if found else None


def count_denials(text: str) -> int:
    counts = pl.select(cue_counts(pl.lit(normalise(text))))
    return int(counts["debunks"][0] + counts["denies"][0])
