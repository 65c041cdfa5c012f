"""Scores the pairs of several tasks together, since each core takes a pair of its own."""

from collections.abc import Sequence
from functools import cached_property

import trio

from breezed.models.small.files import THREADS
from breezed.models.small.host import Scorer

# For each core in one call: about the longest pair. A turn that needs the models waits that long.
CORE_CHARS = 1800
KEPT_PAIRS = 500

Pair = tuple[str, str]


class Pooled:
    """A Scorer for one long job, which needs no other model and may ask the same thing twice."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._calling = scorer, trio.StrictFIFOLock()
        self._waiting: dict[Pair, None] = {}
        self._known: dict[Pair, dict[str, float]] = {}

    @property
    def is_ready(self) -> bool:
        return self._scorer.is_ready

    @cached_property
    def multilingual(self) -> "Pooled":
        return Pooled(self._scorer.multilingual)

    def prepare(self) -> None:
        self._scorer.prepare(alone=True)

    async def score(self, pairs: Sequence[Pair]) -> list[dict[str, float]] | None:
        """Whoever has the lock takes the others' pairs along."""
        while missing := [pair for pair in pairs if pair not in self._known]:
            self._waiting |= dict.fromkeys(missing)
            async with self._calling:
                if not self._waiting.keys().isdisjoint(missing) and not await self._call():
                    return None
        return [self._known[pair] for pair in pairs]

    async def _call(self) -> bool:
        taken, loads = [], [0] * THREADS
        for pair in self._waiting:
            size = sum(map(len, pair))
            fitting = (at for at, load in enumerate(loads) if not load or load + size <= CORE_CHARS)
            if (core := next(fitting, None)) is not None:
                taken.append(pair)
                loads[core] += size
        scores = await self._scorer.score(taken)
        for pair in taken:
            del self._waiting[pair]
        for pair in list(self._known)[:-KEPT_PAIRS]:
            del self._known[pair]
        self._known |= zip(taken, scores or (), strict=False)
        return bool(scores)
