"""An email: who wrote to whom, and its text."""

import email
import email.policy
from typing import Any

from breezed.documents import plain
from breezed.documents.document import Block, Document, Paragraph, Raw
from breezed.documents.html.page import every_block

HEADERS = ("Subject", "From", "To", "Cc", "Date")


def read(raw: Raw) -> Document:
    data = raw.data.removeprefix(b"\xef\xbb\xbf")
    message: Any = email.message_from_bytes(data, policy=email.policy.default)
    head = "\n".join(f"{name}: {message[name]}" for name in HEADERS if message[name])
    blocks: list[Block] = [Paragraph(_whole(head))] if head else []
    if body := message.get_body(("plain", "html")):
        charset = body.get_content_charset("utf-8")
        text = plain.decoded(
            Raw(body.get_payload(decode=True), is_file=False), f"; charset={charset}"
        )
        if body.get_content_subtype() == "html":
            blocks += every_block(text)
        else:
            blocks += plain.paragraphs(text.replace("\r\n", "\n"))
    names = [part.get_filename() for part in message.iter_attachments() if part.get_filename()]
    notes = (_whole(f"its attachments were not read ({', '.join(names)})"),) if names else ()
    sent = getattr(message["Date"], "datetime", None)
    subject = _whole(str(message["Subject"] or ""))
    return Document(blocks, subject, sent.date().isoformat() if sent else "", notes=notes)


def _whole(header: str) -> str:
    """The parser keeps a header's raw UTF-8 as escapes."""
    return header.encode(errors="surrogateescape").decode(errors="replace")
