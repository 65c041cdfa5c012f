"""What the daemon and the encoders' process exchange."""

from typing import NamedTuple

import msgspec

from breezed.evidence.span import Span

DIGEST_BYTES = 8  # A stored vector's record starts with the digest of its text.


class Stored(NamedTuple):
    """A query whose rows are records of vectors."""

    database: str
    query: str
    values: tuple[bytes | int, ...]
    handicap: float = 0  # Of each vector of a key but its first.


class Load(msgspec.Struct, tag=True):
    """Have the model in this folder ready. Every other request does that too."""

    folder: str


class Score(Load):
    """For a classifier: the raw scores of each pair of texts."""

    pairs: list[tuple[str, str]]


class Match(Load):
    """For an embedder: how well each text matches each group of examples."""

    texts: list[str]
    examples: dict[str, list[str]]


class Near(Load):
    """For an embedder: how near each of the others is to a text, as `nearness`."""

    text: str
    others: list[str]


class Nearest(Load):
    """For an embedder: the stored vectors that are nearest to a text."""

    text: str
    language: str
    among: Stored
    most: int


class Read(Load):
    """For a reader: the words of each passage that best answer a question."""

    question: str
    passages: list[str]


Request = Load | Score | Match | Near | Nearest | Read


class Scores(msgspec.Struct):
    """A row for each pair or text of the request, with a score for each label."""

    rows: list[dict[str, float]] = []
    is_damaged: bool = False
    spans: list[Span] = []  # In place of rows, for a `Read`.
    nearest: dict[int, float] = {}  # And for a `Nearest`: cosines, by key.
