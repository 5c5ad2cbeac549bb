import io
import json
import zipfile
from datetime import date

import pytest

from stancehouse.claims.files import claims_in
from stancehouse.claims.intake import IntakeOptions
from stancehouse.errors import InputError

NUMBER = "+999 55 010 2233"
LRM, RLM = "\u200e", "\u200f"
ENGLISH = [("Oil rose in Tarsh: by 5%", date(2023, 6, 7)), ("Gas fell", date(2023, 6, 20))]
ARABIC = [("ارتفع النفط في طرش", date(2023, 6, 7)), ("انخفض الغاز", date(2023, 6, 8))]
ANDROID = f"""\
6/7/23, 9:00\u202fAM - Messages and calls are end-to-end encrypted. Tap to learn more.
6/7/23, 9:00\u202fAM - Sender changed the group name from "Tips" to "Tips: Tarsh"
6/7/23, 9:01\u202fPM - {NUMBER}: Oil rose

in Tarsh: by 5% <This message was edited>
6/7/23, 9:02\u202fPM - Sender: <Media omitted>
6/7/23, 9:02\u202fPM - Sender: Sender.vcf (file attached)
6/7/23, 9:02\u202fPM - Sender: This message was deleted
6/7/23, 9:03\u202fPM - Sender: Thanks @999550102233
6/7/23, 9:03\u202fPM - {NUMBER}: 055 010 2233
6/20/23, 9:04\u202fPM - Sender: IMG-20230620-WA0001.jpg (file attached)
Gas fell
"""
IOS = f"""\
[07/06/2023, 09:00:00] Tips: {LRM}Messages and calls are end-to-end encrypted.
[07/06/2023, 09:00:01] Sender: {LRM}Sender joined using this group's invite link
[07/06/2023, 21:01:00] \u202a{NUMBER}\u202c: Oil rose
in Tarsh: by 5%
{LRM}[07/06/2023, 21:02:00] ~\u202fSender: {LRM}image omitted
{LRM}[07/06/2023, 21:02:00] Sender: {LRM}<attached: 00000012-Sender.vcf>
{LRM}[20/06/2023, 21:04:00] Sender: @\u2068Sender\u2069 Gas fell {LRM}video omitted
""".replace("\n", "\r\n")
ARABIC_ANDROID = f"""\
٧{RLM}/٦{RLM}/٢٠٢٣، ٩:٠٠ ص - {RLM}الرسائل والمكالمات مشفرة تمامًا بين الطرفين.
٧{RLM}/٦{RLM}/٢٠٢٣، ٩:٠٠ ص - {RLM}انضم المرسل باستخدام رابط الدعوة
٧{RLM}/٦{RLM}/٢٠٢٣، ٩:٠١ م - {NUMBER}: ارتفع النفط
في طرش
٧{RLM}/٦{RLM}/٢٠٢٣، ٩:٠٢ م - المرسل: <تم استبعاد الوسائط>
٨{RLM}/٦{RLM}/٢٠٢٣، ٩:٠٤ م - المرسل: انخفض الغاز
"""
ARABIC_IOS = f"""\
{RLM}[7{RLM}/6{RLM}/2023، 9:00:00 ص] بلاغات: {RLM}أنشأ المرسل هذه المجموعة
{RLM}[7{RLM}/6{RLM}/2023، 9:00:00 ص] المرسل: {RLM}غادر المرسل
{RLM}[7{RLM}/6{RLM}/2023، 9:01:00 م] {NUMBER}: {RLM}ارتفع النفط
في طرش
{RLM}[7{RLM}/6{RLM}/2023، 9:02:00 م] المرسل: {RLM}لم يتم إدراج الصورة
{RLM}[8{RLM}/6{RLM}/2023، 9:04:00 م] المرسل: انخفض الغاز
"""


def read(content, name="chat.txt", **options):
    content = content.encode() if isinstance(content, str) else content
    return claims_in(content, name, IntakeOptions(**options))


def claims(intake):
    """The claims and their days, once it is seen that no sender is kept anywhere."""
    for private in ("Sender", "المرسل", "010 2233", "0102233"):
        assert private not in repr(intake)
    return [(row["text"], row["claim_date"]) for row in intake.sightings]


@pytest.mark.parametrize(
    ("export", "expected"),
    [(ANDROID, ENGLISH), (IOS, ENGLISH), (ARABIC_ANDROID, ARABIC), (ARABIC_IOS, ARABIC)],
    ids=["Android", "iOS", "Arabic Android", "Arabic iOS"],
)
def test_whatsapp_gives_a_claim_a_message_and_no_sender(export, expected):
    assert claims(read(export, f"WhatsApp Chat with {NUMBER}.txt")) == expected


def test_whatsapps_zip_gives_its_chat_and_another_zip_is_refused():
    def packed(**files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, text in files.items():
                archive.writestr(f"{name}.txt", text)
        return buffer.getvalue()

    assert claims(read(packed(sent="Hello", _chat=IOS), "WhatsApp Chat - Sender.zip")) == ENGLISH
    with pytest.raises(InputError, match="no WhatsApp chat"):
        read(packed(claims="Oil rose"), "a.zip")


def test_a_chat_whose_days_could_be_months_asks_for_their_order():
    export = "07/06/2023, 09:01 - Sender: Oil rose"
    with pytest.raises(InputError, match="line 1: the date 07/06/2023 could be"):
        read(export)
    assert claims(read(export, date_order="dmy")) == [("Oil rose", date(2023, 6, 7))]


def test_dated_lines_with_no_sender_are_no_chat():
    assert len(read("20/06/2023 09:01 - Oil rose\n21/06/2023 09:01 - Gas fell").sightings) == 2


def message(day, text, **more):
    return {"type": "message", "date": f"{day}T23:50:00", "from": "Sender", "text": text, **more}


TELEGRAM = {
    "name": "Sender",
    "messages": [
        {"type": "service", "date": "2023-06-07T09:00:00", "actor": "Sender", "text": ""},
        message("2023-06-07", ["Oil ", {"type": "bold", "text": "rose"}, "\nin Tarsh: by 5%"]),
        message("2023-06-07", "", photo="a.jpg"),
        message("2023-06-07", ["Thanks ", {"type": "mention_name", "text": "Sender"}]),
        message("2023-06-20", "Gas fell", author="Sender", forwarded_from="Sender"),
    ],
}


@pytest.mark.parametrize("export", [TELEGRAM, {"about": "", "chats": {"list": [TELEGRAM]}}])
def test_telegram_gives_a_claim_a_message_and_no_sender(export):
    intake = read(json.dumps(export), "result.json")
    assert claims(intake) == ENGLISH
    assert intake.notes == [
        "result.json: took 2 claims, left out 1. Read as a Telegram chat, without its senders."
        " Notices and messages with no text: 2."
    ]
