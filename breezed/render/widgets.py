"""A fenced `breeze-ui` block, as HTML."""

from collections.abc import Callable, Sequence
from html import escape

import msgspec

from breezed.checking.claims import prose_and_code, without_markers
from breezed.checking.widgets import cell_text, decode, lines, widget_in
from breezed.render.charts import chart
from breezed.render.citations import Chips
from breezed_protocol import widgets as spec

PLACEHOLDER = '<div class="widget forming" role="status">Drawing…</div>'


def widget(source: str, markdown: Callable[[str], str], chips: Chips) -> str:
    """The verdicts on what it states stand under it."""
    try:
        shape = decode(source)
    except (msgspec.DecodeError, RecursionError) as error:
        summary = f"<summary>A widget that could not be drawn: {escape(str(error)[:200])}</summary>"
        return (
            f'<details class="widget invalid">{summary}<pre'
            f' tabindex="0"><code>{escape(source)}</code></pre></details>'
        )
    verdicts = chips.for_statements(lines(shape))
    if verdicts:
        shape = msgspec.convert(_unmarked(msgspec.to_builtins(shape)), type(shape))
    unit = (
        f" <small>{escape(shape.unit)}</small>"
        if isinstance(shape, spec.Chart) and shape.unit
        else ""
    )
    caption = f"<figcaption>{escape(shape.title)}{unit}</figcaption>" if shape.title or unit else ""
    return f'<figure class="widget">{caption}{_body(shape, markdown)}{verdicts}</figure>'


def _unmarked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _unmarked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_unmarked, value))
    return without_markers(value) if isinstance(value, str) else value


def _cell(value: spec.Cell) -> str:
    return escape(cell_text(value))


def _body(shape: spec.Widget, markdown: Callable[[str], str]) -> str:
    match shape:
        case spec.Chart():
            return chart(shape)
        case spec.Metrics(items=metrics):
            rows = (
                f"<div><dt>{escape(m.label)}</dt><dd>{_cell(m.value)}<small>{escape(m.note)}</small></dd></div>"
                for m in metrics
            )
            return f'<dl class="metrics">{"".join(rows)}</dl>'
        case spec.Card(text=text):
            return markdown(text)
        case spec.Table():
            head = "".join(f"<th>{escape(column)}</th>" for column in shape.columns)
            body = "".join(
                "<tr>" + "".join(f"<td>{_cell(cell)}</td>" for cell in row) + "</tr>"
                for row in shape.rows
            )
            return f'<div class="scroll" tabindex="0"><table><tr>{head}</tr>{body}</table></div>'
        case spec.Comparison(items=contenders):
            return f'<div class="comparison">{"".join(map(_contender, contenders))}</div>'
        case spec.Tabs(tabs=tabs):
            buttons = "".join(
                f'<button type="button" role="tab" aria-selected="{"false" if at else "true"}">'
                f"{escape(tab.label) or at + 1}</button>"
                for at, tab in enumerate(tabs)
            )
            panels = "".join(
                f'<div role="tabpanel" aria-label="{escape(tab.label)}"{" hidden" if at else ""}>'
                f"{markdown(tab.text)}</div>"
                for at, tab in enumerate(tabs)
            )
            return f'<div class="tabs"><div role="tablist">{buttons}</div>{panels}</div>'


def _contender(item: spec.Contender) -> str:
    points = [("pro", "For", text) for text in item.pros] + [
        ("con", "Against", text) for text in item.cons
    ]
    rows = "".join(
        f'<li class="{kind}"><span class="unseen">{word}: </span>{escape(text)}</li>'
        for kind, word, text in points
    )
    return f"<div><strong>{escape(item.name)}</strong><ul>{rows}</ul></div>"


def without_widgets(answer: str) -> str:
    """The answer for other programs: each widget as the table or the list that it shows."""
    pieces = []
    for prose, code, is_block in prose_and_code(answer):
        shape = widget_in(code) if is_block else None
        title = f"**{shape.title}**\n\n" if shape and shape.title else ""
        pieces += [prose, f"\n{title}{_as_markdown(shape)}\n" if shape else code]
    return "".join(pieces)


def _as_markdown(shape: spec.Widget) -> str:
    match shape:
        case spec.Chart():
            unit = f" ({shape.unit})" if shape.unit else ""
            names = [(series.name or "Value") + unit for series in shape.series]
            columns = [shape.labels, *(series.values for series in shape.series)]
            return _table(["", *names], list(zip(*columns, strict=True)))
        case spec.Table():
            return _table(shape.columns, shape.rows)
        case spec.Metrics():
            return "\n".join(
                f"- {m.label}: {cell_text(m.value)} {m.note}".rstrip() for m in shape.items
            )
        case spec.Comparison():
            rows = [(item.name, "; ".join(item.pros), "; ".join(item.cons)) for item in shape.items]
            return _table(["", "For", "Against"], rows)
        case spec.Tabs():
            return "\n\n".join(f"**{tab.label}**\n\n{tab.text}" for tab in shape.tabs)
        case spec.Card():
            return shape.text


def _table(head: Sequence[str], rows: Sequence[Sequence[spec.Cell]]) -> str:
    def line(cells: Sequence[spec.Cell]) -> str:
        texts = (" ".join(cell_text(cell).split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join(map(line, [head, ["---"] * len(head), *rows]))
