"""Keeps count of the parts of a file that were not read, so that its reader is told of them."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.documents.ranges import as_ranges
from breezed.text.counts import counted


class Omissions:
    """Each is counted under a noun, such as "picture"."""

    def __init__(self) -> None:
        self.slide = 0  # Where the reading is now.
        self._counts = Counter[str]()
        self._slides: dict[str, list[int]] = {}

    def add(self, noun: str, count: int = 1) -> None:
        self._counts[noun] += count
        self._slides.setdefault(noun, []).extend([self.slide] if self.slide else [])

    @contextlib.contextmanager
    def guarding(self, noun: str) -> Iterator[None]:
        """A part that cannot be read costs only itself."""
        try:
            yield
        except MemoryError:
            raise
        except Exception:  # Each library has errors of its own for a broken part.
            self.add(f"damaged {noun}")

    def told_in(self, document: Document) -> Document:
        """The document, with a note for each kind."""
        notes = []
        for noun, count in (+self._counts).items():
            where = f" on {as_ranges('slide', self._slides[noun])}" if self._slides[noun] else ""
            verb = "was" if count == 1 else "were"
            notes.append(f"{counted(count, noun)}{where} {verb} not read")
        return replace(document, notes=(*document.notes, *notes))
