"""Claims from WhatsApp's and Telegram's exports: each message's text and day, and no sender."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from stancehouse.files.dates import parse_date
from stancehouse.files.rows import Row
from stancehouse.text.normalise import normalise, tidy

_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\ufeff]")
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\u200e", "\u200f"
_ARABIC_SCRIPT = re.compile("[\u0600-\u06ff]")
_DAY = r"(?P<day>\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?)(?:\s?(?P<era>هـ?|AH))?"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?(?:[ap]\.?\s?m\.?|[\u0621-\u0652]{1,8}))?"
_STAMPS = [
    re.compile(pattern, re.I)
    for pattern in (
        # Android, iOS, and messages copied from a desktop.
        rf"{_DAY}[,،]?\s{_TIME}\s[-–]\s",
        rf"\[{_DAY}[,،]?\s{_TIME}\]\s",
        rf"\[{_TIME}[,،]?\s{_DAY}\]\s",
    )
]
_STAMP_WITHIN_LINES = 5
# A notice such as `… named the group "News: Port"` has a colon, and no sender.
_SENDER = re.compile(r'([^:"“”«]{1,80}):(?:\s|$)')
_ENCRYPTION = r"(?:messages|الرسائل).{0,80}(?:end-to-end encrypt|مشفرة|التشفير)"
_NOTICE = re.compile(
    normalise(
        rf"{_ENCRYPTION}|poll:$|استطلاع(?: رأي)?:$|(?:live )?location: http|الموقع: http"
        r"|(?:null|this message was deleted|you deleted this message|waiting for this message.*"
        r"|(?:missed )?(?:voice|video) call|live location shared|تم حذف هذه الرسالة"
        r"|(?:لقد )?حذفت هذه الرسالة|في انتظار هذه الرسالة.*|مكالمة (?:صوتية|فيديو)(?: فائتة)?)\.?$"
    )
)
# On iOS a notice has a sender, and starts with a direction mark, as Arabic that is typed may too.
_ARABIC_NOTICE = re.compile(
    normalise(
        r"(?:هذه|رابط|وصف|صورة|أيقونة|اسم|موضوع|إعدادات|أنشأت?) (?:دعوة )?(?:ال)?مجموعة|رمز الأمان"
        r"|الرسائل (?:ذاتية الاختفاء|المؤقتة)|رقم (?:ال)?هاتف|جهة (?:ال)?اتصال|بإضافتك|إضافتك|أضافك"
    )
)
_PLACEHOLDER = re.compile(
    r"^<[^<>]{1,100}>$|<(?:attached|(?:ال)?مُ?رفق)[^<>]{0,200}>"
    r"|<(?:this message was edited|media omitted|تم تعديل هذه الرسالة|تم استبعاد الوسائط)\.?>"
    r"|^.{1,200}\((?:file attached|(?:ال)?ملف مُ?رفق)\)$|^.{1,200} document omitted$"
    r"|\b(?:image|video|video note|audio|sticker|gif|contact card) omitted$"
    r"|(?:تم استبعاد|لم يتم (?:إدراج|تضمين)) (?:ال)?(?:صورة|فيديو|صوت|ملصق|مستند|وسائط"
    r"|مقطع \w+|بطاقة جهة \w+)(?: GIF)?$",
    re.I | re.M,
)
_MENTION = re.compile(r"@(?:\+?\d{7,15}|\u2068[^\u2069]{1,80}\u2069)")
_PHONE = re.compile(r"\+?\d(?:[ ()\xa0\u2011-]{0,2}\d){6,16}")
# A number is known by its end, which is the same with and without the country's code.
_PHONE_END_DIGITS = 7
# WhatsApp names its export after the other person.
_NAMED_AFTER_CHAT = re.compile(r"whatsapp[ _]chat|chat.{1,4}whatsapp|واتس ?[اآ]ب", re.I)


@dataclass(frozen=True)
class Chat:
    """The messages that have text, and how many others there were."""

    app: str
    rows: list[Row]
    passed_over: int

    def channel(self, file_name: str) -> str:
        return f"{self.app} export" if _NAMED_AFTER_CHAT.search(file_name) else file_name

    def note(self) -> str:
        return (
            f"Read as a {self.app} chat, without its senders."
            f" Notices and messages with no text: {self.passed_over:,}."
        )


def is_chat_name(file_name: str) -> bool:
    """Whether a file in a ZIP is named as WhatsApp names the chat's own text."""
    return file_name.endswith("_chat.txt") or bool(_NAMED_AFTER_CHAT.search(file_name))


