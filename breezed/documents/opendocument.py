"""OpenDocument text and spreadsheets. Their XML holds every cell as it is shown."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from breezed.documents import grid
from breezed.documents.document import Block, Document, Heading, Items, Paragraph, Raw, Unreadable
from breezed.documents.html.tables import table_of

OFFICE, TEXT, TABLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "text", "table")
)
MOST_REPEATS = 1000  # A sheet's empty rest is stored as one cell, repeated a million times.
_UNREAD = {f"{TEXT}tracked-changes", f"{OFFICE}annotation", f"{TEXT}note-citation"}
_CHARACTERS = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}


def read(raw: Raw) -> Document:
    archive = zipfile.ZipFile(io.BytesIO(raw.data))
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise Unreadable("it needs a password; save a copy without one")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    body: Any = etree.fromstring(archive.read("content.xml"), parser).find(f"{OFFICE}body")
    tables = body.findall(f"{OFFICE}spreadsheet/{TABLE}table")
    if tables:
        return grid.workbook([_sheet(table) for table in tables], [])
    return Document(list(_blocks(body)))


def _blocks(parent: Any, depth: int = 0) -> Iterator[Block]:
    """`depth` is that of the list which this lies in."""
    for element in parent:
        if element.tag == f"{TABLE}table":
            yield from table_of([list(row.cells) for row in _sheet(element).filled_in()])
        elif element.tag not in (f"{TEXT}h", f"{TEXT}p"):
            deeper = depth + (element.tag == f"{TEXT}list")
            yield from () if element.tag in _UNREAD else _blocks(element, deeper)
        elif not (text := _text(element).strip()):
            continue
        elif element.tag == f"{TEXT}h":
            level = int(element.get(f"{TEXT}outline-level", 1))
            yield Heading(" ".join(text.split()), min(level, 6))
        else:
            yield Items([f"{'  ' * (depth - 1)}- {text}"]) if depth else Paragraph(text)


def _text(element: Any) -> str:
    if element.tag in _UNREAD:
        return ""
    text: str = _CHARACTERS.get(element.tag, "") + (element.text or "")
    text += "".join(_text(child) + (child.tail or "") for child in element)
    if element.tag == f"{TEXT}note":
        return f" (footnote: {text.strip()})"
    return f"{text}\n" if element.tag == f"{TEXT}p" else text


def _sheet(table: Any) -> grid.Sheet:
    rows, areas, number = [], [], 1

    def count(element: Any, name: str) -> int:
        return int(element.get(f"{TABLE}number-{name}", 1))

    for row in table.iter(f"{TABLE}table-row"):
        if next(row.iterancestors(f"{TABLE}table")) is not table:
            continue
        cells: list[str] = []
        for cell in row:
            tall, wide = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if tall + wide > 2:
                areas.append(
                    grid.Area(number, number + tall - 1, len(cells) + 1, len(cells) + wide)
                )
            day = cell.get(f"{OFFICE}date-value", "").replace("T", " ").removesuffix(" 00:00:00")
            cells += [day or _text(cell).strip()] * min(
                MOST_REPEATS, count(cell, "columns-repeated")
            )
        repeats = count(row, "rows-repeated")
        rows += [
            grid.Row(number + n, cells) for n in range(min(MOST_REPEATS, repeats) * any(cells))
        ]
        number += repeats
    return grid.Sheet(table.get(f"{TABLE}name", ""), rows, areas)
