"""One turn of a stored session, from its messages being accepted to its end."""

import time
from pathlib import Path
from sqlite3 import Connection

import trio
from msgspec.structs import replace

from breezed.actors import material, watching
from breezed.actors.broadcaster import Publish
from breezed.actors.conversation import Conversation
from breezed.actors.mail import Reply, post
from breezed.actors.outlet import Outlet
from breezed.actors.shared import Shared
from breezed.documents.document import Document
from breezed.errors import Conflict
from breezed.kernel.client import Kernel, Show
from breezed.limits import QUESTION_SECONDS
from breezed.service.tracing import Trace
from breezed.store import originals, pages, prompts, queries, recall, watches
from breezed.store.records import Ask, Entry, Research, new_id
from breezed.turn.answer import continuing
from breezed.turn.answer.draft import ended
from breezed.turn.context import Turn
from breezed.turn.history import History, Past
from breezed.turn.outcome import attempt
from breezed.turn.output import Output
from breezed.turn.research import plans
from breezed.turn.roles import Roles
from breezed.turn.run import run_turn
from breezed.workspace import notes, resources
from breezed_protocol import Frame, Message
from breezed_protocol import parts as wire

CHECKPOINT_SECONDS = 0.8  # With the write itself, at least once a second.
_ALLOW, _ALWAYS = wire.Option("allow", "Run it"), wire.Option("always", "Always in this session")
_DENY = wire.Option("deny", "Do not run")


