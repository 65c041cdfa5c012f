"""How a notice says how many things there are."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "1,200 files"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
