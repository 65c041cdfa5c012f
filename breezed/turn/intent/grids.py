"""The rows and the columns that a message asks for, as far as its shape tells."""

import re
from itertools import dropwhile

from breezed.text.words import content_stems, fold
from breezed.turn.intent import cues, lists
from breezed.turn.intent.result import Grid

# Unasked, a table takes this many things and cells. Less is as well said in a sentence or two.
LEAST_THINGS, LEAST_CELLS = 2, 6
COLUMN_WORDS = 6  # A longer one is a clause of a question, and not the name of a fact.
_GAP = "\n"


def grid_in(message: str) -> Grid:
    """Either list is empty where the message does not show it."""
    return _parsed(message)[0]


def table_in(message: str) -> Grid | None:
    """The grid of a message that is best answered by one, though the user chose no table.

    It must ask for a table, or be nothing but "these facts of these things".
    """
    grid, rest = _parsed(message)
    is_plain = all(len(column.split()) <= COLUMN_WORDS for column in grid.columns)
    has_rows = grid.folder is not None or len(grid.rows) >= LEAST_THINGS
    if not (grid.columns and has_rows and is_plain) or cues.DRAWING.search(message):
        return None
    facts, _, after = rest.partition(_GAP)
    is_large = (
        len(grid.columns) > 1 and (len(grid.rows) or LEAST_CELLS) * len(grid.columns) >= LEAST_CELLS
    )
    has_the_shape = is_large and cues.FACTS_OF.fullmatch(facts) and not content_stems(after)
    return grid if has_the_shape or cues.A_TABLE.search(message) else None


def _parsed(message: str) -> tuple[Grid, str]:
    """The grid, and the message with a gap for each list that went into its rows."""
    asked = " ".join(message[: lists.MOST_CHARS].split())
    if files := cues.EACH_FILE.search(asked):
        rest = _without(asked, [files.span()])
        return Grid((), _columns(rest), folder=(files["folder"] or "").strip(" \"'“”")), rest
    years = lists.years_in(asked)
    names = max(reversed(lists.names_in(asked)), key=lambda own: len(own.items), default=None)
    rest = _without(asked, [(own.start, own.end) for own in (names, years) if own])
    columns, (things, times) = _columns(rest), (own.items if own else [] for own in (names, years))
    if len(columns) == 1 and things[1:] and times:
        return Grid(tuple(things), tuple(f"{columns[0]} {year}" for year in times)), rest
    rows = [f"{thing} {year}" for thing in things for year in times] or things or times
    return Grid(tuple(rows), columns), rest


def without_the_order(message: str) -> str:
    """The "me" of "Make me a table" tells nothing of its writer."""
    return cues.A_TABLE.sub("", message[: lists.MOST_CHARS]) + message[lists.MOST_CHARS :]


def _without(asked: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        asked = asked[:start] + _GAP + asked[end:]
    return cues.A_TABLE.sub(_GAP, asked)


def _columns(rest: str) -> tuple[str, ...]:
    """The things that are listed in what is left, without the words that lead up to them."""
    phrases = (own for part in re.split(f"[{_GAP}:?]", rest) for own in lists.items_of(part))
    trimmed = (_trimmed(_trimmed(own.strip(" .!").split())[::-1])[::-1] for own in phrases)
    return tuple(dict.fromkeys(" ".join(words) for words in trimmed if words))


def _trimmed(words: list[str]) -> list[str]:
    def says_nothing(word: str) -> bool:
        return not content_stems(word) or cues.ORDERS_A_TABLE.fullmatch(fold(word)) is not None

    return list(dropwhile(says_nothing, words))
