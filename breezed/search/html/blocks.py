"""Flattens a page into blocks of visible text, and the boxes that hold them."""

import re
from functools import lru_cache

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_DEPTH = 200
LONE_BLOCK_CHARS = 200  # A box around one shorter block can decide nothing.

_UNREAD = frozenset(
    """script style noscript template svg math iframe object embed canvas video audio map select textarea input img
    picture source link meta dialog datalist rt rp title -comment""".split()
)
_INLINE = frozenset(
    """a span b i em strong u s small big sub sup code kbd samp var tt mark abbr cite q time font label bdi bdo ins del
    data dfn ruby wbr nobr acronym strike""".split()
)
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_SIGNS_OF_TEXT = "h1, main, article, pre, p + p + p"
_NAMED_BY_TEXT = frozenset((*_HEADINGS, "section", "dt"))
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?<![\w-])(?:font-size|opacity)\s*:\s*0(?:px|em|rem|pt|%)?\s*(?:[;!]|$)"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}",
    re.I,
)
_FADES_IN = re.compile(r"(?:opacity|visibility)\s*:[^;]*", re.I)
_HIDING_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text mw-editsection headerlink".split()
)

# What a box says it is. Chrome is seldom wrong about it; furniture often is.
CHROME, FURNITURE, COMMENTS, CONTENT, BODY = 1, 2, 3, 4, 5
_TAG_ROLES = dict.fromkeys(("nav", "footer", "menu"), CHROME) | {"main": CONTENT, "article": CONTENT}
_TAG_ROLES |= dict.fromkeys(("aside", "button", "figcaption", "form"), FURNITURE)
_ARIA_ROLES = dict.fromkeys("navigation contentinfo search dialog alertdialog menu menubar tooltip".split(), CHROME)
_ARIA_ROLES |= dict.fromkeys(("banner", "complementary", "toolbar", "button"), FURNITURE) | {"main": CONTENT}
_CHROME_WORDS = frozenset("nav navbar navigation submenu megamenu footer breadcrumb breadcrumbs dropdown".split())
_FURNITURE_WORDS = frozenset(
    """menu menus sidebar share sharing social
    related recommended recommendations promo ad ads advert advertisement sponsor sponsored cookie cookies consent gdpr
    newsletter subscribe subscription signup login popup modal pagination pager toolbar masthead skip tags caption
    credit byline bio filter filters facet facets signature trending cart drawer feedback disclaimer
    copyright btn button meta navbox noprint tooltip author banner overlay extras rating""".split()
)
_COMMENT_WORDS = frozenset(("comment", "comments", "commentlist", "disqus", "respond", "reviews"))
_BODY_NAMES = frozenset(f"{a}-{b}" for a in ("article", "entry", "post", "story") for b in ("body", "content", "text"))
_STATE_WORDS = frozenset(("has", "with", "no", "is", "tag", "category", "without"))  # As in `has-sidebar`.
_ANY_ROLE = re.compile("|".join([*_CHROME_WORDS, *_FURNITURE_WORDS, *_COMMENT_WORDS, "article|entry|post|story"]))
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


class Block(msgspec.Struct, gc=False):
    text: str
    tag: str
    size: int
    linked: int  # How many of its characters are in links.


class Box(msgspec.Struct, gc=False):
    """An element, as the range of the blocks inside it."""

    start: int
    end: int
    tag: str
    role: int
    name: str = ""


def flatten(tree: LexborHTMLParser, *, scripted: bool = False) -> tuple[list[Block], list[Box]]:
    """The blocks in order, and the boxes with children before their parents.

    `scripted` is for a page that shows nothing until a script runs: its `noscript` version is read, and so is what
    waits to fade in.
    """
    walk = _Walk(scripted)
    if tree.body:
        walk.children(tree.body, "body", 0, False)
        walk.flush("body")
    return walk.blocks, [*walk.boxes, Box(0, len(walk.blocks), "body", 0)]


