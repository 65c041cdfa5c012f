"""Charts, diagrams and drawn text, which Word, Excel and PowerPoint all store alike."""

from collections.abc import Iterator
from typing import Any

from breezed.documents.document import Block, Items, Paragraph, Table
from breezed.documents.figures import lowered, raised
from breezed.documents.office import formulas
from breezed.documents.office.number_formats import is_a_date, shown, shown_as_date
from breezed.documents.office.package import attribute, name_of, parsed
from breezed.documents.omissions import Omissions

MOST_POINTS = 100_000


def graphic(data: Any, part: Any, omissions: Omissions) -> list[Block]:
    """What a `graphicData` element shows, if that is a chart or a diagram. `part` holds it."""

    def linked(element: Any, name: str) -> Any:
        return parsed(part.rels[attribute(element, name)].target_part.blob)

    blocks: list[Block] = []
    for chart in data.iterfind("{*}chart"):
        with omissions.guarding("chart"):
            blocks += (found := list(_chart(linked(chart, "id"))))
            omissions.add("chart", 0 if found else 1)
    for diagram in data.iterfind("{*}relIds"):
        with omissions.guarding("diagram"):
            texts = (text_of(point) for point in linked(diagram, "dm").iterfind(".//{*}pt"))
            items = [f"- {' '.join(text.split())}" for text in texts if text]
            blocks += [Items(items)] if items else []
    return blocks


def picture(description: Any, omissions: Omissions) -> list[Block]:
    """A picture is not read, but what its author said of it is."""
    omissions.add("picture")
    words = "" if description is None else " ".join(description.get("descr", "").split())
    return [Paragraph(f"Picture: {words}")] if " " in words else []  # One word is a file's name.


def text_of(element: Any) -> str:
    """The paragraphs within a shape, a cell or a title."""
    kind = name_of(element)
    if kind == "oMath":
        return formulas.on_one_line(element)
    if kind in ("r", "fld"):
        text, style = element.findtext("{*}t") or "", element.find("{*}rPr")
        lift = "0" if style is None else style.get("baseline", "0")
        return lowered(text) if lift[0] == "-" else raised(text) if lift.strip("0%") else str(text)
    if kind == "Fallback":  # The same again, for older programs.
        return ""
    text = "".join(map(text_of, element))
    if kind in ("p", "br"):
        return f"{text}\n"
    return text.strip() if kind in ("txBody", "pt", "title") else text


def _chart(root: Any) -> Iterator[Table]:
    """A table for each set of series that share their categories."""
    title = root.find("{*}chart/{*}title")
    tables: dict[tuple[str, ...], list[list[str]]] = {}
    for number, series in enumerate(root.iterfind(".//{*}ser"), 1):
        name = " ".join(v.text or "" for v in series.iterfind("{*}tx//{*}v")) or f"Series {number}"
        along, values = (
            _points(_either(series, *names)) for names in (("cat", "xVal"), ("val", "yVal"))
        )
        labels = tuple(along or map(str, range(1, len(values) + 1)))
        tables.setdefault(labels, []).append([name, *values, *[""] * (len(labels) - len(values))])
    axes = (text_of(own) for own in root.iterfind("{*}chart/{*}plotArea/*/{*}title"))
    named = ", ".join(filter(None, ["" if title is None else text_of(title), *axes]))
    for labels, columns in tables.items():
        header, *rows = map(list, zip(["", *labels], *columns, strict=False))
        if rows:
            yield Table(header, rows, " ".join(f"Chart: {named}".split()).removesuffix(":"))


def _either(series: Any, *names: str) -> Any:
    return next((child for child in series if name_of(child) in names), None)


def _points(data: Any) -> list[str]:
    """A series' cached values, or its categories, as the chart shows them."""
    if data is None:
        return []
    number_format = data.findtext(".//{*}formatCode")
    levels: list[dict[int, str]] = []
    for level in data.findall(".//{*}lvl") or [data]:
        points = {int(pt.get("idx")): pt.findtext("{*}v") or "" for pt in level.iter("{*}pt")}
        levels.append(points)
    size = min(MOST_POINTS, 1 + max(levels[0], default=-1))
    texts = [_shown(levels[0].get(at, ""), number_format) for at in range(size)]
    for outer in levels[1:]:  # A group's name is given once, at its first member.
        group = ""
        for at in range(size):
            texts[at] = f"{(group := outer.get(at, group))} {texts[at]}".strip()
    return texts


def _shown(text: str, number_format: str | None) -> str:
    try:
        value = float(text)
        if number_format is None:
            return text
        return shown_as_date(value) if is_a_date(number_format) else shown(value, number_format)
    except (ValueError, ArithmeticError):  # As "#N/A".
        return " ".join(text.split())
