"""Past chats as documents, for /recall."""

from sqlite3 import Connection

import msgspec

from breezed.checking.claims import without_markers
from breezed.documents.document import Block, Document, Paragraph
from breezed.store import index
from breezed.store.records import Entry
from breezed.text.words import content_stems

MOST_TERMS = 12
MOST_MESSAGES = 30
OPENING_BYTES = 400


def openings(db: Connection, most: int) -> dict[tuple[int, str], str]:
    """How the newest messages begin, by their seq and their session. A /recall is none of them."""
    texts = index.openings(db, OPENING_BYTES, most)
    return {key: text for key, text in texts.items() if text and not text.startswith("recall ")}


def chats_about(db: Connection, question: str, nearest: list[tuple[int, str]]) -> list[Document]:
    """These messages and those with most of its words, each with the one before and after it."""
    # "Happy" has the stem "happi".
    stems = [stem.removesuffix("i") or stem for stem in dict.fromkeys(content_stems(question))]
    chats: dict[str, dict[int, Entry]] = {}
    for seq, session_id in [*nearest, *index.best_messages(db, stems[:MOST_TERMS], MOST_MESSAGES)]:
        query = (
            "SELECT seq, entry FROM messages WHERE seq BETWEEN ?1 - 1 AND ?1 + 1 AND session_id"
            " = ?2"
        )
        near = {
            at: msgspec.json.decode(entry, type=Entry)
            for at, entry in db.execute(query, (seq, session_id))
        }
        # An earlier /recall, and its answer, only repeat what was said elsewhere.
        echoes = {e.message.id for e in near.values() if e.ask and e.ask.command == "recall"}
        own = {at: e for at, e in near.items() if echoes.isdisjoint((e.message.id, e.parent_id))}
        if seq in own:
            chats.setdefault(session_id, {}).update(own)
    return [_document(db, session_id, entries) for session_id, entries in chats.items()]


def _document(db: Connection, session_id: str, entries: dict[int, Entry]) -> Document:
    query = "SELECT coalesce(name, first_message) FROM sessions WHERE id = ?"
    (name,) = db.execute(query, (session_id,)).fetchone()
    messages = [entry.message for _, entry in sorted(entries.items())]
    blocks: list[Block] = [
        Paragraph(
            f"The user: {m.text}" if m.role == "user" else f"The answer: {without_markers(m.text)}"
        )
        for m in messages
    ]
    day = messages[0].created_at[:10]
    return Document(blocks, f"Chat: {name}", day, "chat", route=f"/s/{session_id}", is_snippet=True)
