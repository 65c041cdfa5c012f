"""Charts, as SVG with classes and no styles of their own."""

import math
from html import escape
from itertools import groupby

from breezed_protocol.widgets import Chart

WIDTH, HEIGHT = 560, 220
LEFT, RIGHT, TOP, BOTTOM = 52, 10, 20, 34
LABEL_CHARS = 64  # What fits under the axis in all.
LINE_LABEL_CHARS = 32
COLOURS = 8


def number(value: float, digits: int = 3) -> str:
    """Short, for an axis."""
    rounded = float(f"{value:.{digits}g}")  # First, so that 999,999 is 1M.
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e5, "k")):
        if abs(rounded) >= size:
            return f"{rounded / (1e3 if suffix == 'k' else size):.{digits}g}{suffix}"
    return f"{value:,.0f}" if abs(value) >= 10**digits else f"{value:,.{digits + 1}g}"


def _exact(value: float | None) -> str:
    return "no figure" if value is None else f"{value:,.15g}"


def chart(spec: Chart) -> str:
    labels = [str(label) for label in spec.labels]
    if spec.kind == "pie":
        values = [value or 0 for value in spec.series[0].values]
        marks, size = _pie(labels, values), f"0 0 {HEIGHT} {HEIGHT}"
        names = [
            f"{label}: {number(value)} ({value / sum(values):.0%})"
            for label, value in zip(labels, values, strict=True)
        ]
    else:
        marks, size = _plot(spec, labels), f"0 0 {WIDTH} {HEIGHT}"
        names = [series.name for series in spec.series if len(spec.series) > 1]
    told = "; ".join(
        f"{series.name} "
        + ", ".join(
            f"{label}: {_exact(value)}"
            for label, value in zip(labels[:20], series.values, strict=False)
        )
        for series in spec.series
    )
    legend = "".join(
        f'<li><i class="c{at % COLOURS}"></i>{escape(name)}</li>' for at, name in enumerate(names)
    )
    svg = (
        f'<svg viewBox="{size}" role="img"'
        f' aria-label="{escape(f"{spec.kind} chart. {told}")}">{marks}</svg>'
    )
    return (
        f'<div class="chart {spec.kind}">{svg}'
        + (f'<ul class="legend">{legend}</ul>' if legend else "")
        + "</div>"
    )


def _ticks(low: float, high: float) -> list[float]:
    span = high - low if high - low > 1e-12 else 1.0
    magnitude = 10 ** math.floor(math.log10(span / 4))
    step = next(size * magnitude for size in (1, 2, 2.5, 5, 10) if span / (size * magnitude) <= 5)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _tick_names(ticks: list[float]) -> list[str]:
    """Short ones, unless those would be rounded: 1.002M and 1.004M are not both 1M."""
    if all(math.isclose(tick, float(f"{tick:.3g}")) for tick in ticks):
        return list(map(number, ticks))
    return [number(tick, digits=7) for tick in ticks]


def _plot(spec: Chart, labels: list[str]) -> str:
    values = [value for series in spec.series for value in series.values if value is not None]
    # The length of a bar or an area is its value. A line shows change, which a zero would flatten.
    shown = values if spec.kind == "line" and len(set(values)) > 1 else [0, *values]
    ticks = _ticks(min(shown), max(shown))
    slot = (WIDTH - LEFT - RIGHT) / len(labels)

    def y(value: float) -> float:
        return round(
            TOP + (HEIGHT - TOP - BOTTOM) * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 1
        )

    def x(at: float) -> float:
        return round(LEFT + slot * (at + 0.5), 1)

    marks = [
        f'<line x1="{LEFT}" x2="{WIDTH - RIGHT}" y1="{y(t)}" y2="{y(t)}"/>'
        f'<text x="{LEFT - 8}" y="{y(t) + 4}" text-anchor="end">{name}</text>'
        for t, name in zip(ticks, _tick_names(ticks), strict=True)
    ]
    # Names that do not fit side by side take turns on two lines, before any is left out. Each bar
    # needs its name, even cut short. A line reads better with fewer names that are whole.
    needed = len(labels) * min(
        10 if spec.kind == "bar" else LINE_LABEL_CHARS, max(map(len, labels)) + 1
    )
    lines = 1 if needed <= LABEL_CHARS else 2
    every = math.ceil(needed / LABEL_CHARS / lines)
    room = max(4, LABEL_CHARS * lines * every // len(labels))
    for n, (at, label) in enumerate(list(enumerate(labels))[::every]):
        name, low = label if len(label) <= room else label[: room - 1] + "…", 14 * (n % lines)
        half = len(name) * (WIDTH - LEFT - RIGHT) / LABEL_CHARS / 2
        middle = round(min(max(x(at), half), WIDTH - half), 1)  # Or the edge would cut it.
        marks.append(
            f'<text x="{middle}" y="{HEIGHT - 17 + low}" text-anchor="middle">{escape(name)}</text>'
        )
    bar, dot = min(56, slot * 0.72 / len(spec.series)), 3.5 if slot > 12 else 1
    for index, series in enumerate(spec.series):
        known = {at: value for at, value in enumerate(series.values) if value is not None}
        # A missing figure is a gap in the line.
        for _, run in groupby(enumerate(known), lambda pair: pair[1] - pair[0]):
            ats = [at for _, at in run]
            points = " ".join(f"{x(at)},{y(known[at])}" for at in ats)
            if spec.kind == "area":
                outline = f"{x(ats[0])},{y(0)} {points} {x(ats[-1])},{y(0)}"
                marks.append(f'<polygon class="c{index}" points="{outline}"/>')
            if spec.kind != "bar":
                marks.append(f'<polyline class="c{index}" points="{points}"/>')
        for at, value in known.items():
            told = f"{series.name} {labels[at]}: {_exact(value)} {spec.unit}".strip()
            tip = f"<title>{escape(told)}</title>"
            if spec.kind != "bar":
                marks.append(
                    f'<circle class="c{index}" cx="{x(at)}" cy="{y(value)}"'
                    f' r="{dot}">{tip}</circle>'
                )
                continue
            left, top = x(at) + bar * (index - len(spec.series) / 2), min(y(0), y(value))
            box = (
                f'x="{left:.1f}" y="{top}" width="{bar * 0.92:.1f}"'
                f' height="{abs(y(0) - y(value)):.1f}"'
            )
            marks.append(f'<rect class="c{index}" {box} rx="3">{tip}</rect>')
            if bar > 30:
                marks.append(
                    f'<text class="value" x="{left + bar * 0.46:.1f}" y="{top - 6}"'
                    f' text-anchor="middle">{number(value)}</text>'
                )
    return "".join(marks)


def _pie(labels: list[str], values: list[float]) -> str:
    marks, start, middle = [], 0.0, HEIGHT / 2
    for at, (label, value) in enumerate(zip(labels, values, strict=True)):
        share = 100 * value / sum(values)
        dash = (
            f'pathLength="100" stroke-dasharray="{max(0, share - 0.4):.2f} 100"'
            f' stroke-dashoffset="{-start:.2f}"'
        )
        ring = (
            f'cx="{middle}" cy="{middle}" r="{middle * 0.72}" transform="rotate(-90 {middle}'
            f' {middle})"'
        )
        marks.append(
            f'<circle class="c{at % COLOURS}" {ring} {dash}><title>{escape(label)}:'
            f" {_exact(value)}</title></circle>"
        )
        start += share
    return "".join(marks)