@lru_cache(maxsize=2048)
def _role_by_name(names: str) -> int:
    role = 0
    for name in names.split() if _ANY_ROLE.search(names.lower()) else ():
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
        self._unread = _UNREAD - {"noscript"} if scripted else _UNREAD
        self._pieces: list[str] = []
        self._linked = 0
        self._in_pre = False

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
            if tag in self._unread or depth > MAX_DEPTH:
                continue
            if tag == "br":
                pieces.append("\n" if self._in_pre else "\x00")
                continue
            attributes = node.attributes
            if attributes and self._is_hidden(attributes):
                continue
            if tag in _INLINE or self._in_pre:
                if tag == "sup" and "reference" in (attributes.get("class") or ""):
                    continue
                self.children(node, block_tag, depth + 1, in_link or (tag == "a" and "href" in attributes))
                if tag not in _INLINE:
                    pieces.append("\n")
                elif tag in ("a", "span", "label", "time") and not self._in_pre:
                    pieces.append("\x01")
            else:
                if pieces:
                    self.flush(block_tag)
                self._box(node, tag, attributes, depth + 1, in_link)

    def _box(self, node: LexborNode, tag: str, attributes: dict[str, str | None], depth: int, in_link: bool) -> None:
        role, name = _TAG_ROLES.get(tag, 0), ""
        if attributes:
            name = attributes.get("class") or ""
            if "itemprop" in attributes:
                name = f"{name} {attributes['itemprop']}"
            named = _role_by_name(name[:300]) if name else 0
            # A heading's or a section's id repeats its words, and says nothing about the layout.
            if not named and "id" in attributes and tag not in _NAMED_BY_TEXT:
                named = _role_by_name((attributes["id"] or "")[:100])
            role = _ARIA_ROLES.get(attributes.get("role") or "") or (role if tag != "article" else 0) or named or role
        # Menus are most of a page's elements, so not walking them is most of the speed. An unclosed tag or a
        # careless name can put the whole page inside one, though.
        if role == CHROME and not self._scripted and node.css_first(_SIGNS_OF_TEXT) is None:
            return
        start, first_box = len(self.blocks), len(self.boxes)
        self._in_pre = tag == "pre"
        self.children(node, tag, depth, in_link)
        if self._pieces:
            self.flush(tag)
        self._in_pre = False
        if len(self.blocks) == start:
            return
        if tag == "tr" and self._is_data_row(start):
            cells = self.blocks[start:]
            text = " | ".join(cell.text.lstrip("# ").replace("\n", " ") for cell in cells)
            self.blocks[start:] = [Block(text, tag, len(text), sum(cell.linked for cell in cells))]
            del self.boxes[first_box:]
        if role or len(self.blocks) - start > 1 or self.blocks[start].size > LONE_BLOCK_CHARS:
            self.boxes.append(Box(start, len(self.blocks), tag, role, tag + name))

    def _is_data_row(self, start: int) -> bool:
        """Tables also lay out whole pages, and their cells are then long."""
        cells = self.blocks[start : start + 41]
        return 1 < len(cells) <= 40 and all(cell.size < 400 and cell.tag != "tr" for cell in cells)

    def _is_hidden(self, attributes: dict[str, str | None]) -> bool:
        if "hidden" in attributes and attributes["hidden"] != "until-found":
            return True
        style = attributes.get("style")
        if style and _HIDING_STYLE.search(_FADES_IN.sub("", style) if self._scripted else style):
            return True
        return not _HIDING_CLASSES.isdisjoint((attributes.get("class") or "").split())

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
            self.blocks.append(Block(_HEADINGS.get(tag, "") + text, tag, len(text), min(linked, len(text))))


# Two inline elements with no space between them, which a style sheet sets apart: `<a>Home</a><a>News</a>`.
_ABUTTING = re.compile("\x01(?<=[a-z]\x01)\x01*(?=[A-Z0-9$])")
