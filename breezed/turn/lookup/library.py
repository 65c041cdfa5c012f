"""Looks a message up in the user's folders: once for each of its parts, and for a file by name."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from breezed.documents import formats
from breezed.errors import BreezedError, Unavailable
from breezed.evidence.fence import fenced
from breezed.evidence.need import Need
from breezed.evidence.pool import Candidate
from breezed.evidence.rerank import ByModel
from breezed.library import stored, terms
from breezed.library.host import Library
from breezed.library.naming import Scope
from breezed.library.search import Hit
from breezed.limits import QUERY_CHARS, SEARCH_ROUNDS
from breezed.models.base import Call, Said
from breezed.models.small.host import Scorer
from breezed.tools.search_library import NEVER, STANDS_OUT, STANDS_OUT_A_LITTLE, relevant_files
from breezed.turn import prompts
from breezed.turn.intent import MOST_SIDES, Intent
from breezed.turn.lookup.deciding import REPLY_TOKENS
from breezed.turn.lookup.loop import NEXT_CHARS, NEXT_SCHEMA
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.replies import as_list, json_objects
from breezed.turn.roles import Roles
from breezed.turn.sources.budget import Room
from breezed.turn.sources.selecting import choose

NAMED_FILES = 4  # That are read whole for one message.
WHOLE_CHARS = 60_000  # A longer file that is asked one thing is searched, and not read whole.
SHORT_CHARS = 12_000  # The same for each cell of a table.
NAMED_SHARE, NAMED_NEARNESS = 0.4, 0.68  # Either lets in a file that a comparison's side names.


class Shelf:
    """The library, as one turn may search it."""

    def __init__(
        self, library: Library, scope: Scope, ranker: Scorer, embedder: Scorer, out: Output
    ) -> None:
        self.library, self.scope, self.out = library, scope, out
        self.ranker, self.embedder = ranker, embedder
        self._has_told = False

    async def search(self, query: str, scope: Scope | None = None) -> list[Hit]:
        """All that comes near to a query. The user is told what that may miss."""
        try:
            hits = await self.library.search(query, scope or self.scope, self.embedder)
            for notice in () if self._has_told else await self.library.shortfalls():
                self.out.notice(notice)
        except Unavailable as error:
            self.out.notice(f"Your folders were not searched. {error}")
            return []
        self._has_told = True
        return hits

    async def within(self, query: str, path: str) -> list[Candidate]:
        """One file: whole if it is short, and else what comes near to the query."""
        whole = await self.library.whole(path, SHORT_CHARS)
        return whole or [hit.candidate for hit in await self.search(query, Scope(path))]

    async def widened(self, found: Candidate) -> Candidate:
        """With all of its file, if that is short."""
        is_short = found.document.size <= SHORT_CHARS
        whole = await self.library.whole(found.document.path, SHORT_CHARS) if is_short else []
        return replace(found, document=whole[0].document) if whole else found


class Lookups:
    """What the library gives for one question, over all of its queries."""

    def __init__(self, shelf: Shelf | None, bar: float = STANDS_OUT_A_LITTLE) -> None:
        self._shelf, self._bar = shelf, bar
        self._named: list[Candidate] = []
        self._hits: dict[str, list[Hit]] = {}
        self._parts: list[str] = []  # The queries that ask for only a part of the answer.
        self._scopes: list[Scope | None] = [None]
        self.is_sure = False  # That a file bears on the question.

    @classmethod
    async def for_message(
        cls, shelf: Shelf | None, message: str, intent: Intent, *, is_alone: bool, has_files: bool
    ) -> "Lookups":
        """`is_alone` is whether the web is off, and `has_files` whether some were attached."""
        is_likely = intent.is_personal or is_alone
        bar = STANDS_OUT_A_LITTLE if is_likely else STANDS_OUT
        lookups = cls(shelf, bar if intent.kind == "question" else NEVER)
        if shelf and intent.subjects and not intent.named_files and intent.kind != "own-text":
            await lookups._name(shelf, message, intent, has_files=has_files)
        for subject in () if lookups._named and intent.whole else intent.subjects:
            if await lookups.look_up(subject):
                break
        await lookups.add(intent.sides[:MOST_SIDES], by_name=True)
        if shelf and lookups.queries and intent.sides[MOST_SIDES:]:
            shelf.out.notice(
                f"Only the first {MOST_SIDES} parts of the question were looked up by themselves."
                " Ask with /table to have each one looked up."
            )
        return lookups

    @property
    def queries(self) -> list[str]:
        """Those for a part of the answer that found something."""
        return [query for query in self._parts if self._hits[query]]

    @property
    def candidates(self) -> list[Candidate]:
        """Each file once, with all that any query found of it."""
        by_path: dict[str, list[tuple[str, Hit, float]]] = {}
        for query, hits in self._hits.items():
            top = max((hit.candidate.weight for hit in hits), default=1)
            for hit in hits:
                own = (query, hit, hit.candidate.weight / top)
                by_path.setdefault(hit.candidate.document.path, []).append(own)
        for named in self._named:
            by_path.pop(named.document.path, None)
        return [*self._named, *map(self._merged, by_path.values())]

    async def look_up(self, query: str, *, by_name: bool = False) -> bool:
        """Returns whether any file bears on it. `by_name`, one that has a name of it does."""
        if (shelf := self._shelf) and query not in self._hits:
            self._hits[query] = []
            for scope in self._scopes:
                hits = await shelf.search(query, scope)
                found = await relevant_files(query, hits, shelf.ranker, self._bar)
                self._hits[query] += [
                    hit
                    for hit in hits
                    if scope or hit in found.hits or (by_name and _is_named(query, hit))
                ]
                self.is_sure |= found.is_sure
        return bool(self._hits.get(query))

    async def add(self, queries: Sequence[str], *, by_name: bool = False) -> None:
        """Look up each of these, which ask for a part of the answer."""
        for query in queries if self._shelf else ():
            await self.look_up(query, by_name=by_name)
            self._parts += [] if query in self._parts else [query]

    async def go_further(self, need: Need, roles: Roles) -> None:
        """Have the model that reads the files say what is missing. Its queries may hold their
        words, so they go only to the library.
        """
        for _ in range(SEARCH_ROUNDS - 1):
            if not ((shelf := self._shelf) and (found := self.candidates)):
                return
            await shelf.out.status("Deciding whether to look further in your folders")
            try:
                queries = await self._missing(shelf, need, found, roles)
            except BreezedError as error:
                shelf.out.notice(f"Your folders were not searched further: {error}")
                return
            if not (new := [query for query in queries if query not in self._hits]):
                return
            await self.add([need.text, *new])

    async def _missing(
        self, shelf: Shelf, need: Need, found: list[Candidate], roles: Roles
    ) -> list[str]:
        model = await roles.answering({"evidence"})
        room = Room.of_tokens(model.window // 2, profile_of(model).evidence_chars or NEXT_CHARS)
        ranker = ByModel(shelf.ranker, shelf.embedder)
        block = fenced(await choose(ranker, need, self.queries, found, room))
        text = prompts.NEXT.format(
            block=block, question=need.text, tried="; ".join(self._hits), where=""
        )
        reply = await roles.complete_json(
            model, Call([Said("user", text)], REPLY_TOKENS), NEXT_SCHEMA, shelf.out
        )
        listed = (
            own for value in json_objects(reply.text) for own in as_list(value.get("searches"))
        )
        return [own[:QUERY_CHARS] for own in listed if isinstance(own, str) and own.strip()][:3]

    async def _name(self, shelf: Shelf, message: str, intent: Intent, *, has_files: bool) -> None:
        """Take the files that the message names. A follow-up may go on with the last one's."""
        subject = intent.subjects[-1] if intent.whole and not has_files else ""
        said = message if terms.file_names_in(message) else intent.subjects[0]
        if not (subject or terms.file_names_in(said)):
            return
        try:
            named = await shelf.library.named(said, subject, shelf.scope, NAMED_FILES + 1)
        except Unavailable:
            return  # The search meets the same failure, and tells of it.
        if named[NAMED_FILES:]:
            if intent.whole:
                shelf.out.notice(
                    f"More than {NAMED_FILES} files of your library have that name, so none was"
                    " read whole. Name its folder too."
                )
            return
        takes_all = intent.whole or intent.need.wants_totals or intent.need.places
        long = [own for own in named if not takes_all and own.document.size > WHOLE_CHARS]
        whole = (own for own in named if own not in long)
        self._named = [replace(own, document=replace(own.document, size=0)) for own in whole]
        self._scopes = [Scope(own.document.path) for own in long] or [None]
        self.is_sure = bool(named) and not intent.need.recency
        if named and not terms.file_names_in(said):
            titles = " and ".join(own.document.title for own in named)
            shelf.out.notice(f"“{subject.strip(' .?!')}” was taken to mean {titles}.")
        typed = [
            own
            for own in terms.file_names_in(message)
            if formats.by_suffix(own.rpartition(".")[2].lower())
        ]
        if typed and intent.whole and not (named or intent.links or has_files):
            shelf.out.notice(
                f"No file named {typed[0]} has been read into your library. Attach it, or see"
                " `breezed library status`."
            )

    def _merged(self, found: list[tuple[str, Hit, float]]) -> Candidate:
        _, best, weight = max(found, key=lambda own: own[2])
        current = (hit for _, hit, _ in found if hit.stamp == best.stamp)
        chunks = {key: chunk for hit in current for key, chunk in hit.chunks.items()}
        return replace(
            best.candidate,
            document=replace(best.candidate.document, blocks=stored.joined(chunks)),
            weight=weight,
            by_query={q: (own, hit.candidate.asked) for q, hit, own in found if q in self._parts},
        )


def _is_named(query: str, hit: Hit) -> bool:
    """Whether a file has all the names of a query in its own, and something more of it."""
    names = " ".join(word for word in query.split()[1:] if word[0].isupper())
    in_its_name = terms.naming(names, os.path.basename(hit.candidate.document.path))
    is_near = hit.share >= NAMED_SHARE or hit.nearness >= NAMED_NEARNESS
    return is_near and in_its_name == set(terms.of_question(names)) != set()
