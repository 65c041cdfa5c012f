"""One session's tree of messages, in memory and on the disk.

Memory changes only once the disk has, but for an answer that the disk has refused.
"""

import contextlib
from collections.abc import Callable, Sequence
from itertools import takewhile
from sqlite3 import Connection

import msgspec
import trio
from msgspec.structs import replace

from breezed.errors import Conflict, NotFound, Unavailable
from breezed.store import queries
from breezed.store.actor import Store
from breezed.store.records import Attached, Entry, SessionRecord, Transcript, branch_to, timestamp
from breezed.store.transfer import PREVIEW_CHARS
from breezed.turn.history import Past
from breezed_protocol import Message


class Conversation:
    def __init__(self, store: Store, transcript: Transcript) -> None:
        self._store, self.record = store, transcript.record
        self.entries = {entry.message.id: entry for entry in transcript.entries}
        self.branch = [Past(entry) for entry in transcript.branch()]
        self._writing = trio.StrictFIFOLock()  # The actor and its running turn both write.
        self._in_progress: str | None = None
        self.unsaved: set[str] = set()  # The ids of those answers. Each write tries them again.

    @property
    def queued(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.queued]

    @property
    def chosen_model(self) -> str | None:
        """The model that is pinned, else the one that was chosen for the last message."""
        if self.record.state.model:
            return self.record.state.model
        newest_first = [past.entry for past in reversed(self.branch)]
        if ask := next((entry.ask for entry in newest_first if entry.ask), None):
            return ask.model
        # Format 1 stored no choices. The model that answered has seen the text already.
        return next((entry.message.model for entry in newest_first if entry.message.model), None)

    def shown(self) -> list[Message]:
        """The branch, with the alternatives to each message that has any."""
        if len(self.entries) == len(self.branch):
            return [past.entry.message for past in self.branch]
        children: dict[str | None, list[str]] = {}
        for key, entry in self.entries.items():
            if not entry.queued:
                children.setdefault(entry.parent_id, []).append(key)
        pairs = ((past.entry.message, children[past.entry.parent_id]) for past in self.branch)
        return [
            replace(message, branches=ids) if len(ids) > 1 else message for message, ids in pairs
        ]

    def find(self, message_id: str) -> Entry:
        if message_id not in self.entries or self.entries[message_id].queued:
            raise NotFound(f"This session has no message {message_id[:100]}.")
        return self.entries[message_id]

    async def queue(self, entry: Entry, files: list[Attached]) -> None:
        await self._save([replace(entry, queued=True)], files=files)

    async def withdraw(self, message_id: str) -> None:
        """Forget a message that is queued."""
        await self._store.write(queries.delete_message, self.record.id, message_id)
        del self.entries[message_id]

    def is_repeated_unanswered(self, earlier: Entry, again: Entry) -> bool:
        """Whether nothing has ever followed a message, and `again` says just the same."""
        old, new = earlier.message, again.message
        is_same = (old.text, old.attachments) == (new.text, new.attachments)
        return is_same and all(entry.parent_id != old.id for entry in self.entries.values())

    async def reopen(self) -> tuple[Past, list[Entry]]:
        """Take the last answer off the branch, for a turn that appends it again.

        The messages that a stop left unanswered after it are queued again, and returned too.
        """
        unanswered = list(takewhile(lambda past: past.marked.role == "user", self.branch[::-1]))
        branch = self.branch[: len(self.branch) - len(unanswered)]
        ids = {past.entry.message.id for past in unanswered}
        has_offshoots = any(
            entry.parent_id in ids and key not in ids for key, entry in self.entries.items()
        )
        if has_offshoots or not (branch and branch[-1].entry.message.text):
            raise Conflict("There is no answer to continue. Send the question again.")
        queued = [replace(past.entry, parent_id=None, queued=True) for past in unanswered[::-1]]
        if queued:
            await self._save(queued, branch)
        *self.branch, last = branch
        self.record = replace(self.record, leaf_id=last.entry.parent_id)
        self._in_progress = last.entry.message.id
        return last, queued

    def keep_unsaved(self, message: Message) -> None:
        """Append an answer in memory alone."""
        entry = self.entries[message.id] = Entry(message, self.record.leaf_id)
        self.branch, self._in_progress = [*self.branch, Past(entry)], None
        self.record = replace(self.record, leaf_id=message.id, message_count=len(self.branch))
        self.unsaved.add(message.id)

    async def append(
        self,
        entries: Sequence[Entry],
        files: Sequence[Attached] = (),
        beside: Entry | None = None,
        also: Callable[[Connection], None] | None = None,
    ) -> None:
        """Add to the end of the branch, or start a branch `beside` a message. The files are the
        first entry's. What `also` writes shares the commit.
        """
        branch = self._branch_to(beside.parent_id) if beside else list(self.branch)
        for entry in entries:
            branch.append(
                Past(
                    replace(
                        entry,
                        parent_id=branch[-1].entry.message.id if branch else None,
                        queued=False,
                    )
                )
            )
        await self._save(
            [past.entry for past in branch[len(branch) - len(entries) :]], branch, files, also=also
        )

    async def checkpoint(self, message: Message) -> None:
        """An answer in progress, stored as a crash should leave it."""
        async with self._writing:
            self._in_progress = message.id
            entries = [
                *(self.entries[key] for key in self.unsaved),
                Entry(message, self.record.leaf_id),
            ]
            # A full disk must not end the answer. If it lasts, the answer's end says so.
            with contextlib.suppress(Unavailable):
                await self._store.write(queries.save, self._on_disk(self.record), entries)

    def _on_disk(self, record: SessionRecord) -> SessionRecord:
        """On the disk, the branch ends in the answer in progress."""
        if self._in_progress is None:
            return record
        return replace(record, leaf_id=self._in_progress, message_count=len(self.branch) + 1)

    async def amend(self, message_id: str, **changes: object) -> None:
        entry = self.entries[message_id]
        await self._save([replace(entry, **changes)])
        for past in self.branch:
            if past.entry is entry:
                past.become(self.entries[message_id])

    async def move_to(self, message_id: str, *, to_the_end: bool) -> None:
        self.find(message_id)
        if to_the_end:
            newest = {
                entry.parent_id: key for key, entry in self.entries.items() if not entry.queued
            }
            while message_id in newest:
                message_id = newest[message_id]
        await self._save([], self._branch_to(message_id))

    async def update(self, **changes: object) -> None:
        """Change the record's own fields."""
        await self._save([], changes=changes)

    async def files(self, entries: Sequence[Entry]) -> dict[str, list[Attached]]:
        ids = [entry.message.id for entry in entries if entry.message.attachments]
        return await self._store.read(queries.attachments, self.record.id, ids) if ids else {}

    def _branch_to(self, leaf_id: str | None) -> list[Past]:
        return [Past(entry) for entry in branch_to(self.entries, leaf_id)]

    async def _save(
        self,
        entries: list[Entry],
        branch: list[Past] | None = None,
        files: Sequence[Attached] = (),
        changes: dict[str, object] | None = None,
        also: Callable[[Connection], None] | None = None,
    ) -> None:
        changes = dict(changes or {})
        if branch is not None:
            changes |= {"leaf_id": branch[-1].entry.message.id, "message_count": len(branch)}
            changes |= {"first_message": branch[0].entry.message.text[:PREVIEW_CHARS]}
            changes |= {"modified": timestamp()} if entries else {}
        attached = {entries[0].message.id: list(files)} if files else {}

        def write(db: Connection, transcript: Transcript) -> None:
            queries.save_transcript(db, transcript)
            if also:
                also(db)

        # The write would happen anyway, so memory has to follow it.
        with trio.CancelScope(shield=True):
            async with self._writing:
                record = msgspec.structs.replace(self.record, **changes)
                self._in_progress = self._in_progress if branch is None else None
                late = list(self.unsaved)
                written = [*(self.entries[key] for key in late), *entries]
                await self._store.write(write, Transcript(self._on_disk(record), written, attached))
                self.unsaved.difference_update(late)
                self.record, self.branch = record, self.branch if branch is None else branch
                self.entries |= {entry.message.id: entry for entry in entries}
