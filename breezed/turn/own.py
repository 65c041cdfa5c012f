"""What a turn takes from the user's folders and past chats, and what it adds to the memory."""

import trio

from breezed.evidence.pool import Candidate
from breezed.tools.search_library import relevant_files
from breezed.turn import cues
from breezed.turn.context import SessionHost, Turn
from breezed.workspace import notes

ASKED_CHARS = 1000


async def from_library(turn: Turn, question: str) -> list[Candidate]:
    """Nothing, unless the switch is on and a file bears on the question."""
    library = turn.services.library
    if not (turn.ask.library and turn.session and library.folders):
        return []
    if cues.is_small_talk(question) or cues.brings_own_text(question):
        return []
    scorer = turn.services.small.scorer("ranker", turn.cast.config.config.evidence, turn.out.notice)
    wordings = [question[:ASKED_CHARS]]
    if cues.is_follow_up(question) and (earlier := turn.history.last_question):
        wordings.insert(0, f"{earlier[:ASKED_CHARS]} {wordings[0]}")
    with turn.cast.trace.span("library"):
        for asked in wordings:
            found = await relevant_files(asked, turn.session.cwd, library, scorer, turn.out.notice)
            if found:
                return found
    return []


async def from_chats(turn: Turn, session: SessionHost) -> list[Candidate]:
    """For /recall."""
    chats = await session.past_chats(turn.text[:ASKED_CHARS])
    if not chats:
        turn.out.notice("No earlier chat has any of these words.")
    return [Candidate(chat) for chat in chats]


async def remember(turn: Turn) -> None:
    """For /remember. No model is asked."""
    await trio.to_thread.run_sync(notes.remember, turn.cast.config.config.data_dir, turn.text)
    await turn.out.text("Remembered. You can read and edit the memory in Settings.")
