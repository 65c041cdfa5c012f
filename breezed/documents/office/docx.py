"""Word: headings, lists, tables, formulas and notes, as they stand with all changes accepted."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

from docx.opc.package import OpcPackage, Unmarshaller
from docx.opc.part import Part
from docx.opc.pkgreader import PackageReader
from docx.oxml.ns import qn
from msgspec.structs import replace

from breezed.documents.document import Block, Document, Items, Paragraph, Raw
from breezed.documents.drafts import Anchors
from breezed.documents.figures import repeated_below
from breezed.documents.headers import table_of
from breezed.documents.limited import within_the_limit
from breezed.documents.office import drawings, formulas, prose
from breezed.documents.office.package import mended, name_of, parsed
from breezed.documents.office.word_styles import Styles, is_on, setting
from breezed.documents.omissions import Omissions
from breezed.documents.symbols import with_signs
from breezed.documents.writing import as_markdown

# Tracked deletions, a text box's second copy for older readers, and a run's own settings.
_UNREAD = {"del", "moveFrom", "rPr", "pPr", "Fallback"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
    "commentReference": "comment",
}
_HEADING = re.compile(r"heading (\d)|title", re.I)  # Stored in English, in any language of Word.
_TEXT, _ID = qn("w:t"), qn("w:id")
MOST_SPANNED = 100


def read(raw: Raw) -> Document:
    # As plain parts, which are parsed one by one here, so that a damaged one costs only itself.
    package, omissions = OpcPackage(), Omissions()
    Unmarshaller.unmarshal(
        PackageReader.from_file(mended(raw.data)),  # type: ignore[no-untyped-call]
        package,
        lambda name, media_type, _, blob, package: Part(name, media_type, blob, package),
    )
    anchors = Anchors() if raw.with_links else None
    document = within_the_limit(_Word(package.main_document_part, omissions, anchors).blocks())
    document = replace(document, links=anchors.urls if anchors else ())
    about = next(_linked(package, "core-properties", Omissions()), None)
    title = "" if about is None else about[1].findtext("{*}title") or ""
    return omissions.told_in(replace(document, title=title))


def _linked(owner: Any, kind: str, omissions: Omissions) -> Iterator[tuple[Any, Any]]:
    """Each part of this kind that belongs to another, with its root."""
    for link in owner.rels.values():
        if link.reltype.rpartition("/")[2] == kind and not link.is_external:
            root = None
            with omissions.guarding(f"part for {kind}"):
                root = parsed(link.target_part.blob)
            if root is not None:
                yield link.target_part, root


def _address_in(instruction: str) -> str:
    found = re.match(r'\s*HYPERLINK\s+"?([^"\s]+)', instruction)
    return found[1] if found else ""


class _Word:
    def __init__(self, main: Any, omissions: Omissions, anchors: Anchors | None) -> None:
        """With `anchors`, it is read as a text to be checked."""
        self._main = self._part = main
        self._anchors, self._footnotes = anchors, list[Block]()
        self._fields: list[str] = []  # Of each open one: its instruction, and later its anchor.
        self._omissions = omissions
        styles, numbering = (
            next((root for _, root in _linked(main, kind, omissions)), None)
            for kind in ("styles", "numbering")
        )
        self._styles = Styles(styles, numbering)
        self._notes = {
            (kind, note.get(_ID)): (part, note)
            for kind in _NOTES.values()
            for part, root in _linked(main, f"{kind}s", omissions)
            for note in root
        }
        self._drawn: list[Block] = []  # What the paragraph in hand holds besides its own text.

    def blocks(self) -> Iterator[Block]:
        body = self._within(parsed(self._main.blob).find(qn("w:body")))
        if self._anchors:
            yield from body
            yield from self._footnotes
        else:
            yield from chain(self._margins("header"), body, self._margins("footer"))

    def _margins(self, kind: str) -> Iterator[Block]:
        texts = []
        for part, root in _linked(self._main, kind, self._omissions):
            self._part = part
            texts.append(as_markdown(self._within(root)))
        self._part = self._main
        yield from prose.margins(kind, texts)

    def _within(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            kind, found = name_of(element), list[Block]()
            if kind == "tbl":
                with self._omissions.guarding("table"):
                    found += self._table(element)
            elif kind == "p":
                with self._omissions.guarding("paragraph"):
                    found += self._paragraph(element)
            elif kind == "altChunk":
                self._omissions.add("embedded document")
            elif kind not in _UNREAD:  # A content control, or a tracked insertion.
                yield from self._within(element)
            drawn, self._drawn = self._drawn, []
            yield from (*found, *drawn)

    def _paragraph(self, element: Any) -> Iterator[Block]:
        is_deleted = setting(element, "pPr/rPr/del") is not None
        depth, marker = (None if is_deleted else self._styles.marker(element)) or (0, "")
        if not (text := self._text(element).strip()):
            return
        outline = int(self._styles.setting(element, "pPr/outlineLvl") or 9)  # 9 is body text.
        if (
            named := _HEADING.fullmatch(self._styles.setting(element, "name") or "")
        ) or outline < 9:
            level = int(named[1] or 1) if named else outline + 1
            yield prose.heading(marker, text, level)
        else:
            yield Items([f"{'  ' * depth}{marker} {text}"]) if marker else Paragraph(text)

    def _text(self, element: Any) -> str:
        if element.tag == _TEXT:
            return with_signs(element.text or "")
        kind = name_of(element)
        if kind in _UNREAD:
            return ""
        if kind in _NOTES:
            return self._note(_NOTES[kind], element.get(_ID))
        if self._anchors and kind in ("fldChar", "instrText"):
            return self._field(element, self._anchors)
        if kind == "oMath":
            return formulas.on_one_line(element)
        if kind == "sym":
            return with_signs(chr(int(element.get(qn("w:char"), "20"), 16)))
        if kind == "txbxContent":
            before, self._drawn = self._drawn, []
            self._drawn = [*before, *self._within(element)]
            return ""
        if kind in ("graphicData", "pic", "imagedata", "object"):
            self._drawn += self._drawing(element, kind)
        if kind == "object":
            return ""
        # Word cuts a run anywhere, even within a power.
        text = _CHARACTERS.get(kind, "")
        for look, runs in groupby(element, self._look):
            text += prose.styled("".join(map(self._text, runs)), look)
        if self._anchors and kind in ("hyperlink", "fldSimple"):
            link = self._part.rels.get(element.get(qn("r:id")))
            url = link.target_ref if link else _address_in(element.get(qn("w:instr"), ""))
            return text.join(self._anchors.around(url))
        return f"{text}\n" if kind in ("p", "oMathPara") else text

    def _note(self, kind: str, key: str) -> str:
        """Where it is referred to, so that it stays with its sentence."""
        part, note = self._notes.pop((kind, key), (None, None))
        if note is None or (self._anchors and kind == "comment"):
            return ""
        outer, self._part = self._part, part
        try:
            text = self._text(note).strip()
        finally:
            self._part = outer
        if not self._anchors:
            return f" ({kind}: {text})"
        marker = f"[^{len(self._footnotes) + 1}]"
        self._footnotes.append(Paragraph(f"{marker}: {' '.join(text.split())}"))
        return marker

    def _field(self, element: Any, anchors: Anchors) -> str:
        """A link may also be a field: a start, an instruction, its words, and an end."""
        step = element.get(qn("w:fldCharType"))
        if step == "begin":
            self._fields.append("")
        elif self._fields and step is None:
            self._fields[-1] += element.text or ""
        elif self._fields and step == "separate":
            opening, self._fields[-1] = anchors.around(_address_in(self._fields[-1]))
            return opening
        elif self._fields:
            return closing if len(closing := self._fields.pop()) == 1 else ""
        return ""

    def _look(self, run: Any) -> str | None:
        if name_of(run) != "r" or not len(run) or name_of(run[0]) != "rPr":
            return None
        if any(name_of(child) in _NOTES for child in run):
            return None
        if is_on(self._styles.setting(run, "rPr/vanish")):
            return "hidden"
        if any(is_on(self._styles.setting(run, f"rPr/{name}")) for name in ("strike", "dstrike")):
            return "struck"
        return self._styles.setting(run, "rPr/vertAlign")

    def _drawing(self, element: Any, kind: str) -> list[Block]:
        if kind == "graphicData":
            return drawings.graphic(element, self._part, self._omissions)
        if kind == "object":
            self._omissions.add("embedded object")
            return []
        frame = next(element.iterancestors(qn("w:drawing")), element)
        return drawings.picture(frame.find(".//{*}docPr"), self._omissions)

    def _cell(self, cell: Any) -> str:
        texts = []
        for child in cell:
            _, marker = (self._styles.marker(child) if name_of(child) == "p" else None) or (0, "")
            texts += [marker, self._text(child)]
        return " ".join(" ".join(texts).split())

    def _table(self, element: Any) -> Iterator[Block]:
        rows: list[list[str]] = []
        header_rows = 0
        for row in element.iter(qn("w:tr")):
            is_own = next(row.iterancestors(qn("w:tbl"))) is element
            if not is_own or setting(row, "trPr/del"):
                continue
            cells = [""] * min(MOST_SPANNED, int(setting(row, "trPr/gridBefore") or 0))
            for cell in row.iter(qn("w:tc")):
                if next(cell.iterancestors(qn("w:tr"))) is not row:
                    continue
                text = self._cell(cell)
                if setting(cell, "tcPr/vMerge") in ("1", "continue") and rows:
                    text = repeated_below(
                        "".join(rows[-1][len(cells) : len(cells) + 1]), len(cells)
                    )
                cells += [text] * min(MOST_SPANNED, int(setting(cell, "tcPr/gridSpan") or 1))
            header_rows += len(rows) == header_rows and is_on(setting(row, "trPr/tblHeader"))
            rows.append(cells)
        yield from table_of(rows, header_rows)
