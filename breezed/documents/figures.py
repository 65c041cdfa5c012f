"""Tells a table's figures from its words, by their shape alone."""

from collections.abc import Iterable

from breezed.patterns import regex

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾"
DOUBT = "(?)"  # Follows a figure that was hard to recognise in a picture.
_TO_RAISED = str.maketrans("0123456789+-()−–", RAISED + "⁻⁻")
TO_PLAIN = str.maketrans(RAISED[:10], "0123456789")  # Back to plain digits.
_TO_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# 1,200, (4.5), -12 %, US$ 3, 12 kg or 4.5¹: digits, with three letters at most on either side.
_FIGURE = regex(
    rf"[-+−–±<>≤≥~(\[ ]{{0,3}}(?:[A-Z]{{0,2}}[$€£¥₹]|[A-Z]{{2,3}} )?[-−–( ]{{0,3}}"
    r"[.,]?\d{1,20}(?:[.,'’]\d{1,20}|[ \xa0\u202f]\d{3}){0,7}\.?"
    rf"(?:[%‰$€£¥₹)\]*†‡ {RAISED}]|\(\?\)){{0,8}}(?:(?<= )[^\W\d]{{1,3}}|[a-z]{{1,2}})?"
)
_TIME = regex(r"\d\d?:\d\d")
_YEAR = regex(rf"(?:19|20)\d\d[* {RAISED}]{{0,5}}")


def is_figure(text: str) -> bool:
    """Whether a cell holds a figure. A year is none, since it may as well name a column."""
    return bool(_FIGURE.fullmatch(text) or _TIME.fullmatch(text)) and not _YEAR.fullmatch(text)


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


def doubted(texts: Iterable[str]) -> list[str]:
    """The words of these recognised texts that are marked as hard to read."""
    return [word for text in texts if DOUBT in text for word in text.split() if DOUBT in word]


def raised(text: str) -> str:
    """Text that is set above the line, written so that it cannot be taken for more digits."""
    core, written = text.strip(), text.translate(_TO_RAISED)
    if not any(map(str.isalnum, core)) or core in ("st", "nd", "rd", "th", "er", "re", "e", "o"):
        return text  # A sign, or the end of "1st".
    if not written.strip(f"{RAISED} ,*†‡"):
        return written
    return text.replace(core, f"^{core}" if core.isalpha() else f"^({core.strip('()')})", 1)


def lowered(text: str) -> str:
    """Text that is set below the line."""
    return text.translate(_TO_LOWERED)


def repeated_below(text: str, column: int) -> str:
    """What the later rows of a merged cell hold. A name is repeated, and an amount counts once."""
    return "" if column and is_figure(text) else text
