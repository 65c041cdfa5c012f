"""The lines that are drawn on a scanned page, which show where a table's cells are."""

import numpy as np
import numpy.typing as npt
from PIL import Image

from breezed.documents.layout.pieces import Rule
from breezed.documents.layout.ruled import merged
from breezed.recognition.finding import runs_in

REACH = 3  # In pixels. A rule is darker than what lies this far to either side of it.
CONTRAST = 20  # Of 255.
# In heights of the text, so that no letter's stroke is taken for a rule.
LEAST_ACROSS, LEAST_DOWN = 3.0, 1.2


def rules_in(level: Image.Image, text_height: float, scale: float) -> tuple[list[Rule], list[Rule]]:
    """The rules across and down a grey picture, with their pixels multiplied by `scale`."""
    shades = np.asarray(level, np.int16)
    return (
        _along_rows(shades, LEAST_ACROSS * text_height, scale),
        _along_rows(shades.T, LEAST_DOWN * text_height, scale),
    )


def _along_rows(shades: npt.NDArray[np.int16], least: float, scale: float) -> list[Rule]:
    around = np.minimum(shades[: -2 * REACH], shades[2 * REACH :])
    is_dark = around - shades[REACH:-REACH] > CONTRAST
    runs = runs_in(is_dark[:-1] | is_dark[1:])  # A rule wanders from one row into the next.
    long = runs[runs[:, 2] - runs[:, 1] >= least].tolist()
    return merged(
        [Rule((row + REACH + 1) * scale, start * scale, end * scale) for row, start, end in long]
    )
