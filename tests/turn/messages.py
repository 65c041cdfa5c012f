"""The labelled messages of messages.txt, and how far the Intent agrees with them."""

from pathlib import Path
from typing import NamedTuple

import trio

from breezed.store.records import Ask
from breezed.turn.intent import Setting, understand

SEARCH = "How tall is the Eiffel Tower?"
SETTINGS = {
    "": Setting(),
    "file": Setting(titles=["attached.pdf"], new_files=1),
    "topic": Setting(SEARCH, SEARCH, has_pages=True),
    "draft": Setting("Shorten this note: I am away until May.", follows_own_text=True),
}
TIMES = {"week", "month", "year"}


class Row(NamedTuple):
    before: str
    kind: str
    traits: set
    message: str

    @property
    def is_english(self):
        return not any(len(trait) == 2 for trait in self.traits)


def rows_of(path):
    lines = (line for line in path.read_text(encoding="utf-8").splitlines() if line[:1] != "#")
    cells = ([cell.strip() for cell in line.split("|", 3)] for line in lines if line)
    return [Row(a, kind, set(c.split()), text.replace("\\n", "\n")) for a, kind, c, text in cells]


ROWS = rows_of(Path(__file__).with_suffix(".txt"))


class NoEmbedder:
    is_ready = False

    def prepare(self):
        pass


class Embedder(NoEmbedder):
    """The real one, in this process."""

    is_ready = True

    def __init__(self):
        from breezed.models.small.encoder import Encoder
        from breezed.models.small.files import JOBS

        self._encoder = Encoder(JOBS["embedder"].default.folder, 2)

    async def match(self, texts, examples):
        from breezed.models.small.matching import matches

        return matches(self._encoder, texts, examples)


def intent_of(message, before="", embedder=None):
    return trio.run(understand, message, Ask(), SETTINGS[before], embedder or NoEmbedder())


def faults(row, embedder=None):
    """What is wrong with a row's Intent."""
    intent = intent_of(row.message, row.before, embedder)
    is_own_text = row.kind == "own-text"
    wrong = {
        "leaves": "private" in row.traits and bool(intent.queries or intent.is_about_its_links),
        "shown": is_own_text and (intent.kind != "own-text" or bool(intent.links)),
        "held": "plain" in row.traits and not intent.queries,
        "kind": intent.kind != row.kind,
        "follows": row.before == "topic" and intent.follows_up != ("follows" in row.traits),
        "time": "plain" in row.traits and {intent.need.recency} - {None} != row.traits & TIMES,
    }
    return {name for name, is_wrong in wrong.items() if is_wrong}
