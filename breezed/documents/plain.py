"""Text, source code, settings and logs: kept as they were written, with their line numbers."""

import json
import re
from typing import NamedTuple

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


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def remarks(self) -> tuple[str, ...]:
        """What its owner is told. Any other encoding than Unicode's own is a guess."""
        if self.encoding.startswith("utf") or self.text.isascii():
            return ()
        name = {"cp932": "Shift-JIS", "cp949": "EUC-KR"}.get(self.encoding, self.encoding.upper())
        remedy = "if letters or signs look wrong, save it again as UTF-8"
        return (f"it is not UTF-8, and was read as {name.replace('CP1', 'Windows-1')}; {remedy}",)


def read(raw: Raw) -> Document:
    own = text_of(raw)
    text = _JSON_ESCAPES.sub(_unescaped, own.text) if _OPENS_AS_JSON.match(own.text) else own.text
    is_prose = raw.suffix in PROSE_SUFFIXES or (not raw.suffix and _is_prose(text))
    return Document(paragraphs(text) if is_prose else [as_code(text)], remarks=own.remarks)


def in_charset(data: bytes, charset: str) -> str:
    """As a browser would decode it, and so by its look where the charset is not known."""
    from w3lib.encoding import html_to_unicode

    return str(html_to_unicode(f"; charset={charset}", data)[1])


def decoded(raw: Raw, content_type: str) -> Decoded:
    """As a byte order mark, the content type or a meta tag declares, or else by its look."""
    from w3lib.encoding import html_to_unicode

    encoding, text = html_to_unicode(content_type, raw.data)
    if "\x00" in text[:SAMPLE_CHARS]:
        raise Unreadable("it is not text, or any other format that breezed reads")
    if raw.is_file and "\ufffd" in text and "\ufffd".encode() not in raw.data:
        raise Unreadable(f"some of it is not valid {encoding.upper()}; save it again as UTF-8")
    if text.count("\ufffd", 0, SAMPLE_CHARS) > min(len(text), SAMPLE_CHARS) / 10:
        raise Unreadable("it is not in the encoding that it declares")
    return Decoded(text, encoding)


def as_typed(raw: Raw) -> Decoded:
    """A text file, character for character."""
    content_type = raw.media_type
    if raw.is_file:  # A meta tag that it quotes declares nothing.
        from frostwork import detect_encoding

        content_type = f"; charset={detect_encoding(raw.data.replace(b'<', b' '))}"
    return decoded(raw, content_type)


def text_of(raw: Raw) -> Decoded:
    """A text file, with plain line ends and without a terminal's codes."""
    text, encoding = as_typed(raw)
    if len(text) > DOCUMENT_CHARS:
        raise Unreadable(f"it has over {DOCUMENT_CHARS:,} characters; split it")
    text = ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ")
    if not text.strip():
        raise Unreadable("it is empty")
    return Decoded(text, encoding if raw.is_file else "utf-8")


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
