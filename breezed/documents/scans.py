"""What is told of a document whose scanned pages were not all recognised, or not clearly."""

from collections.abc import Iterable

from msgspec.structs import replace

from breezed.documents.document import Document, Unreadable
from breezed.documents.figures import DOUBT, doubted
from breezed.documents.ranges import as_ranges

MOST_DOUBTS = 8
ILLEGIBLE = "the recogniser knows only clear print in Latin letters, Chinese and Japanese"
NO_TEXT = f"no text was found in it; {ILLEGIBLE}"


def with_scans_told(document: Document, cause: str) -> Document:
    """The document with a note of the pages that still wait for the recogniser, and why."""
    if not document.scans:
        return document
    if document.pages:
        pages = as_ranges("page", document.scans)
        note = f"there is a scan or a picture on {pages}, which was not read: {cause}"
    else:
        note = f"any text in the picture was not read: {cause}"
    return replace(document, notes=(*document.notes, note))


def settled(document: Document, cause: str) -> Document:
    """As `with_scans_told`. Raises Unreadable if that leaves it with no text."""
    document = with_scans_told(document, cause)
    if not document.blocks:
        raise Unreadable("; ".join(document.notes) or NO_TEXT)
    return document


def doubts_in(texts: Iterable[str]) -> list[str]:
    """A note of the figures in these recognised texts that were hard to read, if any were."""
    figures = list(dict.fromkeys(word.partition(DOUBT)[0][:30] for word in doubted(texts)))
    if not figures:
        return []
    listed = ", ".join(figures[:MOST_DOUBTS]) + (" and more" if figures[MOST_DOUBTS:] else "")
    return [
        f"figures marked {DOUBT} were hard to recognise, so check them in the original: {listed}"
    ]
