"""The rows and the columns that a message asks for, as far as its shape tells."""

import re
from itertools import dropwhile

from breezed.text.words import content_stems, fold
from breezed.turn.intent import cues, lists, questions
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
    # With no opening, its first word may as well be an order. Years or files speak against that.
    shaped = cues.FACTS_OF.fullmatch(facts) if is_large and not _columns(after) else None
    is_asked = shaped and (shaped["opening"] or grid.folder is not None or lists.years_in(message))
    is_ordered = cues.A_TABLE.search(message) and not _states_something(" ".join(grid.columns))
    return grid if is_asked or is_ordered else None


def _parsed(message: str) -> tuple[Grid, str]:
    """The grid, and the message with a gap for each list that went into its rows."""
    asked = " ".join(message[: lists.MOST_CHARS].split())
    if files := cues.EACH_FILE.search(asked):
        rest = _without(asked, [files.span()])
        return Grid((), _columns(rest), folder=(files["folder"] or "").strip(" \"'“”")), rest
    years = lists.years_in(asked)
    names = lists.things_in(asked, years)
    rest = _without(asked, [(own.start, own.end) for own in (names, years) if own])
    columns, (things, times) = _columns(rest), (own.items if own else [] for own in (names, years))
    if len(columns) == 1 and things[1:] and times:
        return Grid(tuple(things), tuple(f"{columns[0]} {year}" for year in times)), rest
    rows = [f"{thing} {year}" for thing in things for year in times] or things or times
    return Grid(tuple(rows), columns), rest


def may_be_private(message: str) -> bool:
    """Whether it tells of its writer, or states something, and does not only ask."""
    # The "me" of "Make me a table" tells nothing.
    rest = cues.A_TABLE.sub("", questions.without_courtesy(message), count=1).strip(": ")
    return questions.is_personal(rest) or _states_something(rest)


def _states_something(text: str) -> bool:
    return not questions.opens_a_question(text) and cues.FINITE_VERB.search(text) is not None


def _without(asked: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        asked = asked[:start] + _GAP + asked[end:]
    return cues.A_TABLE.sub(_GAP, asked)


def _columns(rest: str) -> tuple[str, ...]:
    """The things that are listed in what is left, without the words that lead up to them."""
    phrases = (own for part in re.split(f"[{_GAP}:?]", rest) for own in lists.items_of(part))
    trimmed = (_trimmed(_trimmed(own.strip(" .!").split())[::-1])[::-1] for own in phrases)
    named = (" ".join(words) for words in trimmed)
    return tuple(dict.fromkeys(own for own in named if own and not own.isdecimal()))


def _trimmed(words: list[str]) -> list[str]:
    def says_nothing(word: str) -> bool:
        return not content_stems(word) or cues.ORDERS_A_TABLE.fullmatch(fold(word)) is not None

    return list(dropwhile(says_nothing, words))
