"""The zip file around a Word, Excel or PowerPoint document, in the form that libraries expect."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from lxml import etree

# Office's "Strict" files are the same but for these names.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


def parsed(markup: bytes) -> Any:
    """XML whose entities are left alone, so that it can name no other file."""
    try:
        return etree.fromstring(markup, _PARSER)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise


def name_of(element: Any) -> str:
    """Its tag, without the namespace."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str | None:
    """An attribute of this name in any namespace."""
    return next((str(v) for key, v in element.items() if key.rpartition("}")[2] == name), None)


def mended(data: bytes, mend: Callable[[str, bytes], bytes] | None = None) -> io.BytesIO:
    """The package with the usual names, no link to a part that is not there, and no media."""
    source, target = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    names = set(source.namelist())
    with zipfile.ZipFile(target, "w") as archive:
        for name in names:
            content = source.read(name) if name.lower().endswith((".xml", ".rels")) else b""
            if b"purl.oclc.org" in content[:4000]:
                content = _STRICT.sub(_USUAL, content)
            if name.endswith(".rels"):
                content = _without_dead_links(content, posixpath.dirname(name), names)
            archive.writestr(name, mend(name, content) if mend else content)
    return target


def _without_dead_links(markup: bytes, folder: str, names: set[str]) -> bytes:
    links = parsed(markup)
    for link in list(links):
        path = posixpath.join("/", posixpath.dirname(folder), link.get("Target", ""))
        path = posixpath.normpath(path).lstrip("/")
        if link.get("TargetMode") != "External" and names.isdisjoint([path, unquote(path)]):
            links.remove(link)
    return bytes(etree.tostring(links))
