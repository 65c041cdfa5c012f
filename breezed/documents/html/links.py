"""Writes a page's links and footnotes into its text, for a page that is to be checked."""

from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from breezed.documents.document import Paragraph
from breezed.documents.drafts import Anchors

NOTE_CHARS = 2000  # What a link within the page leads to is a section, if it is longer.
CALL_CHARS = 4  # Of a footnote's number.


def write_links(tree: LexborHTMLParser, address: str, anchors: Anchors) -> list[Paragraph]:
    """Changes the tree. Returns its footnotes, which are taken out of it."""
    links = [(node, node.attributes.get("href") or "") for node in tree.css("a[href]")]
    places = {
        name: node
        for node in tree.css("[id], a[name]")
        for name in (node.attributes.get("id"), node.attributes.get("name"))
    }
    notes: dict[int, LexborNode] = {}
    calls: list[tuple[LexborNode, int]] = []
    for node, href in links:
        if (note := _note_of(node, href, places)) and not _is_within(node, notes):
            notes.setdefault(note.mem_id, note)
            calls.append((node, note.mem_id))
    own = _split(address)
    for node, href in links:
        url = _joined(address, href)
        host, path = _split(url)
        # Where an article has footnotes, its links to its own site only explain a word.
        if href.startswith("#") or (host == own[0] and (notes or path == own[1])):
            continue
        before, after = anchors.around(url)
        if before:
            node.insert_before(before)
            node.insert_after(after)
    numbers = {key: n for n, key in enumerate(notes, 1)}
    written = [Paragraph(f"[^{numbers[key]}]: {_text_of(note)}") for key, note in notes.items()]
    for node, key in calls:
        raised = node.parent if node.parent and node.parent.tag == "sup" else node
        raised.insert_before(f"[^{numbers[key]}]")
    for node in [*(node for node, _ in calls), *notes.values()]:
        node.attrs["hidden"] = ""
    return written


def _note_of(
    link: LexborNode, href: str, places: dict[str | None, LexborNode]
) -> LexborNode | None:
    words = link.text().strip(" \n[]()")
    if "#" not in href or not (0 < len(words) <= CALL_CHARS and words.isdecimal()):
        return None
    note = places.get(unquote(href.rpartition("#")[2]))
    while note and note.tag in ("a", "sup", "span", "b"):  # The number before the note.
        note = note.parent
    is_a_note = note and note.tag != "body" and len(note.text()) <= NOTE_CHARS
    return note if note and is_a_note and not _is_within(link, {note.mem_id: note}) else None


def _is_within(node: LexborNode | None, others: dict[int, LexborNode]) -> bool:
    while node and node.mem_id not in others:
        node = node.parent
    return node is not None


def _text_of(note: LexborNode) -> str:
    for unshown in note.css('a[href^="#"], style, script'):  # The way back to its sentence.
        unshown.attrs["hidden"] = ""
    texts = (own for own in note.traverse(include_text=True) if own.tag == "-text")
    shown = (own for own in texts if own.parent and "hidden" not in own.parent.attributes)
    return " ".join("".join(own.text_content or "" for own in shown).split())


def _joined(address: str, href: str) -> str:
    try:
        return urljoin(address, href.strip())
    except ValueError:
        return ""


def _split(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc, f"{parts.path}?{parts.query}"
