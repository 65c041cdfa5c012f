"""Looks a question up in the user's earlier chats, by its words and by its meaning."""

from breezed.evidence.meaning import Embedder, nearness_in_time
from breezed.evidence.pool import Candidate
from breezed.turn.context import SessionHost
from breezed.turn.output import Output

MESSAGES = 4000  # The newest so many are compared by meaning. Words find any.
NEAREST = 8
NEAR, BEHIND = 0.62, 0.08  # The least cosine, and how far it may lie behind the best.


async def from_chats(
    question: str, session: SessionHost, embedder: Embedder, out: Output
) -> list[Candidate]:
    """The earlier chats that /recall answers from."""
    embedder.prepare()
    openings = await session.past_messages(MESSAGES + 1) if embedder.is_ready else {}
    if len(openings) > MESSAGES:
        out.notice(f"Messages before the newest {MESSAGES:,} were searched only by their words.")
    keys = list(openings)
    cosines = await nearness_in_time(embedder, [(question, text) for text in openings.values()])
    floor = max(NEAR, max(cosines.values(), default=0) - BEHIND)
    nearest = sorted(cosines, key=cosines.__getitem__, reverse=True)[:NEAREST]
    chats = await session.past_chats(question, [keys[at] for at in nearest if cosines[at] >= floor])
    if not chats:
        out.notice("No earlier chat has any of these words.")
    return [Candidate(chat) for chat in chats]
