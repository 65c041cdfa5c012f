"""EPUB: its chapters, in reading order."""

import io
import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from lxml import etree

from breezed.documents import plain
from breezed.documents.document import Block, Document, Raw, Unreadable
from breezed.documents.html.page import every_block


def read(raw: Raw) -> Document:
    archive = zipfile.ZipFile(io.BytesIO(raw.data))

    def tree(name: str) -> Any:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    if "META-INF/rights.xml" in archive.namelist() or "META-INF/sinf.xml" in archive.namelist():
        raise Unreadable("it is locked by copy protection")
    package_path = tree("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package, folder = tree(package_path), posixpath.dirname(package_path)
    files = {item.get("id"): unquote(item.get("href")) for item in package.iter("{*}item")}
    blocks: list[Block] = []
    for chapter in package.iter("{*}itemref"):
        data = archive.read(posixpath.normpath(posixpath.join(folder, files[chapter.get("idref")])))
        blocks += every_block(plain.decoded(Raw(data), "application/xhtml+xml"))
    return Document(blocks, package.findtext(".//{*}title") or "")
