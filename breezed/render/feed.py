"""The changes that watches have reported, as an Atom feed."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from breezed.render.document import as_fragment
from breezed_protocol import Message

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
NEVER = "1970-01-01T00:00:00Z"


def as_atom(origin: str, changes: Sequence[tuple[str, str, Message]]) -> bytes:
    """Each change is a question, the id of its chat and the report. The newest comes first."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = changes[0][2].created_at if changes else NEVER
    _fill(feed, id="urn:breezed:watches", title="breezed: what has changed", updated=updated)
    _fill(SubElement(feed, "author"), name="breezed")
    SubElement(feed, "link", rel="self", href=f"{origin}/api/watches/feed")
    for question, session_id, report in changes:
        entry = SubElement(feed, "entry")
        _fill(entry, id=f"urn:breezed:{report.id}", title=question, updated=report.created_at)
        SubElement(entry, "link", href=f"{origin}/s/{session_id}")
        SubElement(entry, "content", type="html").text = _NOT_IN_XML.sub("", as_fragment(report))
    return bytes(tostring(feed, encoding="utf-8", xml_declaration=True))


def _fill(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = _NOT_IN_XML.sub("", text)
