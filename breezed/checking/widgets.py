"""What a widget states, as sentences, so that a figure in a chart is checked like any other."""

import re
from collections.abc import Iterator

import msgspec

from breezed.patterns import regex
from breezed_protocol import widgets as spec

_BLOCK = regex(r"[^\n]*?[`~]{3} ?breeze-ui[^\n]*\n(.*)\n[ \t>]*[`~]{3,}\Z", re.S | re.I)
_MARKERS = regex(r"\[\d[\d, ]{0,40}\]")
decode = msgspec.json.Decoder[spec.Widget](spec.Widget, strict=False).decode


def widget_in(block: str) -> spec.Widget | None:
    """The widget that a whole fenced block holds, if it is one."""
    found = _BLOCK.match(block)
    try:
        return decode(found[1]) if found else None
    except (msgspec.DecodeError, RecursionError):
        return None


def stated(block: str) -> str:
    """Lines that stand in for a fenced block. Code states nothing."""
    shape = widget_in(block)
    return f"\n{lines(shape)}\n" if shape else "\n"


def lines(shape: spec.Widget) -> str:
    """A statement on each. What the title cites holds for all of them."""
    cited = "".join(_MARKERS.findall(shape.title)[:5])
    return "\n".join(f"{line} {cited}".strip() for line in _statements(shape))


def cell_text(value: spec.Cell) -> str:
    """As a reader would write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def _statements(shape: spec.Widget) -> Iterator[str]:
    # Short, since every statement repeats it.
    title = _MARKERS.sub("", shape.title[:200]).strip()
    match shape:
        case spec.Chart():
            for series in shape.series:
                for label, value in zip(shape.labels, series.values, strict=True):
                    if value is not None:
                        subject = _joined(str(label), series.name[:100] or title)
                        yield f"{subject}: {cell_text(value)} {shape.unit[:100]}"
        case spec.Metrics():
            for metric in shape.items:
                yield f"{metric.label}: {_joined(cell_text(metric.value), metric.note)}"
        case spec.Table():
            for row in shape.rows:
                first, *cells = map(cell_text, row or [""])
                named = zip(shape.columns[1:], cells, strict=False)
                yield _joined(first, *(f"{column[:100]} {cell}" for column, cell in named if cell))
        case spec.Comparison():
            for item in shape.items:
                yield from (f"{item.name[:100]}: {point}" for point in item.pros + item.cons)
        case spec.Card():
            yield shape.text
        case spec.Tabs():
            yield from (tab.text for tab in shape.tabs)


def _joined(*texts: str) -> str:
    return ", ".join(filter(None, texts))
