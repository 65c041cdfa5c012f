"""From a PDF's own coordinates to those of a reader who holds its text upright."""

from typing import NamedTuple

Box = tuple[float, float, float, float]  # Left, top, right and bottom, with y downward.


class View(NamedTuple):
    """The crop box, and by how many quarters the text is turned clockwise within it."""

    left: float
    bottom: float
    right: float
    top: float
    turns: int

    @property
    def size(self) -> tuple[float, float]:
        width, height = max(1, self.right - self.left), max(1, self.top - self.bottom)
        return (height, width) if self.turns % 2 else (width, height)

    def boxes(self, edges: list[float]) -> list[Box]:
        """From the left, top, right and bottom of one box after another, as PDFium gives them."""
        x0, y0, x1, y1, turns = self
        given = zip(edges[0::4], edges[1::4], edges[2::4], edges[3::4], strict=True)
        match turns:
            case 0:
                return [(w - x0, y1 - n, e - x0, y1 - s) for w, n, e, s in given]
            case 1:
                return [(y1 - n, x1 - e, y1 - s, x1 - w) for w, n, e, s in given]
            case 2:
                return [(x1 - e, s - y0, x1 - w, n - y0) for w, n, e, s in given]
        return [(s - y0, w - x0, n - y0, e - x0) for w, n, e, s in given]
