"""A whole conversation as one HTML or Markdown file, with its sources."""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote

from markdown_it import MarkdownIt
from msgspec.structs import replace

from breezed.checking.claims import prose_and_code
from breezed.documents.writing import fenced
from breezed.render.lead import is_doubted, quote_label
from breezed.render.literals import NESTING
from breezed.render.markdown import render
from breezed.render.verdicts import remarks
from breezed.render.widgets import without_widgets
from breezed.text.addresses import is_web_link
from breezed_protocol import Message
from breezed_protocol import parts as wire
from breezed_protocol.chat import RenderItem

_UI = Path(__file__).parent.parent / "ui"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_IMAGE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+", re.ASCII)
# After an even number of backslashes, so that it is not escaped already.
_OPENS_MARKUP = re.compile(r"(?<!\\)((?:\\\\)*+)(<(?=[A-Za-z/!?])(?!https?://)|!(?=\[))")
_LAYOUT = """
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem }
img { max-width: 100% }
.copy-code, [role=tablist] { display: none }
[role=tabpanel] { display: block !important }
[role=tabpanel]::before { content: attr(aria-label); font-weight: 600 }
.asked { white-space: pre-wrap; background: var(--fill);
  padding: .7rem 1rem; border-radius: 12px; margin-top: 2rem }
"""


def as_html(title: str, messages: list[Message]) -> str:
    """One file that loads nothing and runs nothing."""
    style = (_UI / "base.css").read_text() + (_UI / "answer.css").read_text() + _LAYOUT
    body = []
    for message in messages:
        if message.role == "user":
            body.append(f'<p class="asked">{escape(message.text)}</p>')
            body += render(RenderItem("".join(_after(message)))).blocks
            continue
        found = message.sources or wire.SourcesOutput([], [])
        sources = [
            replace(source, file=None) for source in found.sources
        ]  # Only the daemon has it.
        answer = render(RenderItem(message.text, sources, found.citations, found.doubts)).blocks
        before, after = (
            render(RenderItem("".join(notes(message)))).blocks for notes in (_before, _after)
        )
        plots = [f'<p><img alt="A plot" src="{url}"></p>' for url in _plots(message)]
        kind = "prose doubted" if is_doubted(found) else "prose"
        body.append(f'<div class="{kind}">{"".join([*before, *plots, *answer, *after])}</div>')
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    head += (
        '<meta name="viewport"'
        f' content="width=device-width"><title>{escape(title)}</title><style>{style}</style>'
    )
    return (
        "<!doctype html><html"
        f' lang="en"><head>{head}</head><body><h1>{escape(title)}</h1>{"".join(body)}</body></html>'
    )


def as_fragment(answer: Message) -> str:
    """As plain HTML for a feed reader, which has no style for a mark: doubts are in words."""
    text = _inert(without_widgets(answer.text))
    markdown = "".join([*_before(answer), text, "\n\n", *_after(answer)])
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": NESTING})
    return str(parser.enable("table").disable("image").render(markdown))


def as_markdown(title: str, messages: list[Message]) -> str:
    """The messages as they were written, each with its sources and doubts."""
    sections = []
    for message in messages:
        plots = [f"![A plot]({url})\n\n" for url in _plots(message)]
        text = _inert(without_widgets(message.text))
        head = f"## {'You' if message.role == 'user' else 'breezed'}\n\n"
        sections.append("".join([head, *_before(message), *plots, text, "\n\n", *_after(message)]))
    return f"# {_literal(title)}\n\n" + "\n\n".join(section.rstrip() for section in sections) + "\n"


def self_contained(answer: Message) -> str:
    """Its Markdown, and under that what a client that shows nothing else must not miss."""
    text, found = without_widgets(answer.text), answer.sources
    ending = list(_notes(answer))
    if found:
        sources = _sources(found, with_remarks=False)
        ending = [*_lead(found, text), *_doubts(found), *ending, *sources]
    if not (text and ending):
        return text + "".join(ending).rstrip()
    closing = "".join(_closing(code) for _, code, is_block in prose_and_code(text) if is_block)
    return f"{text}{closing}\n\n---\n\n{''.join(ending).rstrip()}"


def _doubts(found: wire.SourcesOutput) -> Iterator[str]:
    if doubted := [(own, said) for own in found.verdicts if (said := remarks(own))]:
        yield "**Doubts**\n\n"
        for own, said in doubted:
            yield f"- “{_literal(own.claim)}” &#91;{own.n}&#93; {_literal(' '.join(said))}\n"
        yield "\n"


def _closing(block: str) -> str:
    """The fence that a code block lacks, if its answer ended within it."""
    fence = re.search(r"^([ \t>]*).*?(`{3,}|~{3,})", block)
    if fence and not block.partition("\n")[2].rstrip().endswith(fence[2]):
        return f"\n{fence[1]}{fence[2]}"
    return ""


