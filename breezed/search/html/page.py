import re
from collections import Counter

import msgspec
from selectolax.lexbor import LexborHTMLParser

from breezed.errors import UpstreamError
from breezed.search.html.blocks import flatten
from breezed.search.html.select import main_blocks
from breezed.search.html.styles import apply_style_sheets

MAX_TAGS = 150_000
MAX_UNCLOSED = 5000  # Parsing costs the square of the depth, and no real page is nearly this deep.
EMPTY_PAGE = 100
SHORT_PAGE = 700  # A wall or an error page says little else. A longer text that mentions one is about it.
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
    'meta[property$="published_time"], meta[itemprop="datePublished"], meta[name="date" i], meta[name="pubdate" i],'
    'meta[name^="dc.date" i], meta[name="citation_publication_date"]'
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"(\d{4}-\d\d-\d\d)')
_WALLS = {
    "it needs JavaScript to show its text": r"(?:enable|turn on|requires?|need to enable) javascript"
    r"|javascript (?:is|must be) (?:required|disabled|enabled)|^\W*loading\W*$",
    "it is a bot check": r"checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|are you a robot"
    r"|^just a moment|^access denied|unusual traffic from",
    "it is a consent wall": r"accept (?:all|(?:our |the use of )?cookies)|we (?:and our partners )?use cookies"
    r"|^before you continue|we value your privacy|cookies? (?:akzeptieren|zulassen)|alle akzeptieren|tout accepter",
    "it says that the page was not found": r"^\W*(?:error )?404\W*(?:$|(?:page )?not found)|^\W*page not found"
    r"|page (?:you (?:requested|(?:are|were) looking for) )?(?:could not be|cannot be|was not) found",
}


class Page(msgspec.Struct, frozen=True):
    title: str
    text: str
    date: str


def read_html(html: str) -> Page:
    tree = LexborHTMLParser(_bounded(html))
    apply_style_sheets(tree)
    text, heading = _text(tree, scripted=False)
    if len(text) < EMPTY_PAGE and len((other := _text(tree, scripted=True))[0]) > SHORT_PAGE:
        text, heading = other
    title, date = " ".join((_title(tree) or heading).split())[:300], _date(tree, html)
    opening = "\n".join([title, *text.split("\n", 1)[:1]])
    if len(text) < LONG_WALL and "cookies" in text and _OPENS_AS_WALL.search(opening):
        raise UpstreamError("it is a consent wall")
    if len(text) < SHORT_PAGE:
        for reason, pattern in _WALLS.items():
            if re.search(pattern, f"{title}\n{text}", re.I | re.M):
                raise UpstreamError(reason)
    if not text:
        raise UpstreamError(
            "it needs JavaScript to show its text" if tree.css_first("script, noscript") else "it has no text"
        )
    return Page(title, text, date)


def _text(tree: LexborHTMLParser, *, scripted: bool) -> tuple[str, str]:
    """The main text, and the first top heading that is visible."""
    blocks, boxes = flatten(tree, scripted=scripted)
    heading = next((block.text.removeprefix("# ") for block in blocks if block.tag == "h1"), "")
    return "\n".join(block.text for block in main_blocks(blocks, boxes) or blocks), heading


def _bounded(html: str) -> str:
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
    for node in tree.head.css(_DATES) if tree.head else ():
        if found := re.match(r"\d{4}[-/]\d\d[-/]\d\d", node.attributes.get("content") or ""):
            return found[0].replace("/", "-")
    if linked := _LINKED_DATE.match(html, max(0, html.find('"datePublished"'))):
        return linked[1]
    time = tree.css_first("article time[datetime], main time[datetime]") if "<time" in html else None
    found = re.match(r"\d{4}-\d\d-\d\d", time.attributes.get("datetime") or "") if time else None
    return found[0] if found else ""
