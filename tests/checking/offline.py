"""The check of a whole text by wording, with no daemon."""

import trio

from breezed.checking.checker import ByWording
from breezed.checking.citations import marks_of
from breezed.checking.claims import claims
from breezed.checking.reading import Reading
from breezed_protocol.parts import SourcesOutput


def check(text, sources, add=True, question=""):
    async def run():
        readings = {source.n: Reading(source) for source in sources}
        return [
            f
            for claim in claims(text)
            for f in await marks_of(claim, readings, ByWording(), question=question, add=add)
        ]

    found = trio.run(run)
    return SourcesOutput(
        sources, *([f.citation for f in found if f.is_doubt == doubt] for doubt in (False, True))
    )
