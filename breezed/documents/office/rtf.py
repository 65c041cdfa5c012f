"""RTF: its paragraphs, tables and notes, without what is hidden or deleted."""

import re
from collections.abc import Iterator
from itertools import groupby

import msgspec
from msgspec.structs import replace

from breezed.documents.document import Block, Document, Paragraph, Raw
from breezed.documents.headers import table_of
from breezed.documents.limited import within_the_limit
from breezed.documents.office.prose import styled
from breezed.documents.omissions import Omissions
from breezed.documents.symbols import with_signs

# A control word and its number, bytes in hex or as they are, or a brace or a control symbol.
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]){1,4000})|\\?(.)",
    re.S,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]", re.S)
_CHARACTERS = {"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "~": "\xa0"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "_": "-"}
_CHARACTERS |= {"nestcell": " ", "emspace": " ", "enspace": " "}
_UNREAD = {"colortbl", "stylesheet", "info", "nonshppict", "nonesttables", "fldinst", "fonttbl"}
_UNREAD |= {"sn", "sv", "listtable", "revtbl", "shprslt", "atnid", "atnauthor", "mmathPict"}
_READ_AFTER_A_STAR = {"footnote", "annotation", "shppict", "shpinst"}
_TOLD = {"pict": "picture", "object": "embedded object", "mmath": "formula"}
_ASIDES = {"footnote": " (footnote: ", "annotation": " (comment: "}
_LOOKS = {"super": "superscript", "up": "superscript", "sub": "subscript", "dn": "subscript"}
_LOOKS |= {"strike": "struck", "v": "hidden", "deleted": "hidden"}
# A font's character set, and the Windows code page that it stands for.
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}


class _Group(msgspec.Struct):
    """What holds between two braces."""

    font: int = 0
    look: str = ""
    stand_ins: int = 1  # The bytes that follow a Unicode character, for older programs.
    is_unread: bool = False
    is_in_table: bool = False
    is_aside: bool = False
    closing: str = ""


def read(raw: Raw) -> Document:
    omissions = Omissions()
    return omissions.told_in(within_the_limit(_Reading(omissions).blocks(raw.data)))


class _Reading:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions, self._groups = omissions, [_Group()]
        self._code_page, self._fonts = 1252, dict[int, int]()
        self._runs: list[tuple[str, str]] = []  # Each with its look.
        self._cells: list[str] = []
        self._edges: list[int] = []  # Where each cell of the row in hand ends.
        self._rows: list[dict[int, str]] = []
        self._to_skip, self._is_starred = 0, False

    def blocks(self, data: bytes) -> Iterator[Block]:
        at = 0
        while token := _TOKEN.match(data, at):
            at, (word, number, text, sign) = token.end(), token.groups()
            if word == b"bin":
                at += max(0, int(number or 0))
            elif text:
                self._add_bytes(text)
            elif sign == b"{":
                self._groups.append(replace(self._groups[-1], closing=""))
            elif sign == b"}":
                if len(self._groups) > 1 and (closing := self._groups.pop().closing):
                    self._runs.append(("", closing))
            else:
                yield from self._control((word or sign).decode("latin-1"), int(number or 1))
        yield from self._paragraph()

    def _control(self, word: str, number: int) -> Iterator[Block]:
        group, was_starred, self._is_starred = self._groups[-1], self._is_starred, word == "*"
        if word == "f":
            group.font = number
        elif word == "fcharset":
            self._fonts[group.font] = _CODE_PAGES.get(number, 0)
        elif word == "ansicpg":
            self._code_page = number if number in _CODE_PAGES.values() else 1252
        elif group.is_unread or word == "*":
            return
        elif word in _TOLD:
            self._omissions.add(_TOLD[word])
            group.is_unread = True
        elif word in _UNREAD or (was_starred and word not in _READ_AFTER_A_STAR):
            group.is_unread = True
        elif word in _ASIDES:
            self._runs.append(("", _ASIDES[word]))
            group.closing, group.look, group.is_aside = ")", "", True
        elif word == "u":
            self._add(chr(number % 0x10000))
            self._to_skip = group.stand_ins
        elif word == "uc":
            group.stand_ins = number
        elif word in _LOOKS:
            group.look = (
                _LOOKS[word] if number else "" if group.look == _LOOKS[word] else group.look
            )
        elif word in ("plain", "nosupersub"):
            group.look = ""
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        else:
            yield from self._structure(word, number)

    def _structure(self, word: str, number: int) -> Iterator[Block]:
        group = self._groups[-1]
        if word in ("pard", "intbl"):
            group.is_in_table = word == "intbl"
        elif word in ("par", "sect", "page", "\n", "\r"):
            if group.is_in_table or group.is_aside:
                self._add(" ")
            else:
                yield from self._paragraph()
        elif word == "cell":
            self._cells.append(" ".join(self._taken().split()))
        elif word == "trowd":
            self._edges = []
        elif word == "cellx":
            self._edges.append(round(number / 50))
        elif word == "row":
            edges = self._edges if len(self._edges) >= len(self._cells) else range(len(self._cells))
            self._rows.append(dict(zip(edges, self._cells, strict=False)))
            self._cells = []

    def _add_bytes(self, text: bytes) -> None:
        group = self._groups[-1]
        if not group.is_unread:
            data = _ESCAPE.sub(
                lambda e: bytes.fromhex(e[1].decode()) if e[1] else e[2] or b"", text
            )
            data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
            self._add(data.decode(f"cp{self._fonts.get(group.font) or self._code_page}", "replace"))

    def _add(self, text: str) -> None:
        if self._groups[-1].look != "hidden":
            self._runs.append((self._groups[-1].look, text))

    def _taken(self) -> str:
        """The text since the last end of a paragraph or a cell."""
        runs, self._runs, whole = self._runs, [], ""
        for look, own in groupby(runs, lambda run: run[0]):
            whole += styled("".join(text for _, text in own), look)
        return (
            with_signs(whole).encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
        )

    def _paragraph(self) -> Iterator[Block]:
        rows, self._rows = self._rows, []
        edges = max((sorted(row) for row in rows), key=len, default=[])
        yield from table_of([_in_columns(row, edges) for row in rows])
        if text := self._taken():
            yield Paragraph(text)


def _in_columns(row: dict[int, str], edges: list[int]) -> list[str]:
    """A merged cell fills each column that it covers."""
    if len(row) == len(edges):
        return list(row.values())
    cells = [next((text for end, text in row.items() if end >= edge - 1), "") for edge in edges]
    return cells if set(cells) >= set(row.values()) else list(row.values())
