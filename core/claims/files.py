"""Reads claims from a file of any supported kind."""

import io
import zlib
from pathlib import Path
from typing import BinaryIO, cast
from zipfile import BadZipFile, ZipFile

from stancehouse.claims.chats import Chat, is_chat_name, telegram_chat, whatsapp_chat
from stancehouse.claims.headings import claim_columns, with_check_fields
from stancehouse.claims.headlines import feed_rows
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.claims.reviews import data_feed_rows, page_rows, review_rows
from stancehouse.errors import InputError
from stancehouse.files.decoding import decode, read_bytes, read_limited
from stancehouse.files.delimited import delimited_table
from stancehouse.files.objects import json_values, object_table
from stancehouse.files.rows import Columns, Row, Table, counted
from stancehouse.files.tables import JSON, TABLE_SUFFIXES, table_in

_FEEDS = (".rss", ".atom", ".xml")
_PAGES = (".html", ".htm")
_PLAIN = ("", ".txt", ".text", ".md")


def _from_json(text: str, name: str, columns: Columns) -> Table | Chat:
    values = json_values(text, name)
    if chat := telegram_chat([value for _, value in values]):
        return chat
    reviews = [row for _, value in values for row in review_rows(value)]
    return Table(reviews) if reviews else object_table(values, name, columns)


def _from_text(text: str, name: str, columns: Columns, named: bool) -> Table | Chat:
    """A claim per line, unless the text is a chat, or a table or JSON under another name."""
    if chat := whatsapp_chat(text):
        return chat
    lines = [
        (at, line) for at, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()
    ]
    if text.lstrip().startswith(("{", '["', "[{", "[\n", "[\r")):
        return _from_json(text, name, columns)
    for at, (_, line) in enumerate(lines[:5]):
        for separator in ",;\t":
            found = columns.locate(line.split(separator))
            if named or ("claim" in found and (at == 0 or len(found) > 1)):
                return delimited_table(text, name, columns)
    return Table([Row(at, {"claim": line}) for at, line in lines])


def _from_zip(content: bytes, name: str) -> Chat:
    """WhatsApp packs a chat's text with its pictures and documents."""
    try:
        with ZipFile(io.BytesIO(content)) as packed:
            texts = [member for member in packed.infolist() if member.filename.endswith(".txt")]
            # Documents that were sent in the chat may be text files too.
            member = max(texts, key=lambda one: is_chat_name(one.filename), default=None)
            if member is None:
                text = b""
            else:
                text = read_limited(cast(BinaryIO, packed.open(member)), name, member.file_size)
    # A password or an unknown compression is a RuntimeError.
    except (BadZipFile, RuntimeError, zlib.error) as error:
        raise InputError(f"{name} is not a readable ZIP file: {error}.") from None
    chat = whatsapp_chat(decode(text, name)) if text else None
    if chat is None:
        raise InputError(f"{name} holds no WhatsApp chat. Unpack it, and give its files.")
    return chat


def _read(content: bytes, name: str, column: str | None) -> Table | Chat:
    suffix, columns = Path(name).suffix.lower(), claim_columns(column)
    if suffix in _FEEDS:
        return Table(feed_rows(content, name))
    if suffix in _PAGES:
        if rows := page_rows(content, name=name):
            return Table(rows)
        raise InputError(f"{name} has no ClaimReview, so it names no claim.")
    if suffix in JSON:
        if b'"dataFeedElement"' in content[:2_000]:
            feed = io.BytesIO(content.removeprefix(b"\xef\xbb\xbf"))
            return Table(list(data_feed_rows(feed, name)))
        return _from_json(decode(content, name), name, columns)
    if suffix in TABLE_SUFFIXES:
        return table_in(content, name, columns)
    if suffix in _PLAIN:
        return _from_text(decode(content, name), name, columns, named=bool(column))
    if suffix == ".zip":
        return _from_zip(content, name)
    raise InputError(
        f"{name}: claims can't be read from {suffix} files. Save it as CSV, Excel, JSON or text."
    )


def _summary(channel: str, found: Table | Chat, intake: Intake) -> str:
    """One line on what a file gave, and on what in it was not used."""
    parts = [f"took {counted(len(intake.sightings), 'claim')}"]
    if intake.rejections:
        parts.append(f"left out {len(intake.rejections):,}")
    if filtered := len(found.rows) - len(intake.sightings) - len(intake.rejections):
        parts.append(f"passed over {filtered:,} by keyword")
    detail = found.note() if isinstance(found, Chat) else found.columns_note()
    return f"{channel}: {', '.join(parts)}. {detail}".rstrip()


def claims_in(content: bytes, name: str, options: IntakeOptions) -> Intake:
    """The claims in a file's content. The first of the notes says what the file gave."""
    found = _read(content, name, options.column)
    channel = found.channel(name) if isinstance(found, Chat) else name
    intake = take_in([with_check_fields(row) for row in found.rows], channel, options)
    intake.notes.insert(0, _summary(channel, found, intake))
    return intake


def read_claims(path: Path, options: IntakeOptions) -> Intake:
    return claims_in(read_bytes(path), path.name, options)
