"""Whose value a sentence or a row gives. One file often speaks of several of a table's things.

The nearest words that name one of them decide: its own, the sentence before, its headings, and
last the file's name.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from breezed.evidence.pool import Pool
from breezed.evidence.units import Kind
from breezed.library import terms
from breezed.text.words import content_stems
from breezed.turn.tables.place import Place

HEADING_CHARS = 60


class Owner(NamedTuple):
    """`named` if the unit itself names the place's thing, and `implied` if its setting does."""

    standing: Literal["named", "implied", "unknown", "another"]
    doubt: str | None = None

    @property
    def is_the_thing(self) -> bool:
        return self.standing in ("named", "implied")


def owner_of(pool: Pool, at: int, place: Place) -> Owner:
    """Of this unit of the pool."""
    if not place.thing:
        return Owner("implied")
    doubt = None
    for level, (text, is_a_heading) in enumerate(_settings(pool, at, place)):
        is_named = names(text, place.thing)
        others = [own for own in place.rivals if names(text, own) and not names(place.thing, own)]
        if is_named and not level:
            return Owner("named")
        if is_named != bool(others):
            return Owner("implied", doubt) if is_named else Owner("another")
        if is_a_heading and not (is_named or doubt) and _has_a_name(text, place):
            doubt = f"it stands under “{text[:HEADING_CHARS]}”"
    return Owner("unknown", f"the source does not say that this is of {place.thing}")


def names(text: str, thing: str) -> bool:
    """Whether a text has all the words of a thing's name, apart or run together as in a file's."""
    capitalised = " ".join(word for word in thing.split() if not word[0].islower())
    wanted = set(content_stems(capitalised or thing))
    there = set(content_stems(f"{text} {terms.indexable_name(text)}"))
    return bool(wanted) and (wanted <= there or set(content_stems("".join(thing.split()))) <= there)


def _settings(pool: Pool, at: int, place: Place) -> Iterator[tuple[str, bool]]:
    """The nearest first, each with whether it is a heading."""
    index = pool.owner[at]
    units, document = pool.by_document[index], pool.candidates[index].document
    position, unit = at - pool.first[index], pool.units[at]
    start = unit.needs if unit.needs >= 0 else position
    yield f"{units[start].text} {unit.text}", False
    if start and units[start - 1].kind is Kind.PROSE:
        yield _subject_of(units[start - 1].text, place), False
    depth = 7
    for own in reversed(units[: unit.heading + 1]):
        level = len(own.text) - len(own.text.lstrip("#"))
        if own is units[unit.heading] or (own.kind is Kind.HEADING and level < depth):
            yield own.text.lstrip("# "), True
            depth = level or depth
        elif document.size and own.kind is not Kind.HEADING:
            break  # Of a part of a file, the headings further up may be those of other parts.
    yield f"{document.title.rpartition('/')[2] if document.path else document.title}", False
    yield f"{document.title} {document.url}", False
    yield ("" if document.size else _subject_of(units[0].text, place)), False


def _subject_of(sentence: str, place: Place) -> str:
    """A sentence is about its first name, unless it leads in to what follows."""
    if sentence.rstrip().endswith(":"):
        return sentence
    words = sentence.split()
    first = next((n for n, own in enumerate(words) if own[0].isupper() and content_stems(own)), 0)
    return " ".join(words[first : first + len(place.thing.split())])


def _has_a_name(heading: str, place: Place) -> bool:
    """As "Our competitor Kelm" has. Where most words have capitals, they tell nothing."""
    words = [own for own in heading.split()[1:] if content_stems(own) and own[0].isalpha()]
    named = [own for own in words if own[0].isupper()]
    is_new = not set(content_stems(" ".join(named))) <= set(content_stems(place.query))
    return is_new and len(named) < len(words)
