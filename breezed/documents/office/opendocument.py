"""OpenDocument text, spreadsheets and slides. Their XML holds every cell as it is shown."""

import io
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from breezed.documents import grid
from breezed.documents.document import Block, Document, Heading, Items, Paragraph, Raw, Unreadable
from breezed.documents.headers import table_of
from breezed.documents.limited import within_the_limit
from breezed.documents.office import prose
from breezed.documents.office.counting import LEVELS, Counters, numeral
from breezed.documents.office.package import attribute, name_of, parsed
from breezed.documents.omissions import Omissions
from breezed.documents.symbols import with_signs

OFFICE, TEXT, TABLE, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "style")
)
MOST_REPEATS = 1000  # A sheet's empty rest is stored as one cell, repeated a million times.
_UNREAD = {"tracked-changes", "note-citation", "creator", "date", "creator-initials", "number"}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_ASIDES = {"note": "footnote", "annotation": "comment"}


def read(raw: Raw) -> Document:
    archive, omissions = zipfile.ZipFile(io.BytesIO(raw.data)), Omissions()
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise Unreadable("it needs a password; save a copy without one")
    return omissions.told_in(_File(archive, omissions).document())


class _File:
    def __init__(self, archive: zipfile.ZipFile, omissions: Omissions) -> None:
        self._archive, self._omissions, self._counters = archive, omissions, Counters()
        self._roots = [parsed(archive.read("content.xml"))]
        if "styles.xml" in archive.namelist():
            with omissions.guarding("part for styles"):
                self._roots.insert(0, parsed(archive.read("styles.xml")))
        kinds = f"{STYLE}style", f"{TEXT}list-style", f"{TEXT}outline-style"
        self._styles = {
            name_of(style)
            if name_of(style) == "outline-style"
            else style.get(f"{STYLE}name"): style
            for root in self._roots
            for style in root.iter(*kinds)
        }
        self._drawn: list[Block] = []  # What the paragraph in hand holds besides its own text.

    def document(self) -> Document:
        body = self._roots[-1].find(f"{OFFICE}body")
        if tables := body.findall(f"{OFFICE}spreadsheet/{TABLE}table"):
            return grid.workbook([self._sheet(table) for table in tables], [])
        if pages := body.findall("*/{*}page"):
            return within_the_limit(self._slides(pages))
        return within_the_limit(self._text_document(body))

    def _text_document(self, body: Any) -> Iterator[Block]:
        yield from self._margins("header")
        yield from self._blocks(body)
        yield from self._margins("footer")

    def _margins(self, kind: str) -> Iterator[Block]:
        own = self._roots[0].iter(*(f"{STYLE}{kind}{side}" for side in ("", "-first", "-left")))
        return prose.margins(kind, (self._text(margin).strip() for margin in own))

    def _slides(self, pages: list[Any]) -> Iterator[Block]:
        for number, page in enumerate(pages, 1):
            self._omissions.slide = number
            for shape in page:
                blocks: list[Block] = []
                if name_of(shape) == "notes":
                    text = "".join(map(self._text, shape.iter(f"{TEXT}p"))).strip()
                    blocks += [Paragraph(f"Speaker notes: {text}")] if text else []
                elif attribute(shape, "class") == "title":
                    text = " ".join("".join(map(self._text, shape)).split())
                    blocks += [Heading(text, 2)] if text else []
                else:
                    blocks += self._blocks([shape])
                yield from (replace(block, slide=number) for block in blocks)

    def _blocks(self, parent: Any, lists: tuple[Any, ...] = ()) -> Iterator[Block]:
        """`lists` are those that this lies in, the outermost first."""
        for element in parent:
            kind = name_of(element)
            if kind == "table":
                yield from table_of([list(row.cells) for row in self._sheet(element).filled_in()])
            elif kind == "frame":
                yield from self._frame(element)
            elif kind in ("h", "p"):
                yield from self._paragraph(element, lists)
            elif kind not in _UNREAD:
                yield from self._blocks(element, (*lists, element) if kind == "list" else lists)
            drawn, self._drawn = self._drawn, []
            yield from drawn

    def _paragraph(self, element: Any, lists: tuple[Any, ...]) -> Iterator[Block]:
        level, item = min(LEVELS, int(element.get(f"{TEXT}outline-level", 1))), element.getparent()
        marker = ""
        if lists and name_of(item) == "list-item" and item[0] is element:
            name = lists[0].get(f"{TEXT}style-name")
            goes_on = any(attribute(lists[0], f"continue-{how}") for how in ("numbering", "list"))
            first = item.get(f"{TEXT}start-value")
            if not goes_on and item is lists[0][0]:
                first = first or "0"
            marker = self._marker(name, len(lists) - 1, first) or "-"
        elif name_of(element) == "h" and not lists:
            marker = self._marker("outline-style", max(0, level - 1), None)
        if not (text := self._text(element).strip()):
            return
        if name_of(element) == "h":
            yield prose.heading(marker, text, level)
        else:
            indent = "  " * (len(lists) - 1)
            yield Items([f"{indent}{marker or ' '} {text}"]) if lists else Paragraph(text)

    def _marker(self, name: str, depth: int, first: str | None) -> str:
        """What is shown before an item. A `first` of "0" starts the list anew."""
        levels = {own.get(f"{TEXT}level"): own for own in self._styles.get(name, ())}
        depth = min(depth, LEVELS - 1)

        def option(at: int, key: str, usual: str) -> str:
            own = levels.get(str(at + 1))
            return usual if own is None else attribute(own, key) or usual

        def start(at: int) -> int:
            return int(option(at, "start-value", "1"))

        if first:
            self._counters.restart(name, depth, int(first) or start(depth))
        numbers = self._counters.step(name, depth, start)
        shown = range(max(0, depth + 1 - int(option(depth, "display-levels", "1"))), depth + 1)
        if not option(depth, "num-format", ""):
            return ""
        written = ".".join(numeral(numbers[at], option(at, "num-format", "1")) for at in shown)
        return (option(depth, "num-prefix", "") + written + option(depth, "num-suffix", "")).strip()

    def _frame(self, frame: Any) -> list[Block]:
        """Its first child is what it shows. Any other is a picture of that, for older programs."""
        before, self._drawn, blocks = self._drawn, [], list[Block]()
        for content in frame[:1]:
            if name_of(content) == "image":
                self._omissions.add("picture")
            elif name_of(content) in ("object", "object-ole"):
                with self._omissions.guarding("embedded object"):
                    blocks += self._embedded(attribute(content, "href") or "")
            else:
                blocks += self._blocks([content])
        self._drawn = before
        return blocks

    def _embedded(self, address: str) -> Iterator[Block]:
        """A formula as it was typed, or the table behind a chart."""
        name = f"{address.removeprefix('./').rstrip('/')}/content.xml"
        if name not in self._archive.namelist():
            return self._omissions.add("embedded object")
        root = parsed(self._archive.read(name))
        if name_of(root) == "math":
            typed = root.findtext(".//{*}annotation") or " ".join(root.itertext())
            yield Paragraph(" ".join(typed.split()))
        else:
            yield from self._blocks(root.iterfind(f"{OFFICE}body"))
        return None

    def _text(self, element: Any) -> str:
        kind = name_of(element)
        if kind == "frame":
            shown = self._frame(element)
            if (
                len(shown) == 1
                and isinstance(shown[0], Paragraph)
                and name_of(element[0]) == "object"
            ):
                return shown[0].text  # A formula within its sentence.
            self._drawn += shown
        if kind in _UNREAD or kind in ("frame", "page-number"):
            return ""
        text: str = _CHARACTERS.get(kind, "") + (element.text or "")
        text += "".join(self._text(child) + (child.tail or "") for child in element)
        if kind in _ASIDES:
            return f" ({_ASIDES[kind]}: {text.strip()})"
        if kind == "span" and text.strip():
            return prose.styled(text, self._look(element.get(f"{TEXT}style-name")))
        return with_signs(f"{text}\n" if kind == "p" else text)

    def _property(self, style: str | None, name: str) -> str:
        return next(filter(None, (attribute(own, name) for own in self._styles.get(style, ()))), "")

    def _look(self, style: str | None) -> str | None:
        if self._property(style, "display") == "none":
            return "hidden"
        if self._property(style, "text-line-through-style") not in ("", "none"):
            return "struck"
        position = self._property(style, "text-position") or "0"
        if position.startswith(("sub", "-")):
            return "subscript"
        return None if position.startswith("0") else "superscript"

    def _sheet(self, table: Any) -> grid.Sheet:
        rows, areas, comments, number = [], [], [], 1

        def count(element: Any, name: str) -> int:
            return int(element.get(f"{TABLE}number-{name}", 1))

        is_a_sheet = name_of(table.getparent()) == "spreadsheet"
        for row in table.iter(f"{TABLE}table-row"):
            if next(row.iterancestors(f"{TABLE}table")) is not table:
                continue
            cells, values = list[str](), list[str]()
            for cell in row:
                tall, wide = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if tall + wide > 2:
                    areas.append(
                        grid.Area(number, number + tall - 1, len(cells) + 1, len(cells) + wide)
                    )
                for comment in cell.findall(f"{OFFICE}annotation") if is_a_sheet else ():
                    comments.append(Paragraph(f"In row {number}{self._text(comment)}"))
                    cell.remove(comment)
                day = (
                    cell.get(f"{OFFICE}date-value", "").replace("T", " ").removesuffix(" 00:00:00")
                )
                value = cell.get(f"{OFFICE}value", "")
                repeats = min(MOST_REPEATS, count(cell, "columns-repeated"))
                text = day or " ".join(self._text(cell).split())
                is_only_red = value[:1] == "-" and text.strip("0.,") and not set("-−(") & set(text)
                cells += [f"-{text}" if is_only_red else text] * repeats
                values += [value if value and Decimal(value).is_finite() else ""] * repeats
            repeats = count(row, "rows-repeated")
            if any(cells):
                rows += [
                    grid.Row(number + n, cells, values) for n in range(min(MOST_REPEATS, repeats))
                ]
            number += repeats
        is_hidden = self._property(table.get(f"{TABLE}style-name"), "display") == "false"
        return grid.Sheet(table.get(f"{TABLE}name", ""), rows, areas, is_hidden, comments)