class Python:
    """A session's kernel, and the identities of the tools for which the user said `always`.

    Neither outlives the session's actor.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.always = kernel, set[str]()


class Run:
    """A turn, and the SessionHost that it is given."""

    def __init__(
        self, shared: Shared, conversation: Conversation, python: Python, ask: Ask, steers: bool
    ) -> None:
        self.id, self.ask, self.steers = new_id(), ask, steers
        self.messages: list[Entry] = []
        self.streams: list[Outlet] = []
        self.beside: Entry | None = None
        self.session_reset = self.saw_memory = False
        self.is_set_aside = False  # It only holds a message's place, and is never executed.
        self.stop_reason: wire.StopReason | None = None
        self.error: str | None = None
        self.questions: dict[str, Reply[wire.Answer]] = {}
        self.out = Output(new_id(), self.publish)
        self._shared, self._conversation, self._python = shared, conversation, python
        self._scope, self._began = trio.CancelScope(), time.monotonic()
        self._reason: wire.StopReason = "aborted"
        self._switches_when_sent = shared.config.current.switches_of(ask.device)
        self._roles: Roles | None = None
        self._instructions: Reply[tuple[str, list[str]]] | None = None
        self._pages: dict[str, Document] = {}
        self._continued: list[Past] = []  # The answer that this turn makes longer, if any.

    def go_on_with(self, answer: Past) -> None:
        """Write more of this answer, under its own id."""
        self._continued = [answer]
        self.out = Output(answer.entry.message.id, self.publish)

    def prepare(self, nursery: trio.Nursery) -> None:
        """Begin to read the instructions, so that this goes on while the question is stored."""

        async def read(reply: Reply[tuple[str, list[str]]]) -> None:
            try:
                reply.give(await resources.instructions(Path(self.cwd), config))
            except Exception as error:  # It fails the turn, and not the session.
                reply.fail(error)

        config = self._shared.config.current
        if not (self._instructions or self.ask.command in ("remember", "watch") or self.ask.check):
            self._instructions = Reply()
            nursery.start_soon(read, self._instructions)

    @property
    def text(self) -> str:
        if self._continued:
            return continuing.request(self._continued[0].plain.text)
        return "\n\n".join(entry.model_text for entry in self.messages)

    async def publish(self, frame: Frame) -> None:
        await post(
            self._shared.broadcaster.mailbox,
            Publish(self._conversation.record.id, frame, self.streams),
        )

    def stop(self, reason: wire.StopReason) -> None:
        self._reason = reason
        self._scope.cancel()

    def final_message(self) -> Message:
        earlier_ms = sum(answer.entry.message.duration_ms or 0 for answer in self._continued)
        reason = self.stop_reason or (
            "error" if self.error and not self.out.draft.cut_off else None
        )
        return replace(
            self.out.draft.message(reason, self.error),
            duration_ms=earlier_ms + round((time.monotonic() - self._began) * 1000),
        )

    def store_the_rest(self, db: Connection) -> None:
        """Beside the answer: what each model was sent, and the pages that were read."""
        session_id = self._conversation.record.id
        if self._roles:
            prompts.save(db, session_id, self.id, self._roles.sent)
        if self._pages:
            pages.keep(db, session_id, self._pages.values())

    async def execute(self) -> None:
        self._began, trace = time.monotonic(), Trace(self._conversation.record.id)

        async def work() -> None:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_saving)
                await run_turn(await self._turn(trace))
                nursery.cancel_scope.cancel()

        await self.out.state("agent_start")
        for answer in self._continued:
            await self.out.resume(answer.entry.message)
        with self._scope:
            if error := await attempt(
                work, self.text, self.id, trace, self.out, self._shared.exporter
            ):
                self.error = str(error)
        if self._scope.cancelled_caught:
            self.stop_reason = self._reason
        for part in self.out.draft.tools:
            if part.state == "input-streaming":
                await self.out.tool(ended(part))

    async def _keep_saving(self) -> None:
        saved = 0
        while True:
            await trio.sleep(CHECKPOINT_SECONDS)
            if saved != (saved := self.out.draft.changes):
                await self._conversation.checkpoint(self.out.draft.message("interrupted"))

    async def _turn(self, trace: Trace) -> Turn:
        config, conversation = self._shared.config.current, self._conversation
        branch, state = conversation.branch, conversation.record.state
        if self.ask.plan_action == "execute":
            await self._settle_plan_card()
        instructions, unread = await self._instructions.get() if self._instructions else ("", [])
        for notice in unread:
            self.out.notice(notice)
        before = branch[: len(branch) - len(self.messages)] + self._continued
        self.saw_memory = notes.MEMORY_HEADING in instructions
        history = History(before, has_memory=self.saw_memory)
        held = await material.of(conversation, self._shared.store, self.messages, history)
        thinking = (
            self.ask.thinking or state.thinking_level or config.settings.default_thinking_level
        )
        ask = replace(self.ask, model=state.model or self.ask.model, thinking=thinking or "off")
        # A switch that was turned off while the message waited counts for it too.
        then, now = self._switches_when_sent, config.switches_of(ask.device)
        if then.web_search and not now.web_search:
            ask = replace(ask, web_search=False)
            for entry in self.messages:  # Later turns go by what is stored.
                await conversation.amend(entry.message.id, ask=replace(self.ask, web_search=False))
        if then.library and not now.library:
            ask = replace(ask, library=False)
        services = self._shared.services
        self._roles = Roles(services.models, config, ask.model, trace)
        return Turn(
            self.text,
            ask,
            instructions,
            held,
            history,
            self._roles,
            services,
            self.out,
            self,
            cwd=self.cwd,
        )

    async def _settle_plan_card(self) -> None:
        research = self.research
        owner = (
            self._conversation.entries.get(research.card_id.rpartition("-")[2])
            if research
            else None
        )
        if research and owner and not research.approved:
            await self._conversation.amend(
                owner.message.id,
                message=owner.message.with_part(plans.card(research, pending=False)),
            )

    # What the turn may ask of its session: see SessionHost.

    @property
    def cwd(self) -> str:
        return self._conversation.record.cwd

    async def name(self, name: str) -> None:
        """Name a session that this turn opens."""
        conversation = self._conversation
        if not conversation.record.name and len(conversation.branch) == len(self.messages):
            await conversation.update(name=name)
            self._shared.broadcaster.announce("history")

    async def watch(self, typed: str) -> str:
        """Start a watch, and say so. It speaks in this chat if that has nothing else in it."""
        shared, ask, conversation = self._shared, self.ask, self._conversation
        config, request = shared.config.current, watching.request_in(typed)
        for other in await shared.store.read(watches.listed):
            if (other.question, other.cwd) == (request.question, self.cwd):
                raise Conflict("That question is watched already. Stop that watch first.")
        request = replace(request, scope=ask.scope, cwd=self.cwd, library=ask.library)
        request.model = conversation.record.state.model or ask.model
        request.web_search = request.web_search if ask.web_search else False
        is_here = len(conversation.branch) == len(self.messages)
        watch = await watching.add(shared, request, conversation.record if is_here else None)
        await self.name(watching.name_of(watch.question))
        return watching.confirmation(watch, config, is_here=is_here)

    async def past_messages(self, most: int) -> dict[tuple[int, str], str]:
        return await self._shared.store.read(recall.openings, most)

    async def past_chats(self, question: str, nearest: list[tuple[int, str]]) -> list[Document]:
        return await self._shared.store.read(recall.chats_about, question, nearest)

    def sources_of(self, message_id: str) -> wire.SourcesOutput | None:
        entry = self._conversation.entries.get(message_id)
        return entry.message.sources if entry else None

    @property
    def research(self) -> Research | None:
        return self._conversation.record.state.research

    @property
    def _holds_outside_text(self) -> bool:
        """Such text may have talked the model into its code, so "always" does not count."""
        conversation = self._conversation
        return conversation.record.state.has_outside_text or any(
            entry.message.attachments
            or any(
                isinstance(p, wire.WebSearchPart | wire.WebFetchPart | wire.McpPart)
                for p in entry.message.parts
            )
            for entry in conversation.entries.values()
        )

    async def approve(self, question: str, identity: str) -> bool:
        may_last = bool(identity) or not (self._holds_outside_text or self._pages)
        if identity in self._python.always and may_last:
            return True
        options = [_ALLOW, _ALWAYS, _DENY] if may_last else [_ALLOW, _DENY]
        answer = await self._ask_user(wire.Question("run", "single", question, options))
        if answer.selected_ids == [_ALWAYS.value]:
            self._python.always.add(identity)
        return answer.selected_ids in ([_ALLOW.value], [_ALWAYS.value])

    def keep_page(self, page: Document) -> None:
        self._pages[page.url] = page

    async def original(self, digest: str) -> bytes | None:
        found = await self._shared.store.read(originals.get, digest)
        return found[1] if found else None

    async def save_document(self, document: Document) -> None:
        await self._shared.store.write(
            queries.save_document, self._conversation.record.id, document
        )

    async def place_files(self) -> list[Path]:
        """Of two files with one name, the newer."""
        attached = await self._conversation.files(
            [past.entry for past in self._conversation.branch]
        )
        by_name = {file.name: file for files in attached.values() for file in files}
        paths = []
        for name, file in by_name.items():
            if original := await self._shared.store.read(originals.get, file.original):
                paths.append(await self._python.kernel.place(name, original[1]))
            elif not file.is_image:
                self.out.notice(
                    f"The code cannot open {name}: its original was not kept. Attach it again."
                )
        return paths

    async def save_research(self, research: Research) -> None:
        # Only now, so that a plan can still be started when changing it has failed.
        if self.ask.plan_action == "refine":
            await self._settle_plan_card()
        await self._conversation.update(
            state=replace(self._conversation.record.state, research=research)
        )
        await self._conversation.checkpoint(self.out.draft.message("interrupted"))

    async def save_summary(self, message_id: str, summary: str) -> None:
        await self._conversation.amend(message_id, summary=summary)

    async def _ask_user(self, question: wire.Question) -> wire.Answer:
        part = wire.QuestionPart(
            self.out.tool_call_id(), "input-streaming", wire.Questions([question])
        )
        reply = self.questions[part.tool_call_id] = Reply[wire.Answer]()
        try:
            await self.out.tool(part)
            with trio.move_on_after(QUESTION_SECONDS):
                answer = await reply.get()
                await self.out.tool(
                    replace(part, state="output-available", output=wire.Answered(answer))
                )
                return answer
        finally:
            self.questions.pop(part.tool_call_id, None)
        await self.out.tool(ended(part))
        return wire.Answer("skip")

    async def run_python(self, code: str, show: Show) -> wire.KernelOutput:
        return await self._python.kernel.run(code, show)
