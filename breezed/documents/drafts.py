"""A document as a text to be checked: Markdown, with its links and its footnotes.

While a document is laid out, each link is two private characters around its words, since an address
would outweigh those in every choice that goes by a text's length.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from breezed.documents import formats
from breezed.documents.document import Block, Document, Paragraph, Raw, Table, Unreadable
from breezed.documents.figures import TO_PLAIN
from breezed.documents.ranges import as_ranges
from breezed.documents.writing import as_markdown
from breezed.patterns import regex
from breezed.text.addresses import is_web_link

OPEN, FIRST_CLOSE = "\U00100000", 0x100001
MOST_LINKS = 5000
LINKS_LOST = "its links cannot be read in this format; save it as DOCX, PDF or HTML"
_LINK = regex(f"{OPEN}([^{OPEN}-\U0010fffd]{{0,2000}})([\U00100001-\U0010fffd])")
# A link that a page or a word processor has cut into pieces.
_GOES_ON = regex(f"([\U00100001-\U0010fffd])( ?){OPEN}(?=[^{OPEN}-\U0010fffd]{{0,2000}}\\1)")
_RAISED = regex("(?<=[.,;:”)])[⁰¹²³⁴-⁹]+|(?<=\\w{3})[⁰¹²³⁴-⁹]+")
_NOTE = regex(r"(\d{1,3}(?= )|[⁰¹²³⁴-⁹]{1,3}) ?(.+)")
_ANCHOR = regex(f"[{OPEN}-\U0010fffd]")
_KEEPS_LINKS = ("html.page", "pdf.reading", "office.docx", "markdown", "plain")


class Anchors:
    """The links of one document."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(self._numbers)

    def around(self, url: str) -> tuple[str, str]:
        """What goes before and after a link's words. Nothing, unless it leads to the web."""
        url = url.strip()
        if not is_web_link(url) or len(self._numbers) >= MOST_LINKS:
            return "", ""
        return OPEN, chr(FIRST_CLOSE + self._numbers.setdefault(url, len(self._numbers)))


def is_markdown(raw: Raw) -> bool:
    """Whether a file is checked as it was typed."""
    return formats.format_of(raw).module in ("markdown", "plain")


def _with_footnotes(blocks: list[Block]) -> Iterator[Block]:
    """A page has its footnotes at its end, where their numbers look like a column or a list."""
    for page, run in groupby(blocks, lambda block: block.page):
        *body, last = run
        raised = {n.translate(TO_PLAIN) for n in _RAISED.findall(as_markdown(body))} if page else ()
        rows = [last.header, *last.rows] if isinstance(last, Table) else []
        lines = [" ".join(row) for row in rows if row] or as_markdown([last]).split("\n")
        notes = [_NOTE.fullmatch(line) for line in lines]
        yield from body
        if not (notes[0] and notes[0][1].translate(TO_PLAIN) in raised):
            yield last
            continue
        written = (
            f"\n\n[^{note[1].translate(TO_PLAIN)}]: {note[2]}" if note else f" {line}"
            for line, note in zip(lines, notes, strict=True)
        )
        yield Paragraph("".join(written).strip())


def as_draft(document: Document, raw: Raw) -> tuple[str, list[str]]:
    """Its text, and what its user must know of how that was read."""
    notes = list(document.notices)
    if document.scans and not document.blocks:
        raise Unreadable("it is a scan, whose text may be misread; give it as a source instead")
    if document.scans:
        notes.append(f"the scans on {as_ranges('page', document.scans)} were not checked")
    if raw.data and raw.is_file and formats.format_of(raw).module not in _KEEPS_LINKS:
        notes.append(LINKS_LOST)

    def written(link: re.Match[str]) -> str:
        at, words = ord(link[2]) - FIRST_CLOSE, " ".join(link[1].split())
        if not words or at >= len(document.links):
            return link[1]
        before, after = (" " if link[1][end].isspace() else "" for end in (0, -1))
        words = words.strip("[]").replace("[", "(").replace("]", ")")
        url = quote(document.links[at], safe=":/?&=#%@+,;~!$*'")
        return f"{before}[{words}]({url}){after}"

    text = "\n\n".join(as_markdown([block]) for block in _with_footnotes(document.blocks))
    return _ANCHOR.sub("", _LINK.sub(written, _GOES_ON.sub(r"\2", text))), notes
