"""Markdown. The parser only says where each block lies: its text is taken as it was written."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from breezed.documents import plain
from breezed.documents.document import Block, Code, Document, Heading, Items, Paragraph, Raw, Table
from breezed.documents.headers import padded
from breezed.documents.writing import cells_of, is_rule

_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.{0,5000}?\n---(?=\n)", re.S)
# Inline code, which is passed over, or a tag that strikes out.
_STRIKING = re.compile(r"(`[^`\n]*`)|</?(?:del|s|strike)>", re.I)
_ITEM_START = re.compile(r"\n(?=[^\S\n]*(?:[-*+]|\d{1,9}[.)])\s)")
_parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def read(raw: Raw) -> Document:
    own = plain.text_of(raw)
    blocks = blocks_of(own.text)
    title = next((b.text for b in blocks if isinstance(b, Heading) and b.level == 1), "")
    return Document(blocks, title, remarks=own.remarks)


def blocks_of(text: str) -> list[Block]:
    """The blocks of a text in Markdown, each with its first line."""
    blocks: list[Block] = []
    lines = text.split("\n")
    if front := _FRONT_MATTER.match(text):  # It would parse as a rule and a heading.
        blocks.append(Code(front[0], line=1))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tokens = _parser.parse(text)
    for at, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        first, end = token.map
        if token.type == "heading_open":
            if title := " ".join(tokens[at + 1].content.split()):
                blocks.append(Heading(_struck(title), int(token.tag[1]), line=first + 1))
        else:
            blocks.append(_block(token, "\n".join(lines[first:end]).rstrip(), first + 1))
    return blocks


def _block(token: Token, written: str, line: int) -> Block:
    if token.type == "fence":
        language = token.info.strip().partition(" ")[0]
        return Code(token.content.rstrip("\n"), language, line=line + 1)
    if token.type == "code_block" or "```" in written:  # A list or a quote may hold a sample.
        return Code(written, line=line)
    written = _struck(written)
    rows = written.split("\n")
    # People also type tables with no rule under the header.
    is_typed_table = len(rows) > 1 and all(row.strip()[:1] == "|" for row in rows)
    if token.type == "table_open" or is_typed_table:
        header, *body = [cells_of(row) for row in (rows[0], *rows[1 + is_rule(rows[1]) :])]
        return Table(header, padded(body, len(header)), line=line)
    if token.type.endswith("list_open"):
        return Items(_ITEM_START.split(written), line=line)
    return Paragraph(written, line=line)


def _struck(text: str) -> str:
    return _STRIKING.sub(lambda found: found[1] or "~~", text) if "<" in text else text
