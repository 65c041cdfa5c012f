"""Writes each citation of a text from elsewhere as a marker such as [1]."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from breezed.checking.claims import MARKER, numbers_in
from breezed.checking.drafts.lists import (
    LINK,
    LOWERED,
    is_web_address,
    names_sources,
    without_lists,
)
from breezed.checking.drafts.numbering import Cited, Numbering
from breezed.checking.drafts.tidying import tidied
from breezed.checking.drafts.traced import Edit, Traced
from breezed.patterns import regex
from breezed.text.sentences import split_sentences
from breezed.text.words import STOP_WORDS, words
from breezed.web.links import page_key, typed_urls

NEAR_CHARS = 80
NAME_WORDS = 3  # A link of more words that ends in a full stop is a sentence.

_CITATION = regex(
    rf"{LINK.pattern}|\[(?P<shown>[^\[\]\n^]{{1,300}})(?<!\[\d)(?<!\[\d\d)(?<!\[\d\d\d)\]"
    r"\[(?P<reference>[^\[\]\n^]{0,60})\]"
    r"|\[(?P<note>\^|(?:web|page|file):)?(?P<label>[^\[\]\n]{1,60})\]"
    r"|(?P<angle><)?(?P<bare>(?:https?://|(?<![\w./@])www\.)[^\s<>\0]{1,4000})(?(angle)>)"
)
# A link's words that only name the source, and are no part of the sentence.
_ONLY_A_NAME = regex(
    r"\W{0,3}(?:\d{1,3}|(?:source|link|ref)\W{0,2}\d{0,3}|[\w.-]+\.[a-z]{2,6}(?:[:/]\S*)?"
    r"|https?://\S+|.{1,80}\+\d{1,2})?\W{0,3}",
    re.I,
)
_BETWEEN = regex(r"[ ,;|·]{0,4}(?:(?:and|&) )?")
_STOPS = ".!?。！？।؟"
# Such as "Source:" or "(see", between a sentence and its links.
_LABEL = regex(
    rf"(?:(?<=\()|^[-*> ]{{0,4}}|(?<=[{_STOPS}] )|(?<=[{_STOPS}][\"”)] )|(?<=[。！？]))"
    r"(?P<label>[*_]{0,2}[^\W\d_]{2,15}(?: [^\W\d_]{2,15})?[*_]{0,2} ?[:：][*_]{0,2} ?"
    r"|(?<=\()(?:see(?: also)?|via|per|cf\.) )$",
    re.M,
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


class _Link(NamedTuple):
    start: int
    end: int
    numbers: list[int]
    words: tuple[int, int] | None = None  # Where they are, if it has any that may have to stay.
    host: str = ""


def with_markers(text: str, given: Sequence[Cited] = ()) -> Marked:
    """The text without its lists of sources, and with a marker for each link and footnote."""
    draft, listed = without_lists(tidied(text))
    typed = {n for own in MARKER.finditer(LINK.sub("", draft.prose)) for n in numbers_in(own[1])}
    numbering = Numbering(given, listed, typed)
    if not typed and numbering.labels:
        draft = _with_brackets(draft, numbering)
    links = list(_links(draft, numbering))
    edits = [edit for run in _runs(links, draft.prose) for edit in _as_markers(run, draft.prose)]
    for entry in listed:  # Those that no sentence cites may bear any out.
        numbering.of_entry(entry)
    return Marked(draft.edited(edits).sub(_BLANK_LINES, "").stripped(), numbering.cited)


def _with_brackets(draft: Traced, numbering: Numbering) -> Traced:
    """For a text that cites its list by raised numbers, or by such as were raised once."""
    labels = numbering.labels

    def bracketed(raised: re.Match[str]) -> str:
        numbers = re.findall(r"\d+", raised[0].translate(LOWERED))
        return "".join(f"[{n}]" for n in numbers) if set(numbers) <= set(labels) else raised[0]

    if (bracketed_draft := draft.sub(_RAISED, bracketed)) is not draft:
        return bracketed_draft
    prose = LINK.sub(lambda link: "\0" * len(link[0]), draft.prose)
    found = [own for own in _AFTER_A_STOP.finditer(prose) if own["n"] in labels]
    found += [own for own in _AFTER_A_WORD.finditer(prose) if own["n"] in labels] if found else []
    return draft.edited(Edit(*own.span("n"), f"[{own['n']}]") for own in found)


def _links(draft: Traced, numbering: Numbering) -> Iterator[_Link]:
    at = origin = 0
    while found := _CITATION.search(draft.prose, at):
        (start, end), at = found.span(), found.end()
        origin = max(origin, draft.origins[start])
        if url := found["url"]:
            numbers = [numbering.of_url(url)] if is_web_address(url) else []
            yield _Link(start, end, numbers, found.span("words"), page_key(url).partition("/")[0])
        elif found["bare"]:
            url = typed_urls(found["bare"])[0]
            typed = len(url) - (0 if url in found["bare"] else len("https://"))
            at = end if found["angle"] else start + typed
            yield _Link(start, at, [numbering.of_url(url)], host=page_key(url).partition("/")[0])
        elif found["shown"]:
            if numbers := numbering.of_label(found["reference"] or found["shown"], origin):
                yield _Link(start, end, numbers, found.span("shown"))
            else:
                at = start + 1
        elif marker := MARKER.fullmatch(found[0]):
            own = (numbering.of_label(str(n), origin) or [n] for n in numbers_in(marker[1]))
            if (numbers := [n for some in own for n in some]) != numbers_in(marker[1]):
                yield _Link(start, end, numbers)
        elif (numbers := numbering.of_label(found["label"], origin)) or found["note"]:
            yield _Link(start, end, numbers, None if found["note"] else found.span("label"))


def _runs(links: list[_Link], prose: str) -> Iterator[list[_Link]]:
    """Links that stand side by side."""
    run: list[_Link] = []
    for link in links:
        if run and not _BETWEEN.fullmatch(prose, run[-1].end, link.start):
            yield run
            run = []
        run.append(link)
    if run:
        yield run


def _as_markers(run: list[_Link], prose: str) -> Iterator[Edit]:
    start, end = run[0].start, run[-1].end
    label = _LABEL.search(prose, max(0, start - NEAR_CHARS), start)
    opening = label.start("label") if label else start
    before = prose[max(0, opening - NEAR_CHARS) : opening].rpartition("\n")[2]
    after = prose[end : end + NEAR_CHARS].partition("\n")[0]
    numbers = list(dict.fromkeys(n for link in run for n in link.numbers))
    texts = [prose[slice(*link.words)] if link.words else "" for link in run]
    are_names = not any(map(_states_a_figure, texts))
    if before.endswith("(") and after.startswith(")") and are_names:
        yield _marker(prose, opening - 1, end + 1, numbers)
    elif label and not after.strip(" .*_") and are_names and _cites(label["label"], run, texts):
        # Several after one label are for the paragraph, and not all for its last sentence.
        yield _marker(prose, opening, end + len(after), numbers if len(numbers) == 1 else [])
    elif not label and _stands_between_sentences(before, texts[-1], after):
        yield _marker(prose, start, end + after.startswith("."), numbers)
    else:
        opens_the_line = not (label or any(map(str.isalpha, before))) and after.strip(" .|")
        for link, text in zip(run, texts, strict=True):
            ends_a_clause = link is not run[-1] or not after[:2].strip()[:1].isalnum()
            is_a_name = _ONLY_A_NAME.fullmatch(text) or (
                ends_a_clause and _is_its_site(text, link.host, before)
            )
            is_a_figure = text.isdecimal() and not ends_a_clause and before.endswith(" ")
            if link.words and (opens_the_line or is_a_figure or not is_a_name):
                yield Edit(link.start, link.words[0])
                yield Edit(link.words[1], link.end, _written(link.numbers))
            elif opens_the_line and link.host:  # A marker there would turn all markers round.
                yield Edit(link.start, link.end, link.host + _written(link.numbers))
            else:
                yield _marker(prose, link.start, link.end, link.numbers)
    if len(run) > 1 and all(_ONLY_A_NAME.fullmatch(text) for text in texts):
        yield from (Edit(a.end, b.start) for a, b in pairwise(run))


def _marker(prose: str, start: int, end: int, numbers: list[int]) -> Edit:
    return Edit(start - (prose[start - 1 : start] == " "), end, _written(numbers))


def _written(numbers: list[int]) -> str:
    return " " + "".join(f"[{n}]" for n in numbers) if numbers else ""


def _states_a_figure(text: str) -> bool:
    """As "260 passengers" does, and "Port News 2024" does not."""
    opens_with_one = re.match(r"\W{0,2}\d[\d.,]*(?:%| ?[a-z])", text)
    return bool(opens_with_one) and not _ONLY_A_NAME.fullmatch(text)


def _cites(label: str, run: list[_Link], texts: list[str]) -> bool:
    """Whether these are like "Source: [Vox]", and not like "Architect: [Ilse Quandt]"."""
    sites = zip(texts, run, strict=True)
    are_sites = all(_ONLY_A_NAME.fullmatch(t) or _is_its_site(t, link.host) for t, link in sites)
    return are_sites or names_sources(label)


def _is_its_site(text: str, host: str, before: str = "") -> bool:
    """Whether the link's words are its site's name, and the sentence is whole without them."""
    is_needed = STOP_WORDS.intersection(words(before)[-1:])
    return len(name := "".join(words(text))) > 2 and name in host.split(".") and not is_needed


def _stands_between_sentences(before: str, text: str, after: str) -> bool:
    """A link there belongs to the sentence before it, unless it opens the next."""
    before = MARKER.sub("", before).rstrip()
    if not before.rstrip("\"”’')*_").endswith(tuple(_STOPS)) or text.endswith(tuple(_STOPS)):
        return False
    if len(split_sentences(f"{before} Word")) < 2 and not (
        _ONLY_A_NAME.fullmatch(text) or not after
    ):
        return False
    if after.startswith("."):
        return len(text.split()) <= NAME_WORDS
    goes_on = after.lstrip()[:1].islower() or after[:1] in (",", ":", ";", "'", "’", "-")
    return not goes_on
