"""Formulas, as MathML."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from breezed.checking.claims import prose_and_code

MAX_CHARS = 2000
BLOCK_LINES = 60
# A single $ is a price unless it hugs its formula, is not followed by a digit, and holds no running
# text.
_FORMULA = re.compile(
    r"\$\$(?P<block>[^$]{1,2000})\$\$|\\\[(?P<bracket>(?:(?!(?<!\\)\\\[).){1,2000}?)\\\]"
    r"|\\\((?P<paren>(?:(?!\\\().){1,2000}?)\\\)"
    r"|\$(?P<dollar>(?![\s$]|[\d.,]+[kKMB]?(?:[*_/–-]*\$"
    r"|[*_]*[\s,;)\u2e26]+[A-Za-z(\u2e26]{2}))[^$\n]{0,300}[^\s$\\(])\$(?!\w)",
    re.S,
)
_ROW = re.compile(r"^\|.*", re.M)
_TAGS = frozenset(
    """math mrow mi mn mo mtext mspace ms mfrac msqrt mroot mstyle mpadded mphantom
    menclose msub msup msubsup munder mover munderover mtable mtr mtd""".split()
)
_ATTRIBUTES = frozenset(
    "display displaystyle mathvariant stretchy fence form accent linethickness columnalign"
    " minsize maxsize width notation".split()
)


_BLOCK = re.compile(
    r"[ \t]*(?:\$\$(?P<a>[^$]{1,2000})\$\$|\\\[(?P<b>.{1,2000}?)\\\]"
    r"|(?P<c>\\begin\{(?P<name>\w+\*?)\}.{1,2000}?\\end\{(?P=name)\}))[ \t]*(?=\n|\Z)",
    re.S,
)


def with_bars_named(text: str) -> str:
    """In a table's row, the bars of `$|x|$` would end the cell."""

    def named(formula: re.Match[str]) -> str:
        is_two_cells = formula["dollar"] and (" | " in formula[0] or formula[0][1].isdigit())
        if is_two_cells and "\\" not in formula[0]:
            return formula[0]
        return re.sub(r"(?<!\\)\|", r"\\vert{}", formula[0])

    def in_row(row: re.Match[str]) -> str:
        return _FORMULA.sub(named, row[0])

    if "|" not in text:
        return text
    pieces, outside = [], ""
    for prose, code, is_block in prose_and_code(text):
        outside += prose
        if is_block or not code:
            pieces += [_ROW.sub(in_row, outside), code]
            outside = ""
        else:
            outside += code
    return "".join(pieces)


def block_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, which may well begin with what looks like a bullet."""
    if not state.src.startswith(
        ("$$", "\\[", "\\begin{"), state.bMarks[start] + state.tShift[start]
    ):
        return False
    found = _BLOCK.match(
        state.getLines(start, min(end, start + BLOCK_LINES), state.blkIndent, False)
    )
    if not found or not (found["c"] or "\n" in found[0]):
        return False
    if not silent:
        token, state.line = state.push("fence", "", 0), start + found[0].count("\n") + 1
        token.content, token.info = found["a"] or found["b"] or found["c"], "math"
        token.map = [start, state.line]
    return True


def inline_rule(state: StateInline, silent: bool) -> bool:
    found = (
        _FORMULA.match(state.src, state.pos, state.posMax)
        if state.src[state.pos] in "$\\"
        else None
    )
    if not found or not found.lastgroup:
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.content, token.info = (
            found[found.lastgroup],
            "block" if found.lastgroup in ("block", "bracket") else "inline",
        )
    state.pos = found.end()
    return True


def mathml(latex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    known = re.sub(r"(?<=\{)(?:aligned|align)(?=\})", "align*", latex)  # The one that it lines up.
    try:
        drawn = _serialised(convert_to_element(known[:MAX_CHARS], display=display))
    except Exception:  # The converter has no common base class for "this is not LaTeX".
        return f"<code>{escape(latex)}</code>"
    # A wide one scrolls, so the keyboard must reach it.
    return drawn.replace("<math", '<math tabindex="0"', 1) if display == "block" else drawn


def _serialised(element: Element) -> str:
    """The converter passes text through unescaped and knows \\href, so only known tags and
    attributes are written.
    """
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES
    )
    inside = escape(unescape(element.text or "")) + "".join(map(_serialised, element))
    return f"<{tag}{attributes}>{inside}</{tag}>"