@dataclass
class _Message:
    line: int
    # As it was written, unless its order of day and month is known.
    day: date | str
    sender: str | None
    lines: list[str]
    # The direction mark that its text starts with, if any.
    mark: str = ""


def _message(number: int, line: str) -> _Message | None:
    """The message that starts on a line, if one does."""
    plain = _DIRECTION_MARKS.sub("", line).strip()
    stamp = next(filter(None, (pattern.match(plain) for pattern in _STAMPS)), None)
    if stamp is None:
        return None
    written = f"{stamp['day']} {stamp['era'] or ''}".strip()
    # No Arabic locale puts the month first.
    parsed = parse_date(written, "dmy") if _ARABIC_SCRIPT.search(stamp[0]) else None
    day = parsed or written
    sender = _SENDER.match(plain, stamp.end())
    if sender is None:
        return _Message(number, day, sender=None, lines=[plain[stamp.end() :]])
    name = sender[1].strip("~ \u202f")
    is_ios = plain.startswith("[")
    mark = line.partition(": ")[2][:1] if is_ios else ""
    return _Message(number, day, sender=name, lines=[plain[sender.end() :]], mark=mark)


def _messages(text: str) -> list[_Message]:
    messages: list[_Message] = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if message := _message(number, line):
            messages.append(message)
        elif messages:
            messages[-1].lines.append(_DIRECTION_MARKS.sub("", line).rstrip())
        elif number >= _STAMP_WITHIN_LINES:
            break
    return messages


def _is_notice(message: _Message) -> bool:
    """Whether WhatsApp wrote the message, and not a person."""
    first_line = normalise(message.lines[0])
    if message.sender is None or _NOTICE.match(first_line):
        return True
    if message.mark not in (_LEFT_TO_RIGHT, _RIGHT_TO_LEFT):
        return False
    if not _ARABIC_SCRIPT.search(first_line):
        return message.mark == _LEFT_TO_RIGHT
    return normalise(message.sender) in first_line or bool(_ARABIC_NOTICE.search(first_line))


def _phone_end(number: str) -> str:
    return "".join(filter(str.isdigit, tidy(number)))[-_PHONE_END_DIGITS:]


def _said(message: _Message, senders_phones: set[str]) -> str:
    """A message's text, without placeholders, mentions and the senders' numbers."""

    def unless_a_senders(number: re.Match[str]) -> str:
        return "" if _phone_end(number[0]) in senders_phones else number[0]

    text = _PLACEHOLDER.sub("", "\n".join(message.lines))
    text = _MENTION.sub("", text)
    return _PHONE.sub(unless_a_senders, text).strip()


def whatsapp_chat(text: str) -> Chat | None:
    """The chat that a text holds, or None if it is no export of WhatsApp's."""
    messages = _messages(text)
    senders = {message.sender for message in messages if message.sender}
    if not senders and not any(_NOTICE.match(normalise(one.lines[0])) for one in messages):
        return None
    phones = {_phone_end(sender) for sender in senders if _PHONE.search(sender)}
    rows = []
    for message in messages:
        if _is_notice(message):
            continue
        if said := _said(message, phones):
            rows.append(Row(message.line, {"claim": said, "claim_date": message.day}))
    return Chat("WhatsApp", rows, len(messages) - len(rows))


def _telegram_messages(export: Any) -> Iterator[dict[str, Any]]:
    """The messages of one chat's export, or of a whole account's."""
    if not isinstance(export, dict):
        return
    if isinstance(export.get("messages"), list):
        messages = [message for message in export["messages"] if isinstance(message, dict)]
        if any(message.get("type") in ("message", "service") for message in messages):
            yield from messages
    for key in ("chats", "left_chats"):
        match export.get(key):
            case {"list": list(chats)}:
                for chat in chats:
                    yield from _telegram_messages(chat)


def _telegram_text(text: Any) -> str:
    """A message's text, less its mentions. Formatted text comes as a list of pieces."""
    if isinstance(text, list):
        return "".join(map(_telegram_text, text))
    if isinstance(text, dict):
        return "" if text.get("type") == "mention_name" else _telegram_text(text.get("text"))
    return text if isinstance(text, str) else ""


def telegram_chat(values: Sequence[Any]) -> Chat | None:
    """The chat that a JSON file's values hold, or None if it is no export of Telegram's."""
    messages = [message for value in values for message in _telegram_messages(value)]
    rows = []
    for position, message in enumerate(messages, 1):
        said = _telegram_text(message.get("text")).strip()
        if said and message.get("type") != "service":
            rows.append(Row(position, {"claim": said, "claim_date": message.get("date")}))
    return Chat("Telegram", rows, len(messages) - len(rows)) if messages else None
