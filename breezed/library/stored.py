"""Files as the index holds them, made into documents again."""

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from breezed.documents.document import Block, Document, Table
from breezed.library import index
from breezed.library.chunks import Chunk

FILE_ROUTE = "/api/library/file?path="


class Part(NamedTuple):
    """Some or all of a file."""

    document: Document
    stamp: str
    name: str  # Its name and its title, in words.
    chunks: dict[int, Chunk]


def part_of(db: sqlite3.Connection, file_id: int, keys: Iterable[int] | None = None) -> Part | None:
    """These chunks of a file, or all of it. None if they are not in the index."""
    ranges = [index.chunk_ids(file_id)] if keys is None else [(key, key) for key in keys]
    chunks = {key: chunk for own in ranges for key, chunk in index.chunks_in(db, *own).items()}
    if not chunks:
        return None
    query = "SELECT path, stamp, about, name FROM files WHERE id = ?"
    path, stamp, about, name = db.execute(query, (file_id,)).fetchone()
    document = msgspec.msgpack.decode(about, type=Document)
    document = replace(
        document,
        blocks=joined(chunks),
        origin="library",
        path=os.fsdecode(path),
        route=FILE_ROUTE + quote(path, safe=""),
    )
    return Part(document, stamp, name, chunks)


def short_file(db: sqlite3.Connection, path: str, most_chars: int) -> Part | None:
    """All of the file at this path, unless it is longer than this."""
    query = "SELECT id, about FROM files WHERE path = ? AND state = ?"
    for file_id, about in db.execute(query, (os.fsencode(path), index.READ)):
        if msgspec.msgpack.decode(about, type=Document).size <= most_chars:
            part = part_of(db, file_id)
            return part and part._replace(document=replace(part.document, size=0))
    return None


def joined(chunks: dict[int, Chunk]) -> list[Block]:
    """In reading order, each under its heading."""
    blocks: list[Block] = []
    heading = None
    for key, chunk in sorted(chunks.items()):
        first = chunk.blocks[0]
        if chunk.heading and chunk.heading != heading and chunk.heading not in chunk.blocks:
            place = {"page": first.page, "slide": first.slide, "sheet": first.sheet, "line": 0}
            blocks.append(replace(chunk.heading, **place))
        heading = chunk.heading
        last = blocks[-1] if key - 1 in chunks else None
        own = [
            own.part(0, len(own.rows)) if isinstance(own, Table) else own for own in chunk.blocks
        ]
        if isinstance(last, Table) and isinstance(first, Table) and _goes_on(last, first):
            last.rows.extend(first.rows)  # A total takes the whole table. This one is a copy.
            last.numbers.extend(first.numbers)
            last.values.extend(first.values)
            del own[0]
        blocks += own
    return blocks


def _goes_on(last: Table, first: Table) -> bool:
    """Whether two parts were cut from one table."""
    heads = [(own.header, own.title, own.page, own.slide, own.sheet) for own in (last, first)]
    has_rows = bool(last.numbers and first.numbers)
    return heads[0] == heads[1] and has_rows and last.numbers[-1] < first.numbers[0]
