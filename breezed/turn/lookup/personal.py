"""What is the user's own in a turn: folders, servers, past chats and the memory."""

import trio

from breezed.errors import BreezedError
from breezed.evidence.pool import Candidate
from breezed.tools import from_servers
from breezed.tools.base import Tool
from breezed.tools.search_library import relevant_files
from breezed.turn import cues, setup
from breezed.turn.context import SessionHost, Turn
from breezed.workspace import notes

ASKED_CHARS = 1000
MOST_TOOLS = 8


async def from_library(turn: Turn, question: str) -> list[Candidate]:
    """Nothing, unless the switch is on and a file bears on the question."""
    library = turn.services.library
    if not (turn.ask.library and turn.session and library.folders):
        return []
    if cues.is_small_talk(question) or cues.brings_own_text(question):
        return []
    scorer = setup.ranking_model(turn)
    wordings = [question[:ASKED_CHARS]]
    if cues.is_follow_up(question) and (earlier := turn.history.last_question):
        wordings.insert(0, f"{earlier[:ASKED_CHARS]} {wordings[0]}")
    with turn.roles.trace.span("library"):
        for asked in wordings:
            found = await relevant_files(asked, turn.session.cwd, library, scorer, turn.out.notice)
            if found:
                return found
    return []


async def server_tools(turn: Turn) -> list[Tool]:
    """Those of the user's MCP servers. With a small model or many tools, only the few that fit."""
    ask = turn.ask
    if not (turn.session and turn.roles.config.mcp_servers) or ask.is_remote or ask.mode != "agent":
        return []
    if ask.forced_query or cues.is_small_talk(turn.text):
        return []
    tools = await from_servers.offered(turn.services.mcp, turn.out.notice)
    asked = turn.text[:ASKED_CHARS]
    try:
        is_terse = (await turn.roles.model("acquire")).profile.is_terse
    except BreezedError:
        is_terse = False  # The lookup meets the same failure, and tells of it.
    if is_terse:
        return from_servers.fitting(tools, asked, most=1, least_shared=3)
    if cues.is_follow_up(asked):
        asked += f" {turn.history.last_question[:ASKED_CHARS]}"
    return from_servers.fitting(tools, asked, MOST_TOOLS, least_shared=int(len(tools) > MOST_TOOLS))


async def from_chats(turn: Turn, session: SessionHost) -> list[Candidate]:
    """For /recall."""
    chats = await session.past_chats(turn.text[:ASKED_CHARS])
    if not chats:
        turn.out.notice("No earlier chat has any of these words.")
    return [Candidate(chat) for chat in chats]


async def remember(turn: Turn) -> None:
    """For /remember. No model is asked."""
    await trio.to_thread.run_sync(notes.remember, turn.roles.config.config.data_dir, turn.text)
    await turn.out.text("Remembered. You can read and edit the memory in Settings.")
