"""A new session that starts as a copy of another."""

from sqlite3 import Connection

from msgspec.structs import replace

from breezed.errors import NotFound
from breezed.limits import NAME_CHARS
from breezed.store import pages, queries, transfer
from breezed.store.records import Transcript, branch_to, new_id, timestamp


def clone(db: Connection, session_id: str) -> str:
    """Copy the branch that is shown, and return the new session's id."""
    source = queries.require(db, session_id)
    return _copy(db, source, source.record.leaf_id)


def fork(db: Connection, session_id: str, message_id: str) -> tuple[str, str]:
    """Copy all that came before a user's message. Returns the new id, and that message's text."""
    source = queries.require(db, session_id)
    for entry in source.entries:
        if entry.message.id == message_id and entry.message.role == "user":
            return _copy(db, source, entry.parent_id), entry.message.text
    raise NotFound("`fork` needs the id of one of this session's user messages; `tree` lists them.")


def _copy(db: Connection, source: Transcript, leaf_id: str | None) -> str:
    branch = branch_to({entry.message.id: entry for entry in source.entries}, leaf_id)
    record = replace(source.record, id=new_id(), created=timestamp(), modified=timestamp())
    is_whole = leaf_id == source.record.leaf_id
    if not is_whole:
        record.state.research = None
    # One that is empty is named after its own first message, when that comes.
    title = " ".join((record.name or record.first_message[:60]).split())
    record.name = f"{'Copy' if is_whole else 'Fork'} of {title}"[:NAME_CHARS] if branch else None
    transfer.describe(record, branch)
    files = {key: source.attached[key] for e in branch if (key := e.message.id) in source.attached}
    queries.save_transcript(db, Transcript(record, branch, files))
    pages.copy(db, source.record.id, record.id)
    return record.id
