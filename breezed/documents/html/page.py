"""HTML: the main text of a page, or why it has none."""

import re
from collections import Counter

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from breezed.documents import plain
from breezed.documents.document import Block, Document, Moved, Raw, Unreadable
from breezed.documents.drafts import Anchors
from breezed.documents.html.blocks import MAX_DEPTH, Flat, flatten
from breezed.documents.html.links import write_links
from breezed.documents.html.select import main_blocks
from breezed.documents.html.styles import apply_style_sheets
from breezed.documents.html.typed import typed_blocks

MAX_TAGS = 150_000
MAX_UNCLOSED = 5000  # Parsing costs the square of the depth, and no real page is nearly this deep.
EMPTY_PAGE = 100
SHORT_PAGE = (
    700  # A wall or an error page says little else. A longer text that mentions one is about it.
)
LONG_WALL = 3000
_TAG = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][\w:-]*+)([^<>]*+)", re.I | re.S)
_NEVER_NESTED = frozenset(
    """area base br col embed hr img input link meta param source track wbr
    a p li dt dd tr td th tbody option""".split()
)
_OPENS_AS_WALL = re.compile(
    r"^\W*(?:before you continue|we (?:value|care about) your privacy|we use cookies)", re.I | re.M
)
_DATES = (
    'meta[property$="published_time"], meta[itemprop="datePublished"], meta[name="date" i],'
    ' meta[name="pubdate" i],'
    'meta[name^="dc.date" i], meta[name="citation_publication_date"]'
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"(\d{4}-\d\d-\d\d)')
_EDITED_DATE = re.compile(r'"dateModified"\s*:\s*"(\d{4}-\d\d-\d\d)')
_WALLS = {
    "it needs JavaScript to show its text": (
        r"(?:enable|turn on|requires?|need to enable) javascript"
        r"|javascript (?:is|must be) (?:required|disabled|enabled)|^\W*loading\W*$"
    ),
    "it is a bot check": (
        r"checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|are you a robot"
        r"|^just a moment|^access denied|unusual traffic from"
    ),
    "it is a consent wall": (
        r"accept (?:all|(?:our |the use of )?cookies)|we (?:and our partners )?use cookies"
        r"|^before you continue|we value your privacy|cookies? (?:akzeptieren|zulassen)"
        r"|alle akzeptieren|tout accepter"
    ),
    "it says that the page was not found": (
        r"^\W*(?:error )?404\W*(?:$|(?:page )?not found)|^\W*page not found"
        r"|page (?:you (?:requested|(?:are|were) looking for) )?(?:could not be|cannot be"
        r"|was not) found"
    ),
}


# The content of <meta http-equiv="refresh">, such as: 0; url='/moved'
_REFRESH = re.compile(r"""\s*(\d{0,6})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
REFRESH_SECONDS = 10  # A longer wait is a session that times out, and no redirect.
_PROGRAM = re.compile(r"<(?:script|form|input|button|template|style)\b|\{[{%]|<\?", re.I)
SOURCE_TEXT_CHARS = 200  # A file of markup that shows less than this is there for its markup.


def read(raw: Raw) -> Document:
    own = plain.decoded(raw, raw.media_type)
    if raw.with_links:
        return replace(_with_links(own.text, raw), remarks=own.remarks)
    if not raw.is_file:
        return read_html(own.text)
    try:
        if not raw.as_source:
            least = SOURCE_TEXT_CHARS if _PROGRAM.search(own.text) else 1
            return replace(read_html(own.text, least), remarks=own.remarks)
    except Unreadable:
        pass  # The user's own file is never a wall or an empty shell: it is source code.
    source = plain.text_of(Raw(own.text.encode())).text
    return Document([plain.as_code(source)], remarks=own.remarks)


def _with_links(html: str, raw: Raw) -> Document:
    """A draft is read whole, unless it is a page that has an article amid other things."""
    tree, anchors = LexborHTMLParser(_bounded(html)), Anchors()
    notes = write_links(tree, raw.address, anchors)
    if raw.is_fragment or (raw.is_file and not tree.css_first("article, main, nav")):
        apply_style_sheets(tree)
        document = Document(typed_blocks(flatten(tree).blocks))
    else:
        document = read_html(html, tree=tree)
    return replace(document, blocks=[*document.blocks, *notes], links=anchors.urls)


def read_html(html: str, least_chars: int = 1, tree: LexborHTMLParser | None = None) -> Document:
    """Raises Unreadable for what is no source: a redirect, a wall, an error page or a shell."""
    readable = _bounded(html)
    tree = tree or LexborHTMLParser(readable)
    apply_style_sheets(tree)
    flat = flatten(tree)
    blocks = main_blocks(flat.blocks, flat.boxes) or flat.blocks
    if sum(block.size for block in blocks) < EMPTY_PAGE:
        scripted = flatten(tree, scripted=True)
        others = main_blocks(scripted.blocks, scripted.boxes) or scripted.blocks
        if sum(block.size for block in others) > SHORT_PAGE:
            flat, blocks = scripted, others
    title = " ".join((_title(tree) or _first_heading(flat)).split())[:300]
    text = "\n".join(block.text for block in blocks)
    _refuse_walls(tree, title, text)
    if len(text) < least_chars:
        has_script = tree.css_first("script, noscript")
        raise Unreadable("it needs JavaScript to show its text" if has_script else "it has no text")
    notes = []
    if len(readable) < len(html):
        notes.append("it has too many tags, so only its start was read")
    if flat.is_too_deep:
        notes.append(f"what is nested over {MAX_DEPTH} levels deep was not read")
    return Document(typed_blocks(blocks), title, _date(tree, html), notes=tuple(notes))


def every_block(html: str) -> list[Block]:
    """Of a book's chapter or an email, which have no menus to leave out."""
    # In XHTML an element may close itself. An HTML parser would read on as if within it.
    html = re.sub(r"<(title|script|style|a)\b([^<>]*)/>", r"<\1\2></\1>", html)
    return typed_blocks(flatten(LexborHTMLParser(_bounded(html))).blocks)


def _refuse_walls(tree: LexborHTMLParser, title: str, text: str) -> None:
    opening = "\n".join([title, *text.split("\n", 1)[:1]])
    if len(text) < LONG_WALL and "cookies" in text and _OPENS_AS_WALL.search(opening):
        raise Unreadable("it is a consent wall")
    if len(text) >= SHORT_PAGE:
        return
    for meta in tree.css('meta[http-equiv="refresh" i]'):
        is_for_no_script = meta.parent is not None and meta.parent.tag == "noscript"
        refresh = _REFRESH.match(meta.attributes.get("content") or "")
        if refresh and not (text and (is_for_no_script or int(refresh[1] or 0) > REFRESH_SECONDS)):
            raise Moved(refresh[2].strip())
    for reason, pattern in _WALLS.items():
        if re.search(pattern, f"{title}\n{text}", re.I | re.M):
            raise Unreadable(reason)


def _first_heading(flat: Flat) -> str:
    return next((block.text for block in flat.blocks if block.tag == "h1"), "")


def _bounded(html: str) -> str:
    """The start of a page that is too large or too deep to parse whole."""
    tags = html.count("<")
    if tags > MAX_TAGS:
        html = html[: len(html) * MAX_TAGS // tags]
    if tags > 4 * MAX_UNCLOSED:
        depth, unclosed = 0, Counter[str]()
        for tag in _TAG.finditer(html):
            name = (tag[3] or "br").lower()
            if name in _NEVER_NESTED or (unclosed["svg"] and tag[4].endswith("/")):
                continue
            step = -min(1, unclosed[name]) if tag[2] else 1
            unclosed[name] += step
            if (depth := depth + step) > MAX_UNCLOSED:
                return html[: tag.start()]
    return html


def _title(tree: LexborHTMLParser) -> str:
    social = tree.css_first('meta[property="og:title"]')
    plain = tree.css_first("head title")
    return (social.attributes.get("content") if social else None) or (plain.text() if plain else "")


def _date(tree: LexborHTMLParser, html: str) -> str:
    # A wiki's page is as old as its last edit. An article's "modified" moves with every advert.
    is_a_wiki = tree.head and tree.head.css_first('meta[name="generator"][content^="MediaWiki"]')
    if is_a_wiki and (edited := _EDITED_DATE.match(html, max(0, html.find('"dateModified"')))):
        return edited[1]
    for node in tree.head.css(_DATES) if tree.head else ():
        if found := re.match(r"\d{4}[-/]\d\d[-/]\d\d", node.attributes.get("content") or ""):
            return found[0].replace("/", "-")
    if linked := _LINKED_DATE.match(html, max(0, html.find('"datePublished"'))):
        return linked[1]
    time = (
        tree.css_first("article time[datetime], main time[datetime]") if "<time" in html else None
    )
    found = re.match(r"\d{4}-\d\d-\d\d", time.attributes.get("datetime") or "") if time else None
    return found[0] if found else ""
