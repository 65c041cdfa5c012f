"""Cuts a document into the smallest pieces that may be quoted: whole sentences and table rows."""

import re
from collections.abc import Iterator

import msgspec

from breezed.evidence.document import PAGE_BREAK
from breezed.evidence.sentences import split_sentences

SHORTEST = 60  # Less than this says little alone, so it is joined to what follows.
LONGEST = 450  # A "sentence" beyond this is a list, or in a script without full stops.

_BARE_HEADING = re.compile(r"[A-Z][^.!?:]*")
_LEANS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those)\b")


class Unit(msgspec.Struct, gc=False):
    text: str
    starts_line: bool
    page: int  # 0 when the document has no pages.
    heading: int  # The index of the heading above it, or -1.
    needs: int  # The index of a unit without which it makes no sense (a table's header, an antecedent), or -1.


def cut(text: str, longest: int = LONGEST) -> list[Unit]:
    units: list[Unit] = []
    heading = -1
    pages = text.split(PAGE_BREAK)
    for page, content in enumerate(pages, 1 if len(pages) > 1 else 0):
        header, open_ended = -1, False
        for line in content.split("\n"):
            if not (line := line.rstrip()):
                continue
            if line[0] == "#" and len(line) < min(200, longest) and line.lstrip("#").startswith(" "):
                heading, header, open_ended = len(units), -1, False
                units.append(Unit(line.lstrip("# "), True, page, heading, -1))
            elif " | " in line and len(line) <= longest:
                units.append(Unit(line, True, page, heading, header))
                header, open_ended = len(units) - 1 if header < 0 else header, False
            else:
                header = -1
                if not open_ended and len(line) < SHORTEST and _BARE_HEADING.fullmatch(line):
                    heading = len(units)  # Plain text and PDFs do not mark their headings.
                for position, piece in enumerate(_pieces(line, longest)):
                    if open_ended and len(units[-1].text) + len(piece) < longest:
                        units[-1].text += piece if position else "\n" + piece
                    else:
                        leans = position and _LEANS_BACK.match(piece)
                        units.append(Unit(piece, not position, page, heading, len(units) - 1 if leans else -1))
                    open_ended = len(units[-1].text) < SHORTEST and piece[-1] not in "。！？"
    return units


def _pieces(line: str, longest: int) -> Iterator[str]:
    for sentence in split_sentences(line) if len(line) > SHORTEST else (line,):
        start = 0
        while len(sentence) - start > longest:
            low, high = start + longest // 3, start + longest * 2 // 3
            marks = (sentence.rfind(mark, low, high) + len(mark) for mark in ("; ", ", ", "，", " "))
            end = next((at for at in marks if at > low), high)
            yield sentence[start:end]
            start = end
        yield sentence[start:]
