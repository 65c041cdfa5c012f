"""What the word processors' formats have in common once their markup is read."""

from collections.abc import Iterable, Iterator

from breezed.documents.document import Heading, Paragraph
from breezed.documents.figures import lowered, raised


def styled(text: str, look: str | None) -> str:
    """A run of text, written so that its look is not lost. The looks have Word's names."""
    match look if text.strip() else None:
        case "hidden":
            return ""
        case "struck":
            return f"~~{text}~~"
        case "superscript":
            return raised(text)
        case "subscript":
            return lowered(text)
    return text


def heading(marker: str, text: str, level: int) -> Heading:
    """On one line, after its number. A bullet is dropped."""
    return Heading(" ".join([*marker.strip("-").split(), *text.split()]), min(level, 6))


def margins(kind: str, texts: Iterable[str]) -> Iterator[Paragraph]:
    """Each page header or footer once, since it may hold a contract's number."""
    for text in dict.fromkeys(texts):
        if text.strip("0123456789 -/"):
            yield Paragraph(f"Page {kind}: {text}")
