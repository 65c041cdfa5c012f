"""Citation chips.

Markers become tokens before Markdown is parsed, and tokens become chips after.
"""

import re
import secrets
from bisect import bisect
from collections.abc import Callable
from html import escape
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from breezed.checking.claims import claims, located_markers
from breezed.render.verdicts import LABELS, kind_of
from breezed.text.addresses import is_web_link
from breezed.text.differences import changes
from breezed_protocol import encode
from breezed_protocol.parts import Citation, Source

OPEN, CLOSE = "\u2e26", "\u2e27"  # Punctuation, so that emphasis beside a token still closes.
TOKEN = re.compile(f"{OPEN}([0-9]{{1,12}}){CLOSE}")
_OWN_FILE = re.compile(r"/api/\w+/file\?\w+=[\w%.~-]+|/s/[\w-]+")
_WORD = re.compile(r"[^\W_]")
_HALF_MARKER = re.compile(r" ?[\[【][\^\w ,;–-]{0,16}$")
QUOTE_CHARS = 700
MOST_CHIPS = 3000  # Each carries its quote. Later markers stay as they were typed.


class _Chip(NamedTuple):
    at: int
    n: int
    citation: Citation | None
    typed: str


def _touches(text: str, at: int, start: int, end: int) -> bool:
    return start <= at <= end or _WORD.search(text, min(at, end), max(at, start)) is None


def _spans(plain: str, citations: list[Citation]) -> list[tuple[int, int, Citation]]:
    """Where each claim stands in the text, given them in its order."""
    spans, start, end, previous = [], 0, 0, None
    for citation in citations:
        same = (
            previous is not None and previous.claim == citation.claim and previous.n != citation.n
        )
        if not same and (found := plain.find(citation.claim, end)) >= 0:
            start, end = found, found + len(citation.claim)
        if plain.startswith(citation.claim, start):
            spans.append((start, end, citation))
        previous = citation
    return spans


