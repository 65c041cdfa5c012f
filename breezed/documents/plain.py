"""Text, source code, settings and logs: kept as they were written, with their line numbers."""

import json
import re

from w3lib.encoding import html_to_unicode

from breezed.documents.document import Block, Code, Document, Paragraph, Raw, Unreadable
from breezed.limits import DOCUMENT_CHARS
from breezed.patterns import regex

SAMPLE_CHARS = 4000
PROSE_SUFFIXES = ("txt", "text", "rst", "org", "adoc")
PROSE_SHARE = 0.25  # Of its lines end a sentence. Hard-wrapped prose has about one in three.
# A terminal's colour, cursor or title code, such as ESC [31m.
ESCAPE_CODE = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\))")
# An escaped backslash, which is passed over, or a run such as \u706f\u5854 that is not ASCII.
_JSON_ESCAPES = regex(r"\\\\|(?:\\u(?!00[0-9])[0-9a-fA-F]{4})+")
_OPENS_AS_JSON = regex(r'\s*(?:\{\s*"|\[\s*[{"\[])')
_PARAGRAPH = regex(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.M)


def read(raw: Raw) -> Document:
    text = text_of(raw)
    if _OPENS_AS_JSON.match(text):
        text = _JSON_ESCAPES.sub(_unescaped, text)
    if raw.suffix in PROSE_SUFFIXES or (not raw.suffix and _is_prose(text)):
        return Document(paragraphs(text))
    return Document([as_code(text)])


def decoded(raw: Raw, content_type: str) -> str:
    """In the encoding that a byte order mark, the content type or a meta tag declares."""
    text: str = html_to_unicode(content_type, raw.data)[1]
    if "\x00" in text[:SAMPLE_CHARS]:
        raise Unreadable("it is not text, or any other format that breezed reads")
    if raw.is_file and "\ufffd" in text and "\ufffd".encode() not in raw.data:
        raise Unreadable("it is not UTF-8 text; save it again as UTF-8")
    if text.count("\ufffd", 0, SAMPLE_CHARS) > min(len(text), SAMPLE_CHARS) / 10:
        raise Unreadable("it is not in the encoding that it declares")
    return text


def text_of(raw: Raw) -> str:
    """A text file, with plain line ends and without a terminal's codes."""
    # A guess at a file's encoding could quietly change its text.
    text = decoded(raw, "text/plain; charset=utf-8" if raw.is_file else raw.media_type)
    if len(text) > DOCUMENT_CHARS:
        raise Unreadable(f"it has over {DOCUMENT_CHARS:,} characters; split it")
    text = ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ")
    if not text.strip():
        raise Unreadable("it is empty")
    return text


def paragraphs(text: str) -> list[Block]:
    """Each run of lines between blank ones."""
    blocks: list[Block] = []
    line, counted = 1, 0
    for found in _PARAGRAPH.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        blocks.append(Paragraph(found[0].rstrip(), line=line))
    return blocks


def as_code(text: str) -> Code:
    """A whole file, verbatim."""
    body = text.lstrip("\n")
    return Code(body.rstrip(), line=1 + len(text) - len(body))


def _is_prose(text: str) -> bool:
    lines = [line.rstrip() for line in text[:SAMPLE_CHARS].split("\n") if line.strip()]
    return sum(line[-1] in ".!?。" for line in lines) >= PROSE_SHARE * len(lines)


def _unescaped(run: re.Match[str]) -> str:
    if run[0] == "\\\\":
        return run[0]
    text: str = json.loads(f'"{run[0]}"')
    return run[0] if re.search("[\ud800-\udfff]", text) else text  # Half a pair is no character.
