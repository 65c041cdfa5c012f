"""What the daemon and the encoders' process exchange."""

import msgspec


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


Request = Load | Score | Match | Near


class Scores(msgspec.Struct):
    """A row for each pair or text of the request, with a score for each label."""

    rows: list[dict[str, float]] = []
    is_damaged: bool = False
