"""Word: headings, lists, tables and footnotes, as they stand with all changes accepted."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from breezed.documents.document import Block, Document, Heading, Items, Paragraph, Raw
from breezed.documents.html.tables import table_of

# Tracked deletions, a text box's second copy for older readers, and a run's own settings.
_UNREAD = {qn("w:del"), qn("w:moveFrom"), qn("w:rPr"), qn("w:pPr")}
_UNREAD |= {"{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_HEADING = re.compile(r"heading (\d)|title", re.I)  # Stored in English, in any language of Word.


def read(raw: Raw) -> Document:
    word = docx.Document(io.BytesIO(raw.data))
    blocks = list(_Body(word).blocks(word.element.body))
    return Document(blocks, word.core_properties.title or "")


def _setting(element: Any, path: str) -> str | None:
    """The value at a path such as "pPr/pStyle". A switch that is just there is "1"."""
    found = element.find("/".join(qn(f"w:{name}") for name in path.split("/")))
    return None if found is None else str(found.get(qn("w:val"), "1"))


class _Body:
    def __init__(self, word: Any) -> None:
        self._styles = {style.style_id: style.element for style in word.styles}
        parts = {
            relation.reltype.rpartition("/")[2]: relation.target_part
            for relation in word.part.rels.values()
            if not relation.is_external
        }
        self._notes = {
            (kind, note.get(qn("w:id"))): note
            for kind in _NOTES.values()
            if f"{kind}s" in parts
            for note in parse_xml(parts[f"{kind}s"].blob)
        }
        self._numbering = parse_xml(parts["numbering"].blob) if "numbering" in parts else None
        self._counts: Counter[tuple[str, int]] = Counter()

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            if element.tag == qn("w:tbl"):
                yield from self._table(element)
            elif element.tag != qn("w:p"):  # A content control, or a tracked insertion.
                yield from () if element.tag in _UNREAD else self.blocks(element)
            elif text := self._text(element).strip():
                yield self._paragraph(element, text)

    def _paragraph(self, element: Any, text: str) -> Block:
        style = self._styles.get(_setting(element, "pPr/pStyle"))

        def setting(path: str) -> str | None:
            return _setting(element, path) or (None if style is None else _setting(style, path))

        outline = int(setting("pPr/outlineLvl") or 9)  # 9 is body text.
        if (named := _HEADING.fullmatch(setting("name") or "")) or outline < 9:
            level = int(named[1] or 1) if named else outline + 1
            return Heading(" ".join(text.split()), min(level, 6))
        if (list_id := setting("pPr/numPr/numId") or "0") == "0":
            return Paragraph(text)
        depth = int(setting("pPr/numPr/ilvl") or 0)
        return Items([f"{'  ' * depth}{self._marker(list_id, depth)} {text}"])

    def _marker(self, list_id: str, depth: int) -> str:
        self._counts[list_id, depth] += 1
        for deeper in range(depth + 1, 9):
            self._counts.pop((list_id, deeper), None)
        if self._numbering is None or not list_id.isdecimal():
            return "-"
        scheme = f"w:num[@w:numId={list_id}]/w:abstractNumId/@w:val"
        level = f"w:abstractNum[@w:abstractNumId=../{scheme}]/w:lvl[@w:ilvl={depth}]"
        if self._numbering.xpath(f"{level}/w:numFmt/@w:val") in ([], ["bullet"], ["none"]):
            return "-"
        start = int(next(iter(self._numbering.xpath(f"{level}/w:start/@w:val")), 1))
        return f"{start - 1 + self._counts[list_id, depth]}."

    def _text(self, element: Any) -> str:
        tag = element.tag
        if tag == qn("w:t"):
            return str(element.text or "")
        if tag in _NOTES:  # Where it is referred to, so that it stays with its sentence.
            note = self._notes.pop((_NOTES[tag], element.get(qn("w:id"))), None)
            return "" if note is None else f" ({_NOTES[tag]}: {self._text(note).strip()})"
        if tag in _UNREAD or (tag == qn("w:r") and _setting(element, "rPr/vanish") == "1"):
            return ""
        text = _CHARACTERS.get(tag, "") + "".join(map(self._text, element))
        if tag == qn("w:r") and text.strip() and _setting(element, "rPr/strike") == "1":
            return f"~~{text}~~"
        return f"{text}\n" if tag == qn("w:p") else text

    def _table(self, element: Any) -> Iterator[Block]:
        rows: list[list[str]] = []
        header_rows = 0
        for row in element.iter(qn("w:tr")):
            is_own = next(row.iterancestors(qn("w:tbl"))) is element
            if not is_own or _setting(row, "trPr/del"):
                continue
            cells = [""] * int(_setting(row, "trPr/gridBefore") or 0)
            for cell in row.iter(qn("w:tc")):
                if next(cell.iterancestors(qn("w:tr"))) is not row:
                    continue
                text = " ".join(self._text(cell).split())
                if _setting(cell, "tcPr/vMerge") in ("1", "continue") and rows:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])
                cells += [text] * min(100, int(_setting(cell, "tcPr/gridSpan") or 1))
            header_rows += len(rows) == header_rows and _setting(row, "trPr/tblHeader") == "1"
            rows.append(cells)
        yield from table_of(rows, header_rows)
