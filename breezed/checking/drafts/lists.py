"""Finds a text's footnotes and its lists of sources, which are no claims of its own."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from breezed.checking.claims import MARKER
from breezed.checking.drafts.traced import Edit, Traced
from breezed.documents.figures import TO_PLAIN
from breezed.patterns import regex
from breezed.text.addresses import is_web_link
from breezed.web.links import typed_urls, without_urls

TITLE_CHARS = 200
SENTENCE_WORDS = 4
URL = r"(?:[^\s()<>]|\([^\s()<>]{0,200}\)){1,4000}+"
LINK = regex(
    rf"\[(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]{{0,60}}\]){{0,300}}+)\]"
    rf"\(<?(?P<url>{URL})>?(?: \"[^\"\n]{{0,300}}\")?\)"
)

_ENTRY = regex(
    r"[ \t>]*+(?P<bullet>[-*+•] +)?"
    r"(?:\[(?P<note>\^)?(?P<label>[^\[\]\n]{1,60})\](?:(?P<colon>:)|(?![(\[]))"
    r"|(?P<number>\d{1,3})(?:[.)] | (?=https?://))|(?P<raised>[⁰¹²³⁴-⁹]{1,3}))?\s*(?P<rest>.*)"
)
# Such a list may hold titles alone, which only its heading tells from statements.
_HEADING = regex(
    r"\W{0,8}(?:\d{1,2}\. )?(?:(?:key|main|cited|my) )?"
    r"(?:sources?|references?|citations?|(?:foot|end)notes|links|works cited|bibliography"
    r"|further reading|quellen?|literatur|einzelnachweise|références|fuentes|referencias"
    r"|fontes|referências|fonti|bronnen|källor|kilder|źródła|kaynaklar|источники|джерела"
    r"|المصادر|स्रोत|출처|出典|来源|参考(?:文献|资料)?)(?: (?:used|cited|and \w+(?: \w+)?))?\W{0,8}",
    re.I,
)
_FULL_STOP = regex(r"[^\W_][.。]\s*$")
_ENDS_A_SENTENCE = regex(r"[.!?。][\s()]{0,6}$")
_REFERENCE = regex(r"(?:[(,] ?|\. )(?:1[5-9]|20)\d\d[a-z]?[).,]")  # "Quandt, I. (1998). Towers."
_THE_SAME = regex(r"(?i)(?:ibid|id|ebd|ebenda)\b[^a-z]{0,3}(?:(?:pp?|S|at)\b.{0,20})?[\d\W]*")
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
        label = entry["label"] or entry["number"] or (entry["raised"] or "").translate(TO_PLAIN)
        return label.lower()

    @property
    def is_only_links(self) -> bool:
        """Whether it has no words but those of its links, which make no sentence either."""
        rest = self.entry["rest"]
        if not self.urls or any(map(str.isalnum, without_urls(LINK.sub("", rest)))):
            return False
        return not _FULL_STOP.search(without_urls(LINK.sub(lambda link: link["words"], rest)))

    @property
    def is_headline(self) -> bool:
        """Whether its one link may as well be a statement as a title."""
        link = LINK.fullmatch(self.entry["rest"].strip())
        return bool(link and not self.label and len(link["words"].split()) > SENTENCE_WORDS)

    @property
    def is_definition(self) -> bool:
        entry = self.entry
        if entry["note"] or entry["raised"]:
            return bool(entry["colon"] or self.urls)
        if entry["colon"]:
            return self.label.isdecimal() or entry["rest"].lstrip("<").startswith("http")
        return bool(entry["label"] and self.label.isdecimal() and self.urls)

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def is_statement(self) -> bool:
        """Whether it reads as prose. "Sources" may as well head a section on vitamin C."""
        rest = self.entry["rest"].strip()
        unlinked = LINK.sub("", rest)
        if MARKER.search(unlinked):
            return True
        is_titled = rest.lstrip("*_").startswith("[") or _ENDS_IN_AN_ADDRESS.search(rest[-4000:])
        if self.label or is_titled or _REFERENCE.search(unlinked):
            return False
        return len(unlinked.split()) >= SENTENCE_WORDS and bool(_ENDS_A_SENTENCE.search(unlinked))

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
            own = Listed(origin, line.label, line.urls, _title(line.entry["rest"]))
            if listed and not own.urls and _THE_SAME.fullmatch(own.title):
                own = own._replace(urls=listed[-1].urls, title=listed[-1].title)
            listed.append(own)
    cuts = (Edit(lines[at].start, lines[at].start + len(lines[at].text)) for at in taken)
    return draft.edited(cuts), listed


def addresses_in(text: str) -> list[str]:
    """Those of its links, and those that are typed out."""
    linked = [link["url"] for link in LINK.finditer(text) if is_web_link(link["url"])]
    typed = typed_urls(_DOI.sub("https://doi.org/", LINK.sub(" ", text)))
    return list(dict.fromkeys([*linked, *typed]))


def names_sources(heading: str) -> bool:
    """Whether a heading or a label is such as "Sources:"."""
    return _HEADING.fullmatch(heading.strip()[:100]) is not None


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
        is_cited = line.entry["number"] in cited and not MARKER.search(line.text)
        is_cited = is_cited and bool(_ENDS_IN_AN_ADDRESS.search(line.text[-4000:]))
        is_apart = line.is_only_links and (line.is_item or not follows_prose)
        if names_sources(line.text):
            end = _end_of_list(lines, at + 1)
            yield from range(at, end) if end > at + 1 else ()
        elif line.is_definition or is_cited or (is_apart and not line.is_headline):
            yield at
        elif line.entry["label"] in cited and _has_its_address_below(lines, at):
            end = at + 2
            yield from (at, at + 1)


def _has_its_address_below(lines: list[_Line], at: int) -> bool:
    return any(own.is_only_links and not own.is_item for own in lines[at + 1 : at + 2])


def _end_of_list(lines: list[_Line], start: int) -> int:
    """Where the list under a heading ends. It is `start` if what stands there is none."""
    end, entries = start, list[_Line]()
    for at in range(start, len(lines)):
        line = lines[at]
        if not line.text.strip():
            continue
        if line.text.startswith("#") or not line.text.strip("-*_ ") or line.is_statement:
            break
        if entries and not _goes_on(entries[0], line, is_next=at == end):
            break
        entries.append(line)
        end = at + 1
    is_last = not any(line.text.strip("-*_ ") for line in lines[end : end + 50])
    return end if is_last or any(line.urls for line in entries) else start


def _goes_on(first: _Line, line: _Line, *, is_next: bool) -> bool:
    """Whether a line is of the list that began so."""
    if line.indent < first.indent:
        return False
    if line.is_item or line.is_only_links:
        return first.is_item or line.is_only_links or is_next
    is_alike = bool(line.urls) and not (first.is_item or first.is_only_links)
    return is_next or is_alike


def _is_heading(line: _Line) -> bool:
    return not (line.urls or line.is_item) and names_sources(line.text)


def _title(rest: str) -> str:
    words = without_urls(LINK.sub(lambda link: link["words"], rest))
    return " ".join(words.split()).strip(' "*_<>,:;.-–—')[:TITLE_CHARS]
