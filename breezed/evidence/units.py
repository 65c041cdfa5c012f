"""Cuts a document into the smallest pieces that may be quoted: sentences, rows and runs of code."""

import enum
import re
from collections.abc import Iterator
from itertools import islice

import msgspec

from breezed.documents.document import Block, Code, Document, Heading, Items, Paragraph, Table
from breezed.documents.writing import fenced, row_line, table_head
from breezed.evidence.contain import contain, without_footnote_marks
from breezed.patterns import regex
from breezed.text.language import language_of
from breezed.text.scales import scale_of
from breezed.text.sentences import split_sentences

SHORTEST = 60  # Less than this says little alone, so it is joined to what follows.
LONGEST = 450  # A "sentence" beyond this is a list, or in a script without full stops.
SAMPLE_CHARS = 4000  # A code sample up to this size is of use only in one piece.
MOST_BLANK_LINES = 4

_BARE_HEADING = regex(r"[A-Z][^.!?:]*")
_LEANS_BACK = regex(r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those)\b")
# Lines up to a blank one, which in most code ends a function or a group of settings.
_STANZA = regex(r".+?(?:\n(?:[ \t]*\n)+|\Z)", re.S)


class Kind(enum.Enum):
    PROSE = enum.auto()
    HEADING = enum.auto()
    TABLE_HEAD = enum.auto()
    ROW = enum.auto()
    CODE = enum.auto()


class Unit(msgspec.Struct, gc=False):
    """Contained text. Units in a row, each after its `gap`, are the document's text again."""

    text: str
    gap: str
    kind: Kind
    block: int  # The index of the block that it starts in.
    number: int  # Of its first line, or of its row. 0 where there is no such thing.
    heading: int  # The index of the heading above it, or -1.
    needs: int = -1  # A unit without which it makes no sense: a table's head, or an antecedent.

    @property
    def cost(self) -> int:
        return len(self.gap) + len(self.text)


def cut(document: Document, budget: int) -> list[Unit]:
    """Its units, none of which is too large for a budget of this many characters."""
    cutter = _Cutter(document, budget)
    for index, block in enumerate(document.blocks):
        cutter.add(index, block)
    return cutter.units


