"""Looks a message up in what is the user's own: their folders, and their earlier chats."""

from collections.abc import Awaitable, Callable

from breezed.documents.document import Document
from breezed.evidence.pool import Candidate
from breezed.evidence.rerank import Scorer
from breezed.library.host import Library
from breezed.tools.search_library import relevant_files
from breezed.turn.output import Output


async def from_library(
    subjects: tuple[str, ...], cwd: str, library: Library, scorer: Scorer, out: Output
) -> list[Candidate]:
    """The files that bear on the first of these wordings that finds any."""
    for subject in subjects:
        if found := await relevant_files(subject, cwd, library, scorer, out.notice):
            return found
    return []


async def from_chats(
    question: str, search: Callable[[str], Awaitable[list[Document]]], out: Output
) -> list[Candidate]:
    """The earlier chats that /recall answers from."""
    chats = await search(question)
    if not chats:
        out.notice("No earlier chat has any of these words.")
    return [Candidate(chat) for chat in chats]
