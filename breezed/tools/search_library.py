"""Looks a question up in the user's folders.

No model is offered this: it is local and cheap, so every question is looked up, and a model with
tools is never to see what it finds.
"""

from collections.abc import Callable

from msgspec.structs import replace

from breezed.errors import Unavailable
from breezed.evidence.pool import Candidate
from breezed.evidence.rerank import Scorer
from breezed.library.host import Library
from breezed.text.language import is_english

# Of a question's words, weighted by their rarity, in one passage and its file's name.
ENOUGH_SHARE = 0.55
WORTH_A_LOOK_SHARE = 0.2  # From here on the reranker may let it in,
LOOKED_AT = 4  # for this many files,
RELEVANT = 0.0  # if it gives at least this score.
CHARS = 1200


async def relevant_files(
    question: str, cwd: str | None, library: Library, scorer: Scorer, tell: Callable[[str], None]
) -> list[Candidate]:
    """Only those that bear on the question well enough to be sources."""
    try:
        found = await library.search(question, cwd)
    except Unavailable as error:
        tell(f"Your folders were not searched. {error}")
        return []
    if library.trouble:
        tell(f"Your library may be out of date: {library.trouble}.")
    elif library.pending > 1:
        tell(f"{library.pending:,} files of your library have not been read yet.")
    elif scans := library.pending_scans:
        tell(f"Your library's scans and photos are still being recognised: {scans:,} to go.")
    passing = {at for at, share in enumerate(found.shares) if share >= ENOUGH_SHARE}
    doubtful = [
        at for at, share in enumerate(found.shares[:LOOKED_AT]) if share >= WORTH_A_LOOK_SHARE
    ]
    doubtful = [at for at in doubtful if at not in passing]
    if doubtful and is_english(question):
        scores = await scorer.score([(question, found.best[at][:CHARS]) for at in doubtful]) or []
        passing |= {
            at for at, own in zip(doubtful, scores, strict=False) if [*own.values()][-1] > RELEVANT
        }
    top = max((found.candidates[at].weight for at in passing), default=1)
    return [
        replace(found.candidates[at], weight=found.candidates[at].weight / top)
        for at in sorted(passing)
    ]
