"""A Jupyter notebook: its prose, its code and what that printed."""

from typing import Any

import msgspec
from msgspec.structs import replace

from breezed.documents import markdown, plain
from breezed.documents.document import Block, Code, Document, Raw


class _Output(msgspec.Struct):
    text: str | list[str] = ""
    data: dict[str, Any] = {}
    ename: str = ""
    evalue: str = ""


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    outputs: list[_Output] = []


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read(raw: Raw) -> Document:
    # Not `text_of`: with its pictures, a notebook may be far longer than a text may be.
    notebook = msgspec.json.decode(plain.decoded(raw, "; charset=utf-8").text, type=_Notebook)
    blocks: list[Block] = []
    for number, cell in enumerate(notebook.cells, 1):
        source = "".join(cell.source)
        own = markdown.blocks_of(source) if cell.cell_type == "markdown" else _code(source, "")
        for output in cell.outputs:
            printed = "".join(output.text or output.data.get("text/plain", ""))
            own += _code(printed or (output.ename and f"{output.ename}: {output.evalue}"), "output")
        blocks += [replace(block, line=0, sheet=f"cell {number}") for block in own]
    return Document(blocks)


def _code(text: str, language: str) -> list[Block]:
    return [Code(plain.ESCAPE_CODE.sub("", text).strip("\n"), language)] if text.strip() else []