class _Cutter:
    def __init__(self, document: Document, budget: int) -> None:
        self.units: list[Unit] = []
        self._blocks, self._is_web = document.blocks, document.origin == "web"
        self._budget, self._longest = budget, max(40, min(LONGEST, budget - 8))
        self._language = _language(document)
        self._heading = -1
        self._open_ended = False  # The last unit is too short to stand alone.
        self._block, self._line, self._gap = 0, 0, "\n"

    def add(self, index: int, block: Block) -> None:
        blank_lines = min(block.line - self._line - 1, MOST_BLANK_LINES) if self._line else 0
        self._block, self._line, self._gap = index, block.line, "\n" * (1 + max(0, blank_lines))
        if not isinstance(block, Paragraph | Items) or _place(block) != self._last_place():
            self._open_ended = False
        match block:
            case Heading(text, level) if len(text) + level < self._longest:
                self._heading = len(self.units)
                self._append(f"{'#' * level} {self._prose_of(text)}", Kind.HEADING)
            case Heading(text) | Paragraph(text):
                self._prose(text, is_wrapped=block.line > 0)
            case Items(items):
                for item in items:
                    self._prose(item, is_wrapped=True)
            case Table():
                self._table(block)
            case Code():
                self._code(block)
        if self._gap == "\n" and self._line > block.line:  # It had moved on to a next item.
            self._line -= 1

    def _last_place(self) -> tuple[int, int, str] | None:
        return _place(self._blocks[self.units[-1].block]) if self.units else None

    def _append(self, text: str, kind: Kind, needs: int = -1) -> None:
        self.units.append(
            Unit(text, self._gap, kind, self._block, self._line, self._heading, needs)
        )
        self._advance(text)

    def _advance(self, text: str) -> None:
        self._gap = ""
        if self._line:
            self._line += text.count("\n")

    def _prose_of(self, text: str) -> str:
        return contain(without_footnote_marks(text) if self._is_web else text)

    def _prose(self, text: str, *, is_wrapped: bool) -> None:
        """In a text file a line may end in mid-sentence. Elsewhere its end is meant."""
        text = self._prose_of(text)
        for line in (text,) if is_wrapped else text.split("\n"):
            if not line or line.isspace():
                continue
            if not self._open_ended and len(line) < SHORTEST and _BARE_HEADING.fullmatch(line):
                self._heading = len(self.units)  # Plain text and PDFs do not mark their headings.
            for position, piece in enumerate(_sentences(line, self._language, self._longest)):
                if self._open_ended and self.units[-1].cost + len(piece) < self._longest:
                    self.units[-1].text += self._gap + piece
                    self._advance(piece)
                else:
                    leans = position and _LEANS_BACK.match(piece)
                    self._append(piece, Kind.PROSE, len(self.units) - 1 if leans else -1)
                self._open_ended = len(self.units[-1].text) < SHORTEST and piece[-1] not in "。！？"
            self._gap, self._line = "\n", self._line and self._line + 1

    def _table(self, table: Table) -> None:
        head, head_at, first_line = contain(table_head(table)), -1, self._line
        if len(head) > self._budget // 2:  # No row could come with it, so each names its columns.
            head = ""
        if head:
            head_at = len(self.units)
            self._append(head, Kind.TABLE_HEAD)
        scale = next(
            (line[-SHORTEST:] for line in table.title.split("\n") if not head and scale_of(line)),
            "",
        )
        for at, cells in enumerate(table.rows):
            self._gap, self._line = "\n", table.row_numbers[at]
            line = contain(row_line(cells))
            if (head or not table.header) and len(head) + len(line) + 8 < self._budget:
                self._append(line, Kind.ROW, head_at)
                continue
            named = list(zip(table.header or [""] * len(cells), cells, strict=False))
            named.insert(0, ("", scale))
            line = contain(
                "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in named if cell)
            )
            for piece in pieces(line, self._longest):
                self._append(piece, Kind.ROW)
        self._gap, self._line = "", first_line and first_line + len(table.rows) + 1

    def _code(self, code: Code) -> None:
        text = contain(code.text)
        if code.language is not None and len(text) <= min(SAMPLE_CHARS, self._budget * 2 // 3):
            if self._line:  # The fence takes the line above.
                self._line, self._gap = self._line - 1, self._gap[1:] or "\n"
            follows_prose = bool(self.units) and self.units[-1].kind is Kind.PROSE
            sample = contain(fenced(text, code.language[:20]))
            is_short = follows_prose and self.units[-1].cost + len(sample) < self._budget // 2
            self._append(sample, Kind.CODE, len(self.units) - 1 if is_short else -1)
            return
        for stanza in _STANZA.findall(text):
            for piece in pieces(stanza, self._longest):
                self._append(piece, Kind.CODE)


def _language(document: Document) -> str:
    """Its language, by its first real paragraphs, since finding that for each line is slow."""
    texts = (block.text for block in document.blocks if isinstance(block, Paragraph))
    sample = (text[:LONGEST] for text in texts if len(text) > SHORTEST)
    return language_of(" ".join(islice(sample, 2)))


def _place(block: Block) -> tuple[int, int, str]:
    return block.page, block.slide, block.sheet


def _sentences(text: str, language: str, longest: int) -> Iterator[str]:
    for sentence in split_sentences(text, language) if len(text) > SHORTEST else (text,):
        yield from pieces(sentence, longest)


def pieces(text: str, longest: int) -> Iterator[str]:
    """Cut at the end of a line, else of a clause, else of a word."""
    start = 0
    while len(text) - start > longest:
        low, high = start + longest // 3, start + longest * 2 // 3
        end = text.rfind("\n", start + longest // 8, start + longest) + 1
        if not end:
            marks = (text.rfind(mark, low, high) + len(mark) for mark in ("; ", ", ", "，", " "))
            end = next((at for at in marks if at > low), high)
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]
