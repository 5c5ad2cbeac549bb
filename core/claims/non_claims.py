"""Messages that state nothing: links, thanks and other chatter."""

import re

from stancehouse.text.chatter import is_only_chatter, without_chatter
from stancehouse.text.normalise import words

_LINK = re.compile(
    r"(?:\bhttps?://|\bwww\.)\S+"
    r"|(?<!\S)[a-z\d-]++(?:\.[a-z\d-]++)*\.[a-z]{2,}/\S*"
    r"|^[a-z\d-]++(?:\.[a-z\d-]++)*\.[a-z]{2,}$",
    re.I,
)
_THANKS = frozenset(
    words(
        "thanks thank thx ty cheers appreciated appreciate ok okay noted yes no sure welcome lol"
        " merci shukran bye goodbye sorry"
        " شكرا وشكرا الشكر شكر مشكور مشكورة مشكورين تسلم تسلمي تسلموا يسلمو يسلموا تمام ماشي حاضر"
        " طيب أوكي اوك نعم جزاك جزاكم بارك يعطيك يعطيكم ممنون متشكر متشكرين مرسي ميرسي عفوا العفو"
        " أهلا يعيشك أشكرك أشكركم"
    )
)
# With a word of thanks, or beside a link, these add nothing.
_FILLERS = frozenset(
    words(
        "you u so very much many a lot all again for the your this that it is i we and really great"
        " help reply answer info information clarification checking check see look watch read here"
        " link source more at out please got guys everyone team problem"
        " جزيلا جزيل جدا كتير كثير أوي بزاف برشا ألف كل لك لكم ليك ليكم إلك الله خيرا خير فيك فيكم"
        " العافية الصحة على يا أخي أختي جماعة وسهلا التوضيح الرد المساعدة المعلومة التحقق جهودكم"
        " إيدك للتوضيح الرابط رابط المصدر هنا هذا شوف شوفوا شاهد التفاصيل للمزيد"
    )
)
_LONGEST_THANKS_WORDS = 12


def _is_thanks(text: str) -> bool:
    said = words(text)
    if len(said) > _LONGEST_THANKS_WORDS or _THANKS.isdisjoint(said):
        return False
    return set(words(without_chatter(text))) <= _THANKS | _FILLERS


def why_no_claim(text: str) -> str | None:
    """The reason why a message states nothing, or None if it may state something."""
    unlinked, links = _LINK.subn(" ", text)
    is_empty = is_only_chatter(unlinked) or _is_thanks(unlinked)
    if links and (is_empty or set(words(unlinked)) <= _FILLERS):
        return "there is no claim here, only a link: give the words that it claims"
    if is_empty:
        return "there is no claim here, only a greeting, thanks, a plea or emoji"
    return None
