"""Outlook's saved mail: a file system in a file, with a stream for each property."""

import struct
from datetime import UTC, datetime, timedelta
from typing import Any

import olefile
from msgspec.structs import replace

from breezed.documents import mail, plain
from breezed.documents.document import Block, Document, Raw
from breezed.documents.html.page import every_block

# The numbers of the properties, as Microsoft's [MS-OXPROPS] gives them.
SUBJECT, SENDER, SENDER_ADDRESSES, TO, CC = "0037", "0C1A", ("5D01", "0C1F"), "0E04", "0E03"
BODY, HTML, RICH_TEXT = "1000", "1013", "1009"
FILE_NAMES, FILE, NAME, ADDRESSES = ("3707", "3704", "3001"), "3701", "3001", ("39FE", "3003")
SENT, RECEIVED, CODE_PAGE, RECIPIENT_KIND = 0x0039, 0x0E06, 0x3FFD, 0x0C15
ONLY_RICH_TEXT = "its text was not read, as it is only in Outlook's own rich text; save it as EML"


def read(raw: Raw) -> Document:
    with olefile.OleFileIO(raw.data) as file:
        return _mail(_Storage(file, "", header_bytes=32), raw.depth)


class _Storage:
    """The properties of a mail, a recipient or an attachment."""

    def __init__(self, file: Any, path: str, header_bytes: int) -> None:
        self.file, self.path = file, path
        table = self._stream("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<HHIq", table[: len(table) // 16 * 16])
        self.numbers = {key: value for _, key, _, value in rows}

    def _stream(self, name: str) -> bytes:
        is_there = self.file.get_type(self.path + name) == olefile.STGTY_STREAM
        return bytes(self.file.openstream(self.path + name).read()) if is_there else b""

    def data(self, key: str) -> bytes:
        return self._stream(f"__substg1.0_{key}0102")

    def text(self, *keys: str) -> str:
        """The first of these that it has."""
        code_page = self.numbers.get(CODE_PAGE, 0) & 0xFFFF
        for key in keys:
            wide, narrow = (self._stream(f"__substg1.0_{key}{kind}") for kind in ("001F", "001E"))
            text = wide.decode("utf-16-le", "replace") or plain.in_charset(narrow, f"cp{code_page}")
            if text := text.rstrip("\0"):
                return text
        return ""

    def within(self, prefix: str) -> list["_Storage"]:
        paths = ("/".join(names) for names in self.file.listdir(streams=False, storages=True))
        own = (path for path in paths if path.startswith(self.path + prefix))
        return [
            _Storage(self.file, f"{path}/", 8) for path in own if "/" not in path[len(self.path) :]
        ]


def _mail(storage: _Storage, depth: int) -> Document:
    ticks = storage.numbers.get(SENT) or storage.numbers.get(RECEIVED)
    sent = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10) if ticks else None
    recipients = storage.within("__recip_")

    def listed(kind: int) -> str:
        own = (r for r in recipients if r.numbers.get(RECIPIENT_KIND, 0) & 0xF == kind)
        return ", ".join(_person(r.text(NAME), r.text(*ADDRESSES)) for r in own)

    headers = {
        "Subject": storage.text(SUBJECT),
        "From": _person(storage.text(SENDER), storage.text(*SENDER_ADDRESSES)),
        "To": listed(1) or storage.text(TO),
        "Cc": listed(2) or storage.text(CC),
        "Date": f"{sent:%Y-%m-%d %H:%M} UTC" if sent else "",
    }
    attached: list[Raw | Document] = []
    for file in storage.within("__attach_"):
        inner = f"{file.path}__substg1.0_{FILE}000D"
        if storage.file.exists(inner) and depth < mail.MOST_DEPTH:
            attached.append(_mail(_Storage(storage.file, f"{inner}/", 24), depth + 1))
        else:
            attached.append(Raw(file.data(FILE), file.text(*FILE_NAMES)))
    body = _body(storage)
    whole = mail.assembled(headers, sent.date().isoformat() if sent else "", body, attached, depth)
    is_missing = not body and storage.data(RICH_TEXT)
    return replace(whole, notes=(*whole.notes, ONLY_RICH_TEXT)) if is_missing else whole


def _body(storage: _Storage) -> list[Block]:
    if html := storage.text(HTML) or plain.in_charset(storage.data(HTML), ""):
        return every_block(html)
    return plain.paragraphs(storage.text(BODY).replace("\r\n", "\n"))


def _person(name: str, address: str) -> str:
    is_worth_adding = "@" in address and address not in name
    return f"{name} <{address}>".strip() if is_worth_adding else name
