"""An email in the form that is sent, which mail programs save as `.eml`."""

import email
import email.header
import email.policy
from collections.abc import Iterator
from typing import Any

from breezed.documents import mail, plain
from breezed.documents.document import Block, Document, Raw, Unreadable
from breezed.documents.html.page import every_block

HEADERS = ("Subject", "From", "To", "Cc", "Date")
SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")


def read(raw: Raw) -> Document:
    data = raw.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message: Any = email.message_from_bytes(data, policy=email.policy.default)
    as_written = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
    headers = {name: _decoded(as_written.get(name.lower(), "")) for name in HEADERS}
    body: list[Block] = []
    attached: list[Raw] = []
    for part in _parts(message):
        kind, name = part.get_content_type(), _whole(part.get_filename() or "")
        if part.is_multipart():  # A forwarded mail, or one of a digest.
            for inner in part.get_payload():
                title = name or _decoded(str(inner["Subject"] or "mail"))
                attached.append(Raw(inner.as_bytes(), f"{title.removesuffix('.eml')}.eml"))
        elif kind in ("text/plain", "text/html") and not (name or part.is_attachment()):
            try:
                body += _text(part)
            except Unreadable:
                attached.append(Raw(part.get_payload(decode=True), "text.txt"))
        elif part.get_content_subtype() not in SIGNATURES:
            attached.append(Raw(part.get_payload(decode=True) or b"", name, kind))
    sent = getattr(message["Date"], "datetime", None)
    return mail.assembled(
        headers, sent.date().isoformat() if sent else "", body, attached, raw.depth
    )


def _parts(part: Any) -> Iterator[Any]:
    """In order. Of several forms of one text, only the one that says most."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = part.get_payload()
    if part.get_content_subtype() == "alternative" and children:
        # The last form is the richest, and has its tables. The plain one may be a mere notice.
        children = [next((own for own in children[::-1] if _is_a_text(own)), children[-1])]
    for child in children:
        yield from _parts(child)


def _is_a_text(part: Any) -> bool:
    return bool(part.is_multipart() or part.get_content_type() in ("text/plain", "text/html"))


def _text(part: Any) -> list[Block]:
    raw = Raw(part.get_payload(decode=True) or b"", is_file=False)
    text = plain.decoded(raw, f"; charset={part.get_content_charset('')}").text
    if part.get_content_subtype() == "html":
        return every_block(text)
    return plain.paragraphs(text.replace("\r\n", "\n"))


def _decoded(header: str) -> str:
    """In the charsets that browsers know, which are more than Python's `email` does."""
    written = ""
    for part, charset in email.header.decode_header(_whole(header)):
        if isinstance(part, str):
            written += part
        else:
            written += (
                plain.in_charset(part, charset)
                if charset
                else part.decode("raw-unicode-escape", "replace")
            )
    return " ".join(written.split())


def _whole(header: str) -> str:
    """The parser keeps a header's raw bytes as escapes."""
    return plain.in_charset(header.encode(errors="surrogateescape"), "")
