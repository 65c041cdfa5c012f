"""The evidence sheet: a row for each verdict of an answer or of a checked text."""

from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from breezed.checking.located import located
from breezed.errors import Invalid
from breezed.render import tables
from breezed.text.addresses import is_web_link
from breezed_protocol import Message
from breezed_protocol.parts import Citation, Source, SourcesOutput

KINDS = {"csv": "csv", "docx": "docx", "html": "html", "htm": "html", "md": "md", "markdown": "md"}
CAVEAT = "A verdict says what the source says, and not what is true. The check makes mistakes too."
_STYLE = """
body { font: 14px/1.45 system-ui, sans-serif; margin: 2rem; color: #1d2221; background: #fff }
h1 { font-size: 18px }
table { border-collapse: collapse; width: 100% }
th, td { border: 1px solid #ccc; padding: .4rem .5rem; text-align: start; vertical-align: top }
th { background: #eeefea }
tr { break-inside: avoid }
td:nth-child(7) { overflow-wrap: anywhere }
@page { size: landscape }
"""
WIDTHS = (16, 8.5, 13, 6.5, 17, 8.5, 10.5, 5.5, 7.5, 7)  # Of the columns, in per cent.
COLOURS = {"supported": "dff1ed", "contradicted": "fce8e6", "unchecked": "eeefea"}
DOUBT_COLOUR = "fdeed6"


class Row(NamedTuple):
    claim: str
    verdict: str
    suggestion: str
    decision: str
    quote: str
    source: str
    url: str
    locator: str
    published: str
    read: str

    @property
    def colour(self) -> str:
        return COLOURS.get(self.verdict, DOUBT_COLOUR)


class Sheet(NamedTuple):
    title: str
    summary: list[str]  # What stands above the rows.
    rows: list[Row]


def kind_of_file(name: str) -> str:
    """By its ending."""
    if kind := KINDS.get(name.rpartition(".")[2].lower()):
        return kind
    raise Invalid("An evidence sheet's name must end in .csv, .docx, .html or .md.")


def written(answer: Message, title: str, kind: str) -> bytes:
    """The sheet as a file."""
    found, kind = answer.sources or SourcesOutput([], []), kind_of_file(kind)
    rows = [Row(*map(tables.plain, row)) for row in _rows(answer, found)]
    if kind == "csv":
        return tables.csv_of([Row._fields, *rows])
    summary = list(map(tables.plain, _summary(answer, found, rows)))
    sheet = Sheet(
        tables.plain(f"Evidence: {title.removeprefix('Check: ')}".strip(": ")), summary, rows
    )
    if kind == "docx":
        from breezed.render.sheet_docx import as_docx

        return as_docx(sheet)
    # With no byte order mark, LibreOffice takes Markdown for another format, and drops text.
    return _as_html(sheet).encode() if kind == "html" else _as_markdown(sheet).encode("utf-8-sig")


def _rows(answer: Message, found: SourcesOutput) -> Iterator[Row]:
    sources, verdicts = {source.n: source for source in found.sources}, found.verdicts

    def row(own: Citation, decision: str = "") -> Row:
        source = sources.get(own.n, Source(own.n, "", "", []))
        claim, cell, table = own.claim, own.cell, found.table
        if cell and table and cell[0] < len(table.rows) and cell[1] < len(table.columns):
            filled = (c.value for c in table.cells if (c.row, c.column) == cell)
            claim = f"{table.rows[cell[0]]}, {table.columns[cell[1]]}: {next(filled, '')}"
        # With no quote, the reader needs to be told why.
        cause = f"(Borne out by source {own.through}.)" if own.through else own.cause
        cause = cause if own.through or not cause else f"({cause[0].upper()}{cause[1:]}.)"
        return Row(
            claim.replace("**", ""),
            own.reason or own.verdict,
            (own.suggestion or "").replace("**", ""),
            decision or own.decision or "",
            " ".join(filter(None, [own.quote, cause])),
            source.title,
            source.url or source.path or "",
            own.locator or "",
            source.date or "",
            "" if source.problem or not source.title else _moment(source.read or answer.created_at),
        )

    for sentence in located(answer.text, verdicts):
        citations = [verdicts[index] for index in sorted(sentence.indexes)]
        edited = next((own.edited for own in citations if own.edited), None)
        for own in citations:
            yield row(own, "" if not edited else "edited" if edited.claim else "deleted")
            for other in own.disputed or ():
                dispute = Citation(other.n, own.claim, "unsupported", other.quote, cell=own.cell)
                yield row(dispute, own.decision or "")._replace(verdict="disputed")
        if edited and edited.claim:
            yield row(edited, "new wording")


def _moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


def _summary(answer: Message, found: SourcesOutput, rows: list[Row]) -> Iterator[str]:
    counts = Counter(row.verdict for row in rows if row.decision != "new wording")
    counted = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    yield f"Checked by breezed on {_moment(answer.created_at)}: {counted or 'no claim was found'}."
    if found.finding:
        yield found.finding.line
    if (checked := found.checked) and checked.done < checked.sentences:
        yield f"It was stopped after {checked.done} of {checked.sentences} sentences."
    elif answer.stop_reason:
        yield "It is unfinished."
    if not found.checked:
        yield "A sentence of the answer that was matched to no source has no row."
    yield from answer.notices or ()
    yield CAVEAT


def _as_html(sheet: Sheet) -> str:
    def cell(name: str, text: str, colour: str) -> str:
        inner = escape(text)
        if name == "url" and is_web_link(text):
            inner = f'<a href="{inner}" rel="noreferrer">{inner}</a>'
        shade = f' bgcolor="#{colour}"' if name == "verdict" else ""
        return f'<td dir="auto" valign="top"{shade}>{inner}</td>'

    columns = zip(Row._fields, WIDTHS, strict=True)
    head = "".join(f'<th scope="col" width="{width}%">{name}</th>' for name, width in columns)
    lines = ("".join(cell(*own, row.colour) for own in row._asdict().items()) for row in sheet.rows)
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    title, policy = escape(sheet.title), "default-src 'none'; style-src 'unsafe-inline'"
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>\n"
        + "".join(f"<p>{escape(line)}</p>\n" for line in sheet.summary)
        + '<table width="100%" border="1" cellspacing="0" cellpadding="4">'
        f"<thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></body></html>\n"
    )


def _as_markdown(sheet: Sheet) -> str:
    rows = (tables.row_of(list(map(tables.literal, row))) for row in sheet.rows)
    head = tables.row_of(list(Row._fields)) + "|---" * len(Row._fields) + "|\n"
    above = "".join(f"{tables.literal(line)}\n\n" for line in sheet.summary)
    return f"# {tables.literal(sheet.title)}\n\n{above}{head}{''.join(rows)}"