def _inert(text: str) -> str:
    """A message's Markdown, with no live HTML or image, and with its last code block closed."""
    pieces = []
    for prose, code, is_block in prose_and_code(text):
        pieces += [_OPENS_MARKUP.sub(r"\1\\\2", prose), code, _closing(code) if is_block else ""]
    escaped = "".join(pieces)
    # What was taken for code or a formula may be neither to another reader. Then nothing is spared.
    return escaped.replace("<", "&lt;").replace("![", "!&#91;") if _is_live(escaped) else escaped


def _is_live(markdown: str) -> bool:
    if "<" not in markdown and "![" not in markdown:
        return False
    blocks = MarkdownIt("commonmark", {"maxNesting": NESTING}).enable("table").parse(markdown)
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    return bool(kinds & {"html_block", "html_inline", "image"})


def _plots(message: Message) -> list[str]:
    """Their `data:` URLs. An imported chat may hold anything in their place."""
    outputs = (part.output for part in message.parts if isinstance(part, wire.IPythonPart))
    urls = (url for output in outputs if output for url in output.images or ())
    return list(filter(_IMAGE.fullmatch, urls))


def _before(message: Message) -> Iterator[str]:
    for part in message.parts:
        if isinstance(part, wire.PlanWritePart):
            yield (
                "".join(f"{todo.step}. {_literal(todo.text)}\n" for todo in part.input.plan.todos)
                + "\n"
            )
        elif isinstance(part, wire.SourcesPart):
            yield from _lead(part.output, message.text)
        elif isinstance(part, wire.McpPart):
            tool = _literal(f"{part.input.server}: {part.input.tool}")
            if part.output and part.output.error:
                yield f"{tool} gave nothing. *{_literal(part.output.error)}*\n\n"
            else:
                yield f"Used {tool}\n\n"
        elif isinstance(part, wire.IPythonPart):
            output = part.output or wire.KernelOutput()
            for language, text in (
                ("python", part.input.code),
                ("", (output.stdout or "") + (output.result or "") + (output.stderr or "")),
            ):
                if text:
                    yield f"{fenced(text.rstrip(), language)}\n\n"
            if isinstance(error := output.error, wire.Raised):
                error = f"{error.ename}: {error.evalue}"
            yield f"*{_literal(error)}*\n\n" if error else ""


def _lead(found: wire.SourcesOutput, text: str) -> Iterator[str]:
    finding, said = found.finding, found.quote
    if finding and finding.line:
        yield f"**{_literal(finding.line)}**\n\n"
    if finding and finding.answer:
        yield f"> **{_literal(finding.answer)}**\n>\n"
    if said and (said.text not in text or (finding and finding.answer)):
        yield f"> {quote_label(found)}“{_literal(said.text)}” &#91;{said.n}&#93;\n\n"


def _after(message: Message) -> Iterator[str]:
    yield from (f"*Attached: {_literal(file.name)}*\n\n" for file in message.attachments or ())
    errors = (part for part in message.parts if isinstance(part, wire.ErrorPart))
    yield from (f"*{_literal(part.message)}*\n\n" for part in errors)
    yield from _notes(message)
    if message.sources:
        yield from _sources(message.sources, with_remarks=True)


def _notes(message: Message) -> Iterator[str]:
    if message.stop_reason in ("aborted", "interrupted", "length"):
        yield "*This answer is unfinished.*\n\n"
    yield from (f"*Note: {_literal(notice)}*\n\n" for notice in message.notices or ())


def _sources(found: wire.SourcesOutput, *, with_remarks: bool) -> Iterator[str]:
    if found.sources:
        yield "**Sources**\n\n"
    for source in found.sources:
        link = _literal(source.title)
        if is_web_link(source.url):
            link = f"[{link}]({quote(source.url, safe=':/?&=#%@+,;').replace('&', '&amp;')})"
        about = filter(None, (source.date, source.extent and f"read {source.extent}"))
        # Not a numbered list, which would close the gaps between the numbers.
        yield f"- &#91;{source.n}&#93; {', '.join([link, *map(_literal, about)])}\n"
        for citation in found.verdicts if with_remarks else ():
            if citation.n == source.n and (said := remarks(citation)):
                yield f"    - “{_literal(citation.claim)}” {_literal(' '.join(said))}\n"
    for citation in found.citations if with_remarks else ():
        if citation.verdict == "unknown-source":
            yield f"\nThere is no source {citation.n}: {_literal(citation.claim)}\n"


def _literal(text: str) -> str:
    return re.sub(
        r"([\\`*_<>&$]|^[#+-]|(?<=\d)[.)](?= )|(?<!\\)[\[\]])",
        lambda m: f"&#{ord(m[0])};" if m[0] in "[]<" else f"\\{m[0]}",
        " ".join(text.split()),
    )