class Chips:
    def __init__(
        self, sources: list[Source], citations: list[Citation], doubts: list[Citation]
    ) -> None:
        self._sources, self._citations, self._doubts = (
            {source.n: source for source in sources},
            citations,
            doubts,
        )
        self._by_claim: dict[str, dict[int, Citation]] = {}
        for citation in citations + doubts:
            self._by_claim.setdefault(citation.claim, {})[citation.n] = citation
        self._chips: dict[str, _Chip] = {}
        self._drawn, self._corrected = 0, set[int]()
        self._without_verdict = "pending"
        # Character references can spell a token, but not guess its key.
        self._first_key = secrets.randbelow(10**11)

    def tokenised(self, text: str, *, streaming: bool) -> str:
        self._without_verdict = "pending" if streaming else "unmarked"
        text = text.replace(OPEN, "(").replace(CLOSE, ")")
        if not (self._sources or self._doubts):
            return text
        plain, markers = located_markers(_HALF_MARKER.sub("", text) if streaming else text)
        spans = _spans(plain, self._citations) + _spans(plain, self._doubts)
        chips = [
            _Chip(start + len(c.claim.rstrip(" |.!。")), c.n, c, "")
            for start, _, c in spans
            if c.added
        ]
        by_source: dict[int, list[tuple[int, int, Citation]]] = {}
        for span in sorted(spans, key=itemgetter(0)):
            by_source.setdefault(span[2].n, []).append(span)
        placed: set[tuple[int, int]] = set()
        # A table's filled cells have one marker each, and their citations are in the same order.
        cells = iter(own for own in self._citations if own.cell)
        for at, numbers, typed in markers:
            if cell := next(cells, None):
                chips.append(_Chip(at, cell.n, cell, typed))
                continue
            for n in numbers:
                if (at, n) in placed or (len(chips) >= MOST_CHIPS and n != numbers[0]):
                    continue
                placed.add((at, n))
                # Only the verdict on the marker's own sentence: the one that it is in or after,
                # else before.
                near = by_source.get(n, [])
                after = bisect(near, at, key=itemgetter(0))
                own = [
                    (start < at, c)
                    for start, end, c in near[max(0, after - 2) : after + 1]
                    if _touches(plain, at, start, end)
                ]
                verdict = (
                    max(own, key=lambda pair: (not pair[1].added, pair[0]))[1] if own else None
                )
                chips.append(_Chip(at, n, verdict, typed if n == numbers[0] else ""))
        pieces, last = [], 0
        for key, chip in enumerate(sorted(chips, key=lambda chip: chip.at), self._first_key):
            pieces += [plain[last : chip.at], f"{OPEN}{key}{CLOSE}"]
            self._chips[str(key)], last = chip, chip.at
        return "".join([*pieces, plain[last:]])

    def as_html(self, escaped: str) -> str:
        return TOKEN.sub(
            lambda token: (
                self._html(chip) + self._correction(chip)
                if (chip := self._chips.get(token[1]))
                else ""
            ),
            escaped,
        )

    def for_statements(self, lines: str) -> str:
        """What a widget states, where it is in doubt, and one chip for each source that agrees."""
        if not self._sources:
            return ""
        doubted, agreeing = [], dict[int, Citation | None]()
        for claim in claims(lines):
            verdicts = self._by_claim.get(claim.text, {})
            for n in claim.cites if not verdicts else ():
                agreeing.setdefault(n, None)
            for n, citation in verdicts.items():
                if citation.verdict != "supported" or citation.disputed:
                    doubted.append(
                        f"<li>{escape(claim.text)}{self._html(_Chip(0, n, citation, ''))}</li>"
                    )
                elif not agreeing.get(n):
                    agreeing[n] = citation
        chips = "".join(self._html(_Chip(0, n, citation, "")) for n, citation in agreeing.items())
        rows = "".join(doubted) + (f"<li>Sources{chips}</li>" if chips else "")
        return f'<ul class="verdicts">{rows}</ul>' if rows else ""

    def as_typed(self, text: str, written: Callable[[str], str] = str) -> str:
        """With its markers back, for where no chip can stand."""
        return TOKEN.sub(
            lambda token: written(chip.typed) if (chip := self._chips.get(token[1])) else "", text
        )

    def _html(self, chip: _Chip) -> str:
        n, citation = chip.n, chip.citation
        self._drawn += 1
        if self._drawn > MOST_CHIPS:
            return escape(chip.typed)
        source = self._sources.get(n)
        kind = (
            kind_of(citation) if citation else self._without_verdict if source else "unknown-source"
        )
        opening = source.passages[0] if source and source.passages else ""
        passage = (citation.quote if citation else None) or opening
        locator = (citation.locator if citation else None) or (
            _locator(source, passage) if source else ""
        )
        title = ", ".join(filter(None, (source.title, locator))) if source else "No source"
        label = ": ".join(filter(None, (LABELS[kind], citation.cause if citation else None)))
        data = {"title": title, "verdict": label, "quote": passage[:QUOTE_CHARS]}
        if citation:
            data["why"] = _why(citation)
        if citation and citation.disputed:
            kind, label = f"{kind} disputed", f"{label}, but sources disagree"
        shared = f'class="cite {kind}" aria-label="Source {n}: {escape(label)}"'
        shared += "".join(f' data-{name}="{escape(value)}"' for name, value in data.items())
        if not source or not (address := _link(source, passage, locator)):
            return f'<button type="button" {shared}>{n or "?"}</button>'
        return f'<a {shared} href="{escape(address)}" target="_blank" rel="noreferrer">{n}</a>'

    def _correction(self, chip: _Chip) -> str:
        """Beside the sentence, once: the words that would change."""
        if not (own := chip.citation) or own.decision == "dismissed" or chip.at in self._corrected:
            return ""
        if (new := own.edited.claim if own.edited else own.suggestion) is None:
            return ""
        self._corrected.add(chip.at)
        shown = []
        for change in changes(own.claim, new):
            sides = (("del", own.claim[slice(*change.old)]), ("ins", new[slice(*change.new)]))
            tagged = (
                f"<{tag}>{escape(text.strip())}</{tag}>" for tag, text in sides if text.strip()
            )
            shown.append(" ".join(tagged))
        label = "Edited" if own.edited else "Corrected" if own.decision else "Suggested"
        return f' <span class="correction">{label}: {" … ".join(shown)}</span>'


def _why(citation: Citation) -> str:
    """What the page needs to show the claim beside the source's words, as JSON."""
    disputed = [
        replace(other, quote=other.quote[:QUOTE_CHARS]) for other in citation.disputed or ()
    ]
    shown = replace(
        citation, claim=citation.claim[:QUOTE_CHARS], quote=None, disputed=disputed, edited=None
    )
    return encode(shown).decode()


def _locator(source: Source, quote: str) -> str:
    first = quote.split(" … ")[0]
    at = next((at for at, text in enumerate(source.passages) if first in text), None)
    if at is None:
        return ""
    if source.locators:
        return source.locators[at] if at < len(source.locators) else ""
    stored = re.match(r"\((page \d+)\)", source.passages[at])  # As format 1 has it.
    return stored[1] if stored else ""


def _link(source: Source, passage: str, locator: str) -> str | None:
    """The page or the file, scrolled to the passage."""
    is_ours = source.file is not None and _OWN_FILE.fullmatch(source.file)  # It may be imported.
    address = source.url.partition("#")[0] if is_web_link(source.url) else is_ours and source.file
    if not address:
        return None
    if page := re.fullmatch(r"page (\d+)", locator):
        return f"{address}#page={page[1]}"
    first = passage.split(" … ")[0]
    words = max(first.split("\n")[0].split(" | "), key=len).strip("#|- ").split()
    ends = [words] if len(words) <= 10 else [words[:5], words[-5:]]
    fragment = ",".join(quote(" ".join(end), safe="").replace("-", "%2D") for end in ends)
    return f"{address}#:~:text={fragment}" if words else address
