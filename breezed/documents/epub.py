"""EPUB: its chapters, in reading order."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from breezed.documents import plain
from breezed.documents.document import Block, Document, Raw, Unreadable
from breezed.documents.html.page import every_block
from breezed.documents.limited import within_the_limit
from breezed.documents.office.package import parsed
from breezed.documents.omissions import Omissions


def read(raw: Raw) -> Document:
    archive = zipfile.ZipFile(io.BytesIO(raw.data))

    def tree(name: str) -> Any:
        return parsed(archive.read(name))

    if "META-INF/rights.xml" in archive.namelist() or "META-INF/sinf.xml" in archive.namelist():
        raise Unreadable("it is locked by copy protection")
    package_path = tree("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package, folder = tree(package_path), posixpath.dirname(package_path)
    files = {item.get("id"): unquote(item.get("href")) for item in package.iter("{*}item")}
    omissions = Omissions()

    def chapters() -> Iterator[Block]:
        for chapter in package.iter("{*}itemref"):
            blocks: list[Block] = []
            with omissions.guarding("chapter"):
                path = posixpath.normpath(posixpath.join(folder, files[chapter.get("idref")]))
                text = plain.decoded(Raw(archive.read(path)), "application/xhtml+xml").text
                blocks = every_block(text)
                omissions.add("picture", text.count("<img "))
            yield from blocks

    title = package.findtext(".//{*}title") or ""
    return omissions.told_in(replace(within_the_limit(chapters()), title=title))
