"""What the model's process asks of an engine."""

from collections.abc import Iterator
from typing import Protocol

from breezed.models.base import Call
from breezed.models.builtin.wire import Event

TEMPERATURE = 0.2
REPETITION_PENALTY = 1.05
# Left to choose, a small model can write spaces without end.
COMPACT_JSON = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Engine(Protocol):
    def reply(self, call: Call) -> Iterator[Event | None]:
        """The last is an `end` or an `error`. None is only a chance to stop."""
        ...
