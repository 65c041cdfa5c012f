"""Finds a text's footnotes and its lists of sources, which are no claims of its own."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from breezed.checking.claims import MARKER
from breezed.checking.drafts.traced import Edit, Traced
from breezed.documents.figures import RAISED
from breezed.patterns import regex
from breezed.web.links import typed_urls, without_urls

TITLE_CHARS = 200
URL = r"(?:[^\s()<>]|\([^\s()<>]{0,200}\)){1,4000}+"
LINK = regex(
    rf"\[(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]{{0,60}}\]){{0,300}}+)\]"
    rf"\(<?(?P<url>{URL})>?(?: \"[^\"\n]{{0,300}}\")?\)"
)
LOWERED = str.maketrans(RAISED[:10], "0123456789")

_ENTRY = regex(
    r"[ \t>]*+(?P<bullet>[-*+•] +)?"
    r"(?:\[(?P<note>\^)?(?P<label>[^\[\]\n]{1,60})\](?:(?P<colon>:)|(?![(\[]))"
    r"|(?P<number>\d{1,3})(?:[.)] | (?=https?://))|(?P<raised>[⁰¹²³⁴-⁹]{1,3}))?\s*(?P<rest>.*)"
)
# Such a list may hold titles alone, which only its heading tells from statements.
_HEADING = regex(
    r"\W{0,8}(?:\d{1,2}\. )?(?:(?:key|main|cited|further|my) )?"
    r"(?:sources?|references?|citations?|(?:foot|end)notes|links|works cited|bibliography|reading"
    r"|quellen?|literatur|einzelnachweise|références|fuentes|referencias|fontes|referências|fonti"
    r"|bronnen|källor|kilder|źródła|kaynaklar|источники|джерела|المصادر|स्रोत|출처|出典|来源"
    r"|参考(?:文献|资料)?)(?: (?:used|cited|and \w+(?: \w+)?))?\W{0,8}",
    re.I,
)
_FULL_STOP = regex(r"[^\W_][.。]\s*$")
_DOI = regex(r"\bdoi: ?(?=10\.\d{4})", re.I)
_ENDS_IN_AN_ADDRESS = regex(r"://\S*+\s*$")


class Listed(NamedTuple):
    """A footnote, or an entry of a list of sources."""

    at: int  # Where it was typed.
    label: str  # What the text calls it, such as "2". Empty if nothing.
    urls: list[str]
    title: str


class _Line(NamedTuple):
    start: int
    text: str
    entry: re.Match[str]
    urls: list[str]

    @property
    def label(self) -> str:
        entry = self.entry
        if (link := LINK.fullmatch(entry["rest"].strip())) and link["words"].isdecimal():
            return link["words"]
        label = entry["label"] or entry["number"] or (entry["raised"] or "").translate(LOWERED)
        return label.lower()

    @property
    def is_only_links(self) -> bool:
        """Whether it has no words but those of its links, which make no sentence either."""
        rest = self.entry["rest"]
        if not self.urls or any(map(str.isalnum, without_urls(LINK.sub("", rest)))):
            return False
        return not _FULL_STOP.search(without_urls(LINK.sub(lambda link: link["words"], rest)))

    @property
    def is_definition(self) -> bool:
        entry = self.entry
        if entry["note"] or entry["raised"]:
            return bool(entry["colon"] or self.urls)
        if entry["colon"]:
            return self.label.isdecimal() or entry["rest"].lstrip("<").startswith("http")
        return bool(entry["label"] and self.label.isdecimal() and self.urls)

    @property
    def is_item(self) -> bool:
        return bool(self.label or self.entry["bullet"])


def without_lists(draft: Traced) -> tuple[Traced, list[Listed]]:
    """The text less its lists of sources, and their entries."""
    texts = draft.prose.split("\n")
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    lines = [_line(start, text) for start, text in zip(starts, texts, strict=False)]
    taken = set(_list_lines(lines, draft.prose))
    listed: list[Listed] = []
    for at in sorted(taken):
        line = lines[at]
        if not line.text.strip() or _is_heading(line):
            continue
        goes_on = at - 1 in taken and listed and not listed[-1].urls and not line.is_item
        if goes_on and line.urls and lines[at - 1].text.strip():  # The address under its title.
            listed[-1] = listed[-1]._replace(urls=line.urls)
        else:
            origin = max(draft.origins[line.start : line.start + len(line.text)])
            listed.append(Listed(origin, line.label, line.urls, _title(line.entry["rest"])))
    cuts = (Edit(lines[at].start, lines[at].start + len(lines[at].text)) for at in taken)
    return draft.edited(cuts), listed


def addresses_in(text: str) -> list[str]:
    """Those of its links, and those that are typed out."""
    linked = [link["url"] for link in LINK.finditer(text) if is_web_address(link["url"])]
    typed = typed_urls(_DOI.sub("https://doi.org/", LINK.sub(" ", text)))
    return list(dict.fromkeys([*linked, *typed]))


def names_sources(heading: str) -> bool:
    """Whether a heading or a label is such as "Sources:"."""
    return _HEADING.fullmatch(heading.strip()[:100]) is not None


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _line(start: int, text: str) -> _Line:
    entry = _ENTRY.match(text)
    assert entry
    return _Line(start, text, entry, addresses_in(entry["rest"]))


def _list_lines(lines: list[_Line], prose: str) -> Iterator[int]:
    cited = {
        number for marker in MARKER.finditer(prose) for number in re.findall(r"\d+", marker[1])
    }
    end = 0
    for at, line in enumerate(lines):
        if at < end:
            continue
        follows_prose = at > 0 and lines[at - 1].text.strip() and not lines[at - 1].urls
        # "3. Title, URL" is an ordinary item, unless the text cites a [3].
        is_cited = line.entry["number"] in cited and _ENDS_IN_AN_ADDRESS.search(line.text[-4000:])
        if names_sources(line.text):
            end = _end_of_list(lines, at + 1)
            yield from range(at, end) if end > at + 1 else ()
        elif (
            line.is_definition
            or (is_cited and not MARKER.search(line.text))
            or (line.is_only_links and (line.is_item or not follows_prose))
        ):
            yield at


def _end_of_list(lines: list[_Line], start: int) -> int:
    """Where the list under a heading ends. It is `start` if what stands there is none."""
    end, is_first_block = start, True
    for at in range(start, len(lines)):
        line = lines[at]
        if not line.text.strip():
            is_first_block = is_first_block and end == start
        elif line.text.startswith("#") or not line.text.strip("-*_ "):
            break
        elif line.urls or line.is_item or (is_first_block and not line.text.rstrip().endswith(".")):
            end = at + 1
        else:
            break
    entries = [line for line in lines[start:end] if line.text.strip()]
    # "Sources" may as well head a section on where vitamin C is found.
    if any(MARKER.search(LINK.sub("", line.entry["rest"])) for line in entries):
        return start
    is_last = not any(line.text.strip("-*_ ") for line in lines[end : end + 50])
    return end if is_last or any(line.urls for line in entries) else start


def _is_heading(line: _Line) -> bool:
    return not (line.urls or line.is_item) and names_sources(line.text)


def _title(rest: str) -> str:
    words = without_urls(LINK.sub(lambda link: link["words"], rest))
    return " ".join(words.split()).strip(' "*_<>,:;.-–—')[:TITLE_CHARS]
