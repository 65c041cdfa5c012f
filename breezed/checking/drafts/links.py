"""Writes each citation of a text from elsewhere as a marker such as [1]."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from breezed.checking.claims import MARKER, numbers_in
from breezed.checking.drafts.lists import LINK, without_lists
from breezed.checking.drafts.numbering import Cited, Numbering
from breezed.checking.drafts.placing import Link, as_markers
from breezed.checking.drafts.tidying import tidied
from breezed.checking.drafts.traced import Edit, Traced
from breezed.documents.figures import TO_PLAIN
from breezed.patterns import regex
from breezed.text.addresses import is_web_link
from breezed.web.links import page_key, typed_urls

_CITATION = regex(
    rf"{LINK.pattern}|\[(?P<shown>[^\[\]\n^]{{1,300}})(?<!\[\d)(?<!\[\d\d)(?<!\[\d\d\d)\]"
    r"\[(?P<reference>[^\[\]\n^]{0,60})\]"
    r"|\[(?P<note>\^|(?:web|page|file):)?(?P<label>[^\[\]\n]{1,60})\]"
    r"|(?P<angle><)?(?P<bare>(?:https?://|(?<![\w./@])www\.)[^\s<>\0]{1,4000})(?(angle)>)"
)
_RAISED = regex(
    r"(?:(?<=\d{4})|(?<![\d⁰¹²³⁴-⁹⁻]))(?<!\b[ms])(?<!\b[ckm]m)(?<!\bft)(?<!\dm)"
    r"[⁰¹²³⁴-⁹]{1,3}(?:[,˒ ][⁰¹²³⁴-⁹]{1,3}){0,20}"
)
# Gemini's reports lose the raising of their numbers: "It was built in stone.3 Its lamp…"
_AFTER_A_STOP = regex(
    r"(?:[^\W\d_]|[%)”\"*]|\b(?:1[5-9]|20)\d\d(?=\.\d{1,3}(?: [A-Z]|\s*$)))"
    r"(?<!\b[pv])(?<!\bNo)(?<!\bFig)[.,;:!?][”\")*]{0,3}(?P<n>\d{1,3})(?=[\s|]|$)",
    re.M,
)
_AFTER_A_WORD = regex(r"[a-z]{4}(?P<n>\d{1,3})(?=[.,;:](?:\s|$))")
_BLANK_LINES = regex(r"(?<=\n\n)\n+")


class Marked(NamedTuple):
    """A text as it is checked."""

    draft: Traced
    cited: dict[int, Cited]  # By number, the sources besides those that were given.


def with_markers(text: str, given: Sequence[Cited] = ()) -> Marked:
    """The text without its lists of sources, and with a marker for each link and footnote."""
    draft, listed = without_lists(tidied(text))
    typed = {n for own in MARKER.finditer(LINK.sub("", draft.prose)) for n in numbers_in(own[1])}
    numbering = Numbering(given, listed, typed)
    if not typed and numbering.labels:
        draft = _with_brackets(draft, numbering)
    edits = as_markers(list(_links(draft, numbering)), draft.prose)
    for entry in listed:  # Those that no sentence cites may bear any out.
        numbering.of_entry(entry)
    return Marked(draft.edited(edits).sub(_BLANK_LINES, "").stripped(), numbering.cited)


def _with_brackets(draft: Traced, numbering: Numbering) -> Traced:
    """For a text that cites its list by raised numbers, or by such as were raised once."""
    labels = numbering.labels

    def bracketed(raised: re.Match[str]) -> str:
        numbers = re.findall(r"\d+", raised[0].translate(TO_PLAIN))
        return "".join(f"[{n}]" for n in numbers) if set(numbers) <= set(labels) else raised[0]

    if (bracketed_draft := draft.sub(_RAISED, bracketed)) is not draft:
        return bracketed_draft
    prose = LINK.sub(lambda link: "\0" * len(link[0]), draft.prose)
    found = [own for own in _AFTER_A_STOP.finditer(prose) if own["n"] in labels]
    found += [own for own in _AFTER_A_WORD.finditer(prose) if own["n"] in labels] if found else []
    return draft.edited(Edit(*own.span("n"), f"[{own['n']}]") for own in found)


def _links(draft: Traced, numbering: Numbering) -> Iterator[Link]:
    at = origin = 0
    while found := _CITATION.search(draft.prose, at):
        (start, end), at = found.span(), found.end()
        origin = max(origin, draft.origins[start])
        if url := found["url"]:
            numbers = [numbering.of_url(url)] if is_web_link(url) else []
            yield Link(start, end, numbers, found.span("words"), page_key(url).partition("/")[0])
        elif found["bare"]:
            if not (urls := typed_urls(found["bare"])) or urls[0].endswith("//"):
                continue
            url = urls[0]
            typed = len(url) - (0 if url in found["bare"] else len("https://"))
            at = end if found["angle"] else start + typed
            yield Link(start, at, [numbering.of_url(url)], host=page_key(url).partition("/")[0])
        elif found["shown"]:
            if numbers := numbering.of_label(found["reference"] or found["shown"], origin):
                yield Link(start, end, numbers, found.span("shown"), is_reference=True)
            else:
                at = start + 1
        elif marker := MARKER.fullmatch(found[0]):
            own = (numbering.of_label(str(n), origin) or [n] for n in numbers_in(marker[1]))
            if (numbers := [n for some in own for n in some]) != numbers_in(marker[1]):
                yield Link(start, end, numbers)
        elif (numbers := numbering.of_label(found["label"], origin)) or found["note"]:
            yield Link(start, end, numbers, None if found["note"] else found.span("label"))
