"""Flattens a page into blocks of visible text, and the boxes that hold them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from breezed.documents.html.tables import Cell, Grid

MAX_DEPTH = 200  # The walk takes up to four calls for a level, and Python allows a thousand calls.
CELL_CHARS = 400  # Tables also lay out whole pages, and their cells are then longer than this,
HEADED_CELL_CHARS = 3000  # but those have no header.
LONE_BLOCK_CHARS = 200  # A box around one shorter block can decide nothing.

_UNREAD = frozenset(
    """script style noscript template svg math iframe object embed canvas video audio
    map select textarea input img picture source link meta dialog datalist rt rp title
    -comment""".split()
)
_INLINE = frozenset(
    """a span b i em strong u s small big sub sup code kbd samp var tt mark abbr cite q
    time font label bdi bdo ins del data dfn ruby wbr nobr acronym strike""".split()
)
_HEADINGS = tuple(f"h{level}" for level in range(1, 7))
_STRUCK = frozenset(("del", "s", "strike"))
_OPENS_AN_ITEM = frozenset(("li", "p", "div"))
_EXPONENT = re.compile(r"[-−]?\d{1,3}")
_SIGNS_OF_TEXT = "h1, main, article, pre, p + p + p"
_NAMED_BY_TEXT = frozenset((*_HEADINGS, "section", "dt"))
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?<![\w-])(?:font-size"
    r"|opacity)\s*:\s*0(?:px|em|rem|pt|%)?\s*(?:[;!]|$)"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}",
    re.I,
)
_FADES_IN = re.compile(r"(?:opacity|visibility)\s*:[^;]*", re.I)
_HIDING_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text mw-editsection headerlink".split()
)

# What a box says it is. Chrome is seldom wrong about it; furniture often is.
CHROME, FURNITURE, COMMENTS, CONTENT, BODY = 1, 2, 3, 4, 5
_TAG_ROLES = dict.fromkeys(("nav", "footer", "menu"), CHROME) | {
    "main": CONTENT,
    "article": CONTENT,
}
_TAG_ROLES |= dict.fromkeys(("aside", "button", "figcaption", "form"), FURNITURE)
_ARIA_ROLES = dict.fromkeys(
    "navigation contentinfo search dialog alertdialog menu menubar tooltip".split(), CHROME
)
_ARIA_ROLES |= dict.fromkeys(("banner", "complementary", "toolbar", "button"), FURNITURE) | {
    "main": CONTENT
}
_CHROME_WORDS = frozenset(
    "nav navbar navigation submenu megamenu footer breadcrumb breadcrumbs dropdown".split()
)
_FURNITURE_WORDS = frozenset(
    """menu menus sidebar share sharing social related recommended recommendations promo
    ad ads advert advertisement sponsor sponsored cookie cookies consent gdpr newsletter
    subscribe subscription signup login popup modal pagination pager toolbar masthead
    skip tags caption credit byline bio filter filters facet facets signature trending
    cart drawer feedback disclaimer copyright btn button meta navbox noprint tooltip
    author banner overlay extras rating""".split()
)
_COMMENT_WORDS = frozenset(("comment", "comments", "commentlist", "disqus", "respond", "reviews"))
_BODY_NAMES = frozenset(
    f"{a}-{b}" for a in ("article", "entry", "post", "story") for b in ("body", "content", "text")
)
_STATE_WORDS = frozenset(
    ("has", "with", "no", "is", "tag", "category", "without")
)  # As in `has-sidebar`.
_ROLE_WORDS = frozenset(
    (*_CHROME_WORDS, *_FURNITURE_WORDS, *_COMMENT_WORDS, "article", "entry", "post", "story")
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class Block(msgspec.Struct, gc=False):
    text: str
    tag: str
    size: int
    linked: int  # How many of its characters are in links.
    marker: str = ""  # The bullet or number of a list's item.
    grid: Grid | None = None  # The table of which it is a row,
    cells: list[str] | None = None  # and its cells, unless it is a part of the header.


class Box(msgspec.Struct, gc=False):
    """An element, as the range of the blocks inside it."""

    start: int
    end: int
    tag: str
    role: int
    name: str = ""


class Flat(NamedTuple):
    blocks: list[Block]  # In order.
    boxes: list[Box]  # Children before their parents.
    is_too_deep: bool


def flatten(tree: LexborHTMLParser, *, scripted: bool = False) -> Flat:
    """All that the page shows.

    `scripted` is for a page that shows nothing until a script runs: its `noscript` version is read,
    and so is what waits to fade in.
    """
    walk = _Walk(scripted)
    if tree.body:
        walk.children(tree.body, "body", 0, False)
        walk.flush("body")
    return Flat(walk.blocks, [*walk.boxes, Box(0, len(walk.blocks), "body", 0)], walk.is_too_deep)


@lru_cache(maxsize=8192)
def _role_by_name(names: str) -> int:
    if _ROLE_WORDS.isdisjoint(map(str.lower, _NAME_WORD.findall(names))):
        return 0
    role = 0
    for name in names.split():
        parts = [part.lower() for part in _NAME_WORD.findall(name)]
        if "[" in name or ":" in name or not _STATE_WORDS.isdisjoint(parts):
            continue
        if not _CHROME_WORDS.isdisjoint(parts):
            return CHROME if {"body", "content", "page"}.isdisjoint(parts) else FURNITURE
        if not _FURNITURE_WORDS.isdisjoint(parts):
            return FURNITURE
        if not _COMMENT_WORDS.isdisjoint(parts):
            role = COMMENTS
        elif not role and "-".join(parts[-2:]) in _BODY_NAMES:
            role = BODY
    return role


class _Walk:
    def __init__(self, scripted: bool) -> None:
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        self._scripted = scripted
        self._looks = cache(_looks)  # A page repeats its few classes. Freed with the page.
        self._unread = _UNREAD - {"noscript"} if scripted else _UNREAD
        self._pieces: list[str] = []
        self._linked = 0
        self._in_pre = False
        self.is_too_deep = False
        self._grid = Grid()
        self._cells: list[Cell] = []  # Of the row that is being walked.
        self._lists: list[int | None] = []  # For each open list its next number, if it has numbers.

    def children(self, parent: LexborNode, block_tag: str, depth: int, in_link: bool) -> None:
        pieces = self._pieces
        for node in parent.iter(include_text=True):
            tag = node.tag or "-comment"
            if tag == "-text":
                text = node.text_content or " "
                if pieces or self._in_pre or not text.isspace():
                    pieces.append(text)
                    if in_link:
                        self._linked += len(text.strip())
                continue
            if tag in self._unread:
                continue
            if depth > MAX_DEPTH:
                self.is_too_deep = True
                continue
            if tag == "br":
                pieces.append("\n" if self._in_pre else "\x00")
                continue
            attributes = node.attributes
            is_struck = False
            if attributes:
                is_hidden, is_struck = self._looks(
                    attributes.get("class"), attributes.get("style"), self._scripted
                )
                if is_hidden or attributes.get("hidden", "until-found") != "until-found":
                    continue
            if tag in _INLINE or self._in_pre:
                if tag == "sup" and "reference" in (attributes.get("class") or ""):
                    continue
                if tag == "sup" and pieces and _is_exponent(pieces[-1], node):
                    pieces.append("^")
                is_struck = is_struck or tag in _STRUCK
                if is_struck:
                    pieces.append("~~")
                is_link = in_link or (tag == "a" and "href" in attributes)
                self.children(node, block_tag, depth + 1, is_link)
                if is_struck:
                    _close_strike(pieces)
                if tag not in _INLINE:
                    pieces.append("\n")
                elif tag in ("a", "span", "label", "time") and not self._in_pre:
                    pieces.append("\x01")
            else:
                if pieces:
                    self.flush(block_tag)
                start = len(self.blocks)
                self._box(node, tag, attributes, depth + 1, in_link)
                for block in self.blocks[start:] if is_struck else ():
                    block.text = f"~~{block.text}~~"

    def _box(
        self,
        node: LexborNode,
        tag: str,
        attributes: dict[str, str | None],
        depth: int,
        in_link: bool,
    ) -> None:
        role, name = _TAG_ROLES.get(tag, 0), ""
        if attributes:
            name = attributes.get("class") or ""
            if "itemprop" in attributes:
                name = f"{name} {attributes['itemprop']}"
            named = _role_by_name(name[:300]) if name else 0
            # A heading's or a section's id repeats its words, and says nothing about the layout.
            if not named and "id" in attributes and tag not in _NAMED_BY_TEXT:
                named = _role_by_name((attributes["id"] or "")[:100])
            role = (
                _ARIA_ROLES.get(attributes.get("role") or "")
                or (role if tag != "article" else 0)
                or named
                or role
            )
        # Menus are most of a page's elements, so not walking them is most of the speed. An unclosed
        # tag or a careless name can put the whole page inside one, though.
        if role == CHROME and not self._scripted and node.css_first(_SIGNS_OF_TEXT) is None:
            return
        start = len(self.blocks)
        if tag in _STRUCTURED:
            _STRUCTURED[tag](self, node, tag, depth, in_link)
        else:
            self._inside(node, tag, depth, in_link)
        if len(self.blocks) == start:
            return
        if role or len(self.blocks) - start > 1 or self.blocks[start].size > LONE_BLOCK_CHARS:
            self.boxes.append(Box(start, len(self.blocks), tag, role, tag + name))

    def _inside(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        self._in_pre = tag == "pre"
        self.children(node, tag, depth, in_link)
        if self._pieces:
            self.flush(tag)
        self._in_pre = False

    def _list(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        self._lists.append(_count(node, "start") if tag == "ol" else None)
        self._inside(node, tag, depth, in_link)
        self._lists.pop()

    def _item(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        start, number = len(self.blocks), self._lists[-1] if self._lists else None
        self._inside(node, tag, depth, in_link)
        if number is not None:
            self._lists[-1] = number + 1
        first = self.blocks[start] if len(self.blocks) > start else None
        if first and first.tag in _OPENS_AN_ITEM and not first.marker:
            bullet = "- " if number is None else f"{number}. "
            first.marker = "  " * (len(self._lists) - 1) + bullet

    def _table(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        outer = self._grid, self._cells
        self._grid = Grid()
        self._inside(node, tag, depth, in_link)
        self._grid, self._cells = outer

    def _table_part(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        start, self._grid.in_head = len(self.blocks), tag == "thead"
        self._inside(node, tag, depth, in_link)
        self._grid.in_head = False
        if tag == "caption":
            self._grid.title = " ".join(block.text for block in self.blocks[start:])
            for block in self.blocks[start:]:
                block.grid = self._grid

    def _cell(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        start = len(self.blocks)
        self._inside(node, tag, depth, in_link)
        text = " ".join(block.text for block in self.blocks[start:]).replace("\n", " ")
        if _is_struck(node.attributes.get("class"), node.attributes.get("style")):
            text = f"~~{text}~~"
        self._cells.append(
            Cell(text, tag == "th", _count(node, "colspan"), _count(node, "rowspan"))
        )

    def _row(self, node: LexborNode, tag: str, depth: int, in_link: bool) -> None:
        start, first_box, grid = len(self.blocks), len(self.boxes), self._grid
        cells = self._cells = []
        self._inside(node, tag, depth, in_link)
        inner = self.blocks[start:]
        longest = HEADED_CELL_CHARS if grid.header_rows else CELL_CHARS
        holds_layout = any(block.grid or block.tag == "pre" for block in inner)
        is_alone = len(cells) == 1 and not (grid.header_rows or grid.has_body or cells[0].is_header)
        if not cells or holds_layout or is_alone or any(len(c.text) > longest for c in cells):
            return
        row, is_header = grid.add(cells)
        if inner:
            text, linked = " | ".join(row), sum(block.linked for block in inner)
            body = None if is_header else row
            self.blocks[start:] = [Block(text, tag, len(text), linked, grid=grid, cells=body)]
            del self.boxes[first_box:]

    def flush(self, tag: str) -> None:
        raw = "".join(self._pieces)
        self._pieces.clear()
        linked, self._linked = self._linked, 0
        if "\x01" in raw:
            raw = _ABUTTING.sub(" ", raw).replace("\x01", "")
        if self._in_pre:
            text = raw.strip("\n").rstrip()
        elif "\x00" in raw:
            text = "\n".join(filter(None, (" ".join(line.split()) for line in raw.split("\x00"))))
        else:
            text = " ".join(raw.split())
        if text:
            self.blocks.append(Block(text, tag, len(text), min(linked, len(text))))


_STRUCTURED = {
    "ul": _Walk._list,
    "ol": _Walk._list,
    "li": _Walk._item,
    "table": _Walk._table,
    "thead": _Walk._table_part,
    "caption": _Walk._table_part,
    "tr": _Walk._row,
    "td": _Walk._cell,
    "th": _Walk._cell,
}


def _count(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 9 else 1


def _looks(names: str | None, style: str | None, scripted: bool) -> tuple[bool, bool]:
    """Whether an element of these classes and this style is hidden, and whether it is struck."""
    if style and _HIDING_STYLE.search(_FADES_IN.sub("", style) if scripted else style):
        return True, False
    return not _HIDING_CLASSES.isdisjoint((names or "").split()), _is_struck(names, style)


def _is_struck(names: str | None, style: str | None) -> bool:
    return "line-through" in (style or "") or "line-through" in (names or "")


def _close_strike(pieces: list[str]) -> None:
    if pieces and pieces[-1] == "~~":  # It was empty.
        pieces.pop()
    elif pieces:
        pieces.append("~~")


def _is_exponent(before: str, raised: LexborNode) -> bool:
    """10<sup>6</sup> is not 106, and nor is 10 with a sixth footnote."""
    return before[-1:].isdigit() and _EXPONENT.fullmatch(raised.text()) is not None


# Two inline elements with no space between them, which a style sheet sets apart:
# `<a>Home</a><a>News</a>`.
_ABUTTING = re.compile("\x01(?<=[a-z]\x01)\x01*(?=[A-Z0-9$])")
