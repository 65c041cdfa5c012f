"""Word's styles and numbering: what a paragraph or a run is, where it does not say so itself."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

from breezed.documents.office.counting import LEVELS, Counters, numeral

MOST_BASES = 20  # Styles that are based on one another may form a ring.
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_NUMERALS |= {"decimalZero": "01"}


@functools.cache
def _path(names: str) -> str:
    return "/".join(qn(f"w:{name}") for name in names.split("/"))


def setting(element: Any, path: str) -> str | None:
    """The value at a path such as "pPr/pStyle". A switch that is just there is "1"."""
    found = None if element is None else element.find(_path(path))
    return None if found is None else str(found.get(qn("w:val"), "1"))


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def _by(root: Any, tag: str, key: str) -> dict[str | None, Any]:
    children = () if root is None else root.iterchildren(qn(f"w:{tag}"))
    return {child.get(qn(f"w:{key}")): child for child in children}


class Styles:
    """Made from the roots of the two parts. Either may be None."""

    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._lists = _by(numbering, "num", "numId")
        self._schemes = _by(numbering, "abstractNum", "abstractNumId")
        self._counters, self._begun = Counters(), set[tuple[str, int]]()
        self._inherited = functools.cache(self._of_style)

    def setting(self, element: Any, path: str) -> str | None:
        """A paragraph's or a run's own setting, or else its style's."""
        style = setting(element, "rPr/rStyle" if path.startswith("rPr") else "pPr/pStyle")
        return setting(element, path) or (self._inherited(style, path) if style else None)

    def _of_style(self, name: str, path: str) -> str | None:
        return next(filter(None, (setting(style, path) for style in self._with_bases(name))), None)

    def _with_bases(self, name: str | None) -> Iterator[Any]:
        for _ in range(MOST_BASES):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = setting(style, "basedOn")

    def marker(self, paragraph: Any) -> tuple[int, str] | None:
        """The depth of a numbered paragraph and what Word shows before it. Each call counts."""
        list_id = self.setting(paragraph, "pPr/numPr/numId")
        if list_id is None or (own := self._lists.get(list_id)) is None:
            return None
        scheme_id = setting(own, "abstractNumId")
        if linked := setting(self._schemes.get(scheme_id), "numStyleLink"):
            shared = self._lists.get(self._inherited(linked, "pPr/numPr/numId"))
            scheme_id = setting(shared, "abstractNumId")
        overrides = _by(own, "lvlOverride", "ilvl")
        levels = _by(self._schemes.get(scheme_id), "lvl", "ilvl")
        for override in overrides.values():
            levels |= _by(override, "lvl", "ilvl")
        style = setting(paragraph, "pPr/pStyle")
        by_style = (
            key for key, level in levels.items() if style and setting(level, "pStyle") == style
        )
        given = setting(paragraph, "pPr/numPr/ilvl") or next(by_style, None)
        depth = min(LEVELS - 1, abs(int(given or self.setting(paragraph, "pPr/numPr/ilvl") or 0)))
        # Lists of one scheme count on from one another, unless one says where it starts.
        restart = setting(overrides.get(str(depth)), "startOverride")
        if restart and (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            self._counters.restart(scheme_id, depth, int(restart))
        numbers = self._counters.step(
            scheme_id, depth, lambda at: int(setting(levels.get(str(at)), "start") or 1)
        )
        return depth, _written(numbers, levels)


def _written(numbers: list[int], levels: dict[str | None, Any]) -> str:
    own = levels.get(str(len(numbers) - 1))
    if setting(own, "numFmt") in (None, "bullet"):
        return "-"

    def number(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        style = None if is_on(setting(own, "isLgl")) else setting(levels.get(str(at)), "numFmt")
        is_shown = at < len(numbers) and style != "none"
        return numeral(numbers[at], _NUMERALS.get(style or "", "1")) if is_shown else ""

    return re.sub(r"%([1-9])", number, setting(own, "lvlText") or "").strip()
