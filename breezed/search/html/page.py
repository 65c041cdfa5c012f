import re

import msgspec
from selectolax.lexbor import LexborHTMLParser

from breezed.errors import UpstreamError
from breezed.search.html.blocks import flatten
from breezed.search.html.select import main_blocks

MAX_TAGS = 150_000
MAX_UNCLOSED = 5000  # Parsing costs the square of the depth, and no real page is nearly this deep.
EMPTY_PAGE = 100
SHORT_PAGE = 700  # A wall or an error page says little else. A longer text that mentions one is about it.
_NESTING = re.compile(r"<(/?)(?:div|section|article|ul|ol|dl|blockquote|table|span|b|i|font|center|main|nav)\b", re.I)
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
    title, date = _title(tree), _date(tree, html)
    text = _text(tree, scripted=False)
    if len(text) < EMPTY_PAGE and len(other := _text(tree, scripted=True)) > SHORT_PAGE:
        text = other
    if len(text) < SHORT_PAGE:
        for reason, pattern in _WALLS.items():
            if re.search(pattern, f"{title}\n{text}", re.I | re.M):
                raise UpstreamError(reason)
    if not text:
        raise UpstreamError(
            "it needs JavaScript to show its text" if tree.css_first("script, noscript") else "it has no text"
        )
    return Page(title, text, date)


def _text(tree: LexborHTMLParser, *, scripted: bool) -> str:
    blocks, boxes = flatten(tree, scripted=scripted)
    return "\n".join(block.text for block in main_blocks(blocks, boxes) or blocks)


def _bounded(html: str) -> str:
    tags = html.count("<")
    if tags > MAX_TAGS:
        html = html[: len(html) * MAX_TAGS // tags]
    if tags > 4 * MAX_UNCLOSED:
        depth = 0
        for tag in _NESTING.finditer(html):
            depth = max(0, depth - 1) if tag[1] else depth + 1
            if depth > MAX_UNCLOSED:
                return html[: tag.start()]
    return html


def _title(tree: LexborHTMLParser) -> str:
    social = tree.css_first('meta[property="og:title"]')
    plain = tree.css_first("head title") or tree.css_first("h1")
    title = (social.attributes.get("content") if social else None) or (plain.text() if plain else "")
    return " ".join(title.split())[:300]


def _date(tree: LexborHTMLParser, html: str) -> str:
    for node in tree.head.css(_DATES) if tree.head else ():
        if found := re.match(r"\d{4}[-/]\d\d[-/]\d\d", node.attributes.get("content") or ""):
            return found[0].replace("/", "-")
    if linked := _LINKED_DATE.match(html, max(0, html.find('"datePublished"'))):
        return linked[1]
    time = tree.css_first("article time[datetime], main time[datetime]") if "<time" in html else None
    found = re.match(r"\d{4}-\d\d-\d\d", time.attributes.get("datetime") or "") if time else None
    return found[0] if found else ""
