"""Whether a link's words are a part of their sentence, or only name the source.

A word that is wrongly kept may cost a false alarm. One that is wrongly dropped would leave the rest
to be vouched for without it. So every doubt counts for keeping it.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from breezed.checking.claims import MARKER
from breezed.checking.drafts.lists import names_sources
from breezed.checking.drafts.traced import Edit
from breezed.patterns import regex
from breezed.text.sentences import split_sentences
from breezed.text.words import STOP_WORDS, words

NEAR_CHARS = 120
NAME_WORDS = 5
STOPS = tuple(".!?。！？।؟")

_BETWEEN = regex(r"[ ,;|·]{0,4}(?:(?:and|&) )?")
# Words that no sentence would have: none at all, an address, "source 2", or "Reuters +2".
_NO_WORDS = regex(
    r"(?i)[^\w$€£%]{0,3}(?:(?:source|link|ref)\W{0,2}\d{1,3}|https?://\S+|.+\+\d\d?)?"
)
_NUMBER = regex(r"[\[^]{0,2}(\d{1,3})\]?")
_FIGURE = regex(r"(?<![\w./])(?!(?:19|20)\d\d\b)\d")
_NAME = r"[^\W\d_a-z][^\s,:;()]{0,30}(?: [^\s,:;()]{1,30}){0,4}?(?:,? \d{4})?"
# Such as "Source:", "(see" or "(Reuters,", between a sentence and its links.
_LABEL = regex(
    rf"(?m)(?:(?<=\()|^[-*> ]{{0,4}}|(?<=[{''.join(STOPS)}] )|(?<=[.!?][\"”)] )|(?<=[。！？]))"
    r"(?P<label>(?P<word>[*_]{0,2}[^\W\d_]{2,15}(?: [^\W\d_]{2,15})?[*_]{0,2} ?[:：][*_]{0,2}) ?"
    rf"(?P<name>{_NAME}(?:,| [-–—]) )?"
    rf"|(?<=\()(?:(?:see(?: also)?|via|per|cf\.) |(?P<alone>{_NAME}), ))\Z"
)


class Link(NamedTuple):
    """A citation, in whatever form it was typed."""

    start: int
    end: int
    numbers: list[int]
    words: tuple[int, int] | None = None  # Where they are, if it has any.
    host: str = ""
    is_reference: bool = False  # Its address stands in a list.


class _Run:
    """Links that stand side by side, and what is around them."""

    def __init__(self, links: list[Link], prose: str) -> None:
        self.links, self.start, self.end = links, links[0].start, links[-1].end
        self.label = _LABEL.search(prose, max(0, self.start - NEAR_CHARS), self.start)
        self.texts = [prose[slice(*link.words)] if link.words else "" for link in links]
        if self.label and (self.label["name"] or self.label["alone"]) and not self.are_addresses:
            self.label = None
        self.opening = self.label.start("label") if self.label else self.start
        self.before = prose[max(0, self.opening - NEAR_CHARS) : self.opening].rpartition("\n")[2]
        self.after = prose[self.end : self.end + NEAR_CHARS].partition("\n")[0]
        self.numbers = list(dict.fromkeys(n for link in links for n in link.numbers))

    @property
    def are_addresses(self) -> bool:
        return all(map(_is_no_word, self.texts, self.links))

    @property
    def is_in_brackets(self) -> bool:
        """As "([Vox])" is, and "([up from 90])" is not."""
        if not (self.before.endswith("(") and self.after.startswith(")")):
            return False
        return all(
            link.is_reference
            or _is_no_word(text, link)
            or _NUMBER.fullmatch(text)
            or not (_FIGURE.search(text) or (text[0].islower() and len(text.split()) > 2))
            for link, text in zip(self.links, self.texts, strict=True)
        )

    @property
    def is_labelled(self) -> bool:
        """As "Source: [Vox]" is, and "Architect: [Ilse Quandt]" is not."""
        if not (self.label and self.label["word"]) or self.after.strip(" .*_"):
            return False
        return names_sources(self.label["word"]) or (self.are_addresses and not self.label["name"])

    def is_between_sentences(self, *, has_names: bool) -> bool:
        """Then it belongs to the one before. A link may also open the next, or be all of it."""
        before, after, text = MARKER.sub("", self.before).rstrip(), self.after, self.texts[-1]
        if self.label or not before.rstrip("\"”’')*_").endswith(STOPS):
            return False
        if after.lstrip()[:1].islower() or after[:1] in tuple(",:;'’-"):
            return False
        if self.are_addresses or all(map(_NUMBER.fullmatch, self.texts)):
            return True
        if not after.strip():
            return not text.endswith(STOPS) or text.endswith("...")
        is_a_sentences_end = len(split_sentences(f"{before} Word")) > 1
        following = after.split()[0]
        goes_on = following[0] == "(" or (following[1:2].isupper() and following[:2].isalpha())
        goes_on = goes_on and not (has_names and _is_its_site(text, self.links[-1]))
        return is_a_sentences_end and _is_a_name(text) and after[0] in " ." and not goes_on


def as_markers(links: list[Link], prose: str) -> Iterator[Edit]:
    """The edits that leave a marker for each link, and only those words that the sentence needs."""
    runs = list(_runs(links, prose))
    # Where some links name their sites between sentences, others will at the end of one.
    has_names = any(any(run.texts) and run.is_between_sentences(has_names=False) for run in runs)
    for run in runs:
        if run.is_in_brackets:
            yield _marker(prose, run.opening - 1, run.end + 1, run.numbers)
        elif run.is_labelled:
            # Several after one label are for the paragraph, and not all for its last sentence.
            numbers = run.numbers if len(run.numbers) == 1 else []
            yield _marker(prose, run.opening, run.end + len(run.after), numbers)
        elif run.is_between_sentences(has_names=has_names):
            yield _marker(prose, run.start, run.end + run.after.startswith("."), run.numbers)
        else:
            yield from _within_a_sentence(run, prose, has_names, len(links))


def _runs(links: list[Link], prose: str) -> Iterator[_Run]:
    run: list[Link] = []
    for link in links:
        if run and not _BETWEEN.fullmatch(prose, run[-1].end, link.start):
            yield _Run(run, prose)
            run = []
        run.append(link)
    if run:
        yield _Run(run, prose)


def _within_a_sentence(run: _Run, prose: str, has_names: bool, count: int) -> Iterator[Edit]:
    opens_the_line = not (run.label or any(map(str.isalpha, run.before))) and run.after.strip(" .|")
    ends_it = not run.after.lstrip()[:1].strip("|" + "".join(STOPS))
    is_whole_without = ends_it and not (run.label or STOP_WORDS & {*words(run.before)[-1:]})

    def is_dropped(link: Link, text: str) -> bool:
        if number := _NUMBER.fullmatch(text):
            is_glued = prose[link.start - 1 : link.start] not in (" ", "$", "€", "£", "(")
            return (
                is_glued or not text.isdecimal() or (is_whole_without and int(number[1]) <= count)
            )
        is_a_site = text.islower() and (_is_its_site(text, link) or text in ("source", "link"))
        is_a_name = has_names and _is_a_name(text) and _is_its_site(text, link)
        is_after_a_clause = run.before.endswith((", ", ") ")) and run.after.startswith(" ")
        if is_a_name and is_after_a_clause:
            return True
        return _is_no_word(text, link) or (is_whole_without and (is_a_site or is_a_name))

    dropped = [is_dropped(*own) for own in zip(run.links, run.texts, strict=True)]
    for link, goes in zip(run.links, dropped, strict=True):
        if link.words and (opens_the_line or not goes):
            yield Edit(link.start, link.words[0])
            yield Edit(link.words[1], link.end, _written(link.numbers))
        elif opens_the_line and link.host:  # A marker there would turn all markers round.
            yield Edit(link.start, link.end, link.host + _written(link.numbers))
        else:
            yield _marker(prose, link.start, link.end, link.numbers)
    if all(dropped):
        yield from (Edit(one.end, other.start) for one, other in pairwise(run.links))


def _is_no_word(text: str, link: Link) -> bool:
    """Whether the words are an address or a counter. "Booking.com" may be a firm."""
    is_its_host = "." in text and text.removeprefix("www.").partition("/")[0] == link.host
    return is_its_host or bool(_NO_WORDS.fullmatch(text))


def _is_a_name(text: str) -> bool:
    """As "Port News" and "survey" are, and "In 1950" and "Two people died" are not."""
    own = text.split()
    if not 0 < len(own) <= NAME_WORDS or text.endswith(STOPS) or any(map(str.isdecimal, own)):
        return False
    return len(own) == 1 or not own[-1][0].islower() or text.islower()


def _is_its_site(text: str, link: Link) -> bool:
    """Whether a word of the name is in the host, as "Times" is in nytimes.com."""
    return any(word in link.host for word in words(text) if len(word) > 2 and word != "the")


def _marker(prose: str, start: int, end: int, numbers: list[int]) -> Edit:
    return Edit(start - (prose[start - 1 : start] == " "), end, _written(numbers))


def _written(numbers: list[int]) -> str:
    return " " + "".join(f"[{n}]" for n in numbers) if numbers else ""
