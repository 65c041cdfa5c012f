"""A fenced `breeze-ui` block, as HTML."""

from collections.abc import Callable
from html import escape

import msgspec

from breezed.render.charts import chart
from breezed_protocol import widgets as spec

PLACEHOLDER = '<div class="widget forming" role="status">Drawing…</div>'
_decoder: msgspec.json.Decoder[spec.Widget] = msgspec.json.Decoder(spec.Widget, strict=False)


def widget(source: str, markdown: Callable[[str], str]) -> str:
    try:
        shape = _decoder.decode(source)
    except (msgspec.DecodeError, RecursionError) as error:
        summary = f"<summary>A widget that could not be drawn: {escape(str(error)[:200])}</summary>"
        return (
            f'<details class="widget invalid">{summary}<pre'
            f' tabindex="0"><code>{escape(source)}</code></pre></details>'
        )
    unit = (
        f" <small>{escape(shape.unit)}</small>"
        if isinstance(shape, spec.Chart) and shape.unit
        else ""
    )
    caption = f"<figcaption>{escape(shape.title)}{unit}</figcaption>" if shape.title or unit else ""
    return f'<figure class="widget">{caption}{_body(shape, markdown)}</figure>'


def _cell(value: spec.Cell) -> str:
    return escape(
        ""
        if value is None
        else ("yes" if value else "no")
        if isinstance(value, bool)
        else str(value)
    )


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
                f'<div role="tabpanel" aria-label="{escape(tab.label)}"{" hidden" * bool(at)}>'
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
