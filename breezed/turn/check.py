"""Step 4: check each sentence against its sources. The model's text is never altered."""

import contextlib
from collections.abc import AsyncIterator

import trio

from breezed.checking.check import check
from breezed.checking.claims import MARKER
from breezed.turn.cast import Cast
from breezed.turn.output import Output
from breezed_protocol.parts import Source, SourcesOutput


class Check:
    def __init__(self, out: Output) -> None:
        self._out = out
        self.sources: list[Source] = []
        self.result = SourcesOutput([], [])

    async def against(self, sources: list[Source]) -> None:
        """Show the sources that the model is about to be given."""
        self.sources = sources
        if sources:
            await self._out.sources(SourcesOutput(sources, []))


@contextlib.asynccontextmanager
async def checking(out: Output, cast: Cast, earlier: list[Source]) -> AsyncIterator[Check]:
    """Check what is written inside this block. With no new sources, [1] means an `earlier` one."""
    checked = Check(out)
    yield checked
    text, add = out.draft.text, bool(checked.sources)
    if add or (earlier and MARKER.search(text)):
        with cast.trace.span("check"):
            checked.result = await trio.to_thread.run_sync(
                lambda: check(text, checked.sources or earlier, add=add), abandon_on_cancel=True
            )
        if add or checked.result.citations:
            await out.sources(checked.result)
