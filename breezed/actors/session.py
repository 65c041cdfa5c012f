"""The actor that owns one session. A turn runs as its child task, so its mailbox always answers."""

import contextlib

import trio
from msgspec.structs import replace

from breezed.actors import messages as mail
from breezed.actors.broadcaster import Mark, Publish, Release
from breezed.actors.conversation import Conversation
from breezed.actors.mail import Reply, post
from breezed.actors.outlet import Outlet
from breezed.actors.run import Python, Run
from breezed.actors.shared import Shared
from breezed.errors import BreezedError, Conflict, Invalid, NotFound, TooMany, UpstreamError
from breezed.kernel import client
from breezed.limits import WAITING_MESSAGES
from breezed.service.tracing import Trace
from breezed.store import prompts, queries, reclaiming
from breezed.store.records import Ask, Entry, Transcript, new_id
from breezed.turn import compact
from breezed.turn.check import stored
from breezed.turn.history import History
from breezed.turn.intent import is_own_text
from breezed.turn.output import Silence
from breezed.turn.roles import Roles
from breezed_protocol import Frame, Message
from breezed_protocol.chat import QuestionReply
from breezed_protocol.frames import Compaction, Done, Error, Queue, Start, State, Status
from breezed_protocol.parts import IPythonPart, StopReason

IDLE_SECONDS = 60
SAVE_AGAIN_SECONDS = 5
NOT_STORED = "The answer could not be stored. It is kept while breezed runs, and tried again."
QUEUE_PREVIEW_CHARS = 2000  # Every change of the queue goes to every stream.
BUSY = "A turn is running in this session. Wait for it, or stop it."
CRASHED = "This session hit a fault in breezed. What was stored is safe: send the message again."


def session_file(session_id: str) -> str:
    """The opaque locator by which Qredence's client names a session."""
    return f"breezed:{session_id}"


class SessionActor:
    def __init__(
        self, shared: Shared, transcript: Transcript, inbox: trio.MemoryReceiveChannel[mail.Mail]
    ) -> None:
        self._shared, self._inbox, self._id = shared, inbox, transcript.record.id
        self._conversation = Conversation(shared.store, transcript)
        secrets = frozenset(
            provider.key_variable for provider in shared.config.current.providers.values()
        )
        folders = (transcript.record.cwd, str(shared.config.current.workspace))
        has_run = any(
            isinstance(part, IPythonPart) and part.output and not isinstance(part.output.error, str)
            for entry in transcript.entries
            for part in entry.message.parts
        )
        # In the data folder, so that what a crash leaves behind still goes with the session.
        files = shared.config.current.config.data_dir / f"files-{self._id}"
        kernel = client.Kernel(folders, secrets, shared.kernels, has_run=has_run, files=files)
        self._python = Python(kernel)
        self._admitted = False  # It holds one of the places for running turns.
        self._running: Run | None = None
        self._waiting: list[Run] = []
        self._ended = trio.Event()
        self._closed = self._awaits_title = False
        self._compaction: trio.CancelScope | None = None
        self._verifying: trio.CancelScope | None = None

    async def run(self, own_mailbox: trio.MemorySendChannel[mail.Mail]) -> None:
        """Returns when idle or closed."""
        self._mailbox = own_mailbox
        if left := self._conversation.queued:  # By a crash: they join the transcript, unanswered.
            await self._conversation.append(left)
        try:
            async with trio.open_nursery() as self._nursery:
                while not self._closed and (message := await self._next()):
                    try:
                        await self._handle(message)
                    except BreezedError as error:
                        message.reply.fail(error)
                    except Exception:
                        message.reply.fail(BreezedError(CRASHED))
                        raise
                self._nursery.cancel_scope.cancel()
        finally:
            for run in filter(None, [self._running, *self._waiting]):
                await self._publish(Error(CRASHED, run.id), run.streams)
            self._leave_traffic()
            await self._python.kernel.stop()

    async def _next(self) -> mail.Mail | None:
        patience = client.IDLE_SECONDS if self._python.kernel.is_running else IDLE_SECONDS
        while True:
            with trio.move_on_after(patience):
                return await self._inbox.receive()
            is_working = self._running or self._compaction or self._verifying
            if not (is_working or self._conversation.unsaved):
                return None

    async def _handle(self, message: mail.Mail) -> None:
        conversation = self._conversation
        match message:
            case mail.Send():
                return message.reply.give(await self._accept(message))
            case mail.Respond():
                return message.reply.give(self._respond(message))
            case mail.Withdraw(message_id):
                return message.reply.give(await self._withdraw(message_id))
            case mail.Look():
                return message.reply.give(await self._view())
            case mail.Ended():
                if self._ended.is_set():
                    await self._finish()
            case mail.Abort():
                await self._stop("aborted")
            case mail.Rename(name, by_user):
                if by_user or not conversation.record.name:
                    await conversation.update(name=name)
                    self._shared.broadcaster.announce("history")
            case mail.Pin(model):
                await conversation.update(state=replace(conversation.record.state, model=model))
            case mail.Move(message_id, to_the_end):
                self._require_idle()
                await conversation.move_to(message_id, to_the_end=to_the_end)
                await self._publish(State(Status("agent_settled")))
            case mail.Compact():
                self._require_idle()
                if self._compaction:
                    raise Conflict("This session is being summarised already.")
                self._compaction = trio.CancelScope()
                return self._nursery.start_soon(self._compact, message, self._compaction)
            case mail.Verify(message_id):
                self._require_idle()
                if self._verifying:
                    raise Conflict("An answer of this session is being judged. Wait for it.")
                entry, self._verifying = conversation.find(message_id), trio.CancelScope()
                return self._nursery.start_soon(self._verify, message, entry, self._verifying)
            case mail.Revise(message_id, revision):
                if self._running and self._running.out.draft.id == message_id:
                    raise Conflict("That answer is not finished. Wait for it, or stop it.")
                answer = conversation.find(message_id).message
                revised = await trio.to_thread.run_sync(revision, answer)
                await conversation.amend(message_id, message=revised)
                if not self._running:
                    await self._publish(State(Status("agent_settled")))
            case mail.Append(entries, also):
                self._require_idle()
                await conversation.append(entries, also=also)
                await self._publish(State(Status("agent_settled")))
            case mail.Close(delete):
                await self._stop("aborted" if delete else "interrupted")
                self._closed = True  # From here on, no background work may write.
                if delete:
                    await self._python.kernel.stop()
                    await self._shared.store.write(queries.delete, self._id)
                    await post(self._shared.broadcaster.mailbox, Release(self._id, deleted=True))
                    self._shared.broadcaster.announce("history")
                    await reclaiming.reclaim(self._shared.store)
        return message.reply.give(None)

    async def _accept(self, send: mail.Send) -> Outlet:
        """The message is on the disk before its `start` frame."""
        conversation, stream = self._conversation, Outlet()
        run = Run(self._shared, conversation, self._python, send.entry.ask or Ask(), send.steers)
        run.session_reset = send.session_reset
        if send.replaces:
            self._require_idle()
            run.beside = conversation.find(send.replaces)
            if run.beside.message.role != "user":
                raise Invalid("`replaces` must be the id of a user's message.")
            if not send.files:  # An edited or repeated message keeps its attachments.
                send.files = (await conversation.files([run.beside])).get(send.replaces, [])
                send.entry.message.attachments = run.beside.message.attachments
            if conversation.is_repeated_unanswered(run.beside, send.entry):
                send.entry.message.id = send.replaces  # It is no second version.
        if run.ask.continues:
            self._require_idle()
        if self._running:
            run = await self._enqueue(run, send)
        else:
            self._shared.traffic.admit()
            self._admitted = True
            run.prepare(self._nursery)
            try:
                if run.ask.continues:
                    answer, unanswered = await conversation.reopen()
                    run.go_on_with(answer)
                    self._waiting = list(map(self._set_aside, unanswered))
                else:
                    await conversation.append([send.entry], send.files, run.beside)
            except BreezedError:
                self._leave_traffic()
                raise
        if not run.ask.continues:
            run.messages.append(send.entry)
        run.streams = [*run.streams, stream]
        await self._publish(self._start_frame(run), [stream], to_session=False)
        if self._running:
            await self._publish_queue()
            if send.steers:
                self._running.stop("aborted")
        else:
            await self._start(run)
        return stream

    def _set_aside(self, entry: Entry) -> Run:
        """A message that a stop left unanswered waits for the answer before it, and stays so."""
        run = Run(self._shared, self._conversation, self._python, Ask(), steers=False)
        run.messages, run.streams, run.is_set_aside = [entry], [Outlet()], True
        run.streams[0].drop()  # Its sender has left.
        return run

    async def _enqueue(self, run: Run, send: mail.Send) -> Run:
        """The run that will answer it: with the setting `all`, one that is waiting already."""
        if sum(len(waiting.messages) for waiting in self._waiting) >= WAITING_MESSAGES:
            raise TooMany(
                f"{WAITING_MESSAGES} messages are waiting in this session. Wait for them, or"
                " stop the turn."
            )
        await self._conversation.queue(send.entry, send.files)
        settings = self._shared.config.current.settings
        alike = [waiting for waiting in self._waiting if waiting.steers == run.steers]
        together = (settings.steering_mode if run.steers else settings.follow_up_mode) == "all"
        # A message keeps its own model and switches, so only one that has the same can share a
        # turn. Nor can a text of the user's own, which would be searched for with the other.
        if (
            together
            and alike
            and alike[-1].ask == run.ask
            and not (run.ask.check or run.ask.command or alike[-1].is_set_aside)
        ):
            sharing = [*alike[-1].messages, send.entry]
            if not any(is_own_text(entry.model_text) for entry in sharing):
                return alike[-1]
        self._waiting.insert(len(alike) if run.steers else len(self._waiting), run)
        return run

    async def _withdraw(self, message_id: str) -> Message:
        for run in self._waiting:
            for at, entry in enumerate(run.messages):
                if entry.message.id == message_id:
                    await self._conversation.withdraw(message_id)
                    del run.messages[at]
                    await self._dismiss(run, [run.streams.pop(at)], "aborted")
                    self._waiting = [other for other in self._waiting if other.messages]
                    await self._publish_queue()
                    return entry.message
        raise NotFound("That message is not waiting any more: its turn has come.")

    async def _dismiss(self, run: Run, streams: list[Outlet], reason: StopReason) -> None:
        """End the streams of messages that get no answer."""
        done = Done(run.id, run.out.draft.message(reason), self._id, session_file(self._id))
        await self._publish(done, streams, to_session=False)

    async def _start(self, run: Run) -> None:
        async def execute(ended: trio.Event) -> None:
            await run.execute()
            ended.set()
            await self._mailbox.send(mail.Ended(Reply()))

        self._running, self._ended = run, trio.Event()
        run.prepare(self._nursery)
        await self._publish(self._start_frame(run))
        self._shared.broadcaster.announce("history")
        self._nursery.start_soon(execute, self._ended)

    async def _finish(self) -> None:
        """The running turn has ended: store it, say so, and start the next."""
        run, conversation = self._running, self._conversation
        assert run
        message = run.final_message()
        try:
            entry = Entry(message, saw_memory=run.saw_memory)
            await conversation.append([entry], also=run.store_the_rest)
        except BreezedError as error:
            run.error = f"{NOT_STORED} {error}"
            conversation.keep_unsaved(message)
            self._nursery.start_soon(self._save_when_possible, message.id)
        self._shared.broadcaster.announce("history")
        await run.out.state("agent_end")
        done = Done(run.id, message, self._id, session_file(self._id), run.session_reset)
        await self._publish(Error(run.error, run.id) if run.error else done, run.streams)
        self._running, self._ended = None, trio.Event()
        while self._waiting:
            # It stays in the list meanwhile, so that a crash still ends its streams.
            following = self._waiting[0]
            try:
                await conversation.append(following.messages)
            except BreezedError as error:
                await self._publish(Error(str(error), following.id), self._waiting.pop(0).streams)
                continue
            if following.is_set_aside:
                del self._waiting[0]
                await self._publish_queue()
                continue
            await self._start(self._waiting.pop(0))
            return await self._publish_queue()
        self._leave_traffic()
        await self._publish(State(Status("agent_settled")))
        is_written = run.out.draft.model and not (run.error or run.stop_reason)
        if is_written and not (conversation.record.name or self._awaits_title):
            self._awaits_title = True
            self._nursery.start_soon(self._write_title, run.id)
        return None

    async def _save_when_possible(self, message_id: str) -> None:
        while message_id in self._conversation.unsaved and not self._closed:
            with contextlib.suppress(BreezedError):
                await self._conversation.update()
                return await self._publish(State(Status("agent_settled")))
            await trio.sleep(SAVE_AGAIN_SECONDS)
        return None

    async def _stop(self, reason: StopReason) -> None:
        """End the turn and its queue. Waiting messages join the transcript, unanswered."""
        for work in filter(None, (self._compaction, self._verifying)):
            work.cancel()
        if not self._running:
            return
        self._running.stop(reason)
        await self._ended.wait()
        dropped, self._waiting = self._waiting, []
        if dropped:
            await self._publish_queue(dropped)
        try:
            await self._finish()
            if dropped:
                await self._conversation.append(
                    [entry for run in dropped for entry in run.messages]
                )
                await self._publish(State(Status("agent_settled")))
        finally:
            for run in dropped:
                await self._dismiss(run, run.streams, reason)

    def _respond(self, message: mail.Respond) -> QuestionReply:
        answer, research = message.answer, self._conversation.record.state.research
        if self._running and (waiting := self._running.questions.pop(message.tool_call_id, None)):
            waiting.give(answer)
            return QuestionReply(True)
        is_open = research and not (
            research.reported and all(step.found for step in research.steps)
        )
        if not (
            research and is_open and message.tool_call_id.removesuffix("-run") == research.card_id
        ):
            raise NotFound("That question is not waiting for an answer.")
        if answer.selected_ids == ["execute"]:
            return QuestionReply(True, "Execute the plan.", "execute")
        if answer.selected_ids == ["refine"] or (answer.text or "").strip():
            return QuestionReply(
                True,
                (answer.text or "").strip() or "Make the plan sharper and more complete.",
                "refine",
            )
        return QuestionReply(True)

    async def _view(self) -> mail.View:
        conversation, run, mark = self._conversation, self._running, Reply[int]()
        messages = [
            replace(m, notices=[*(m.notices or ()), NOT_STORED])
            if m.id in conversation.unsaved
            else m
            for m in conversation.shown()
        ]
        if run:
            messages.append(run.out.draft.message(live=True))
        view = mail.View(
            conversation.record,
            History(conversation.branch),
            messages,
            mark,
            None,
            None,
            conversation.entries,
        )
        if run:
            view.queue, view.status = self._queue(), run.out.draft.status
        await post(self._shared.broadcaster.mailbox, Mark(self._id, mark))
        return view

    def _roles(self, chosen: str | None = None) -> Roles:
        """For work between turns, which goes to no model that the turns could not go to."""
        conversation, shared = self._conversation, self._shared
        chosen = conversation.record.state.model or chosen or conversation.chosen_model
        return Roles(shared.services.models, shared.config.current, chosen, Trace(self._id))

    async def _store_prompts(self, run_id: str, roles: Roles) -> None:
        if roles.sent and not self._closed:
            await self._shared.store.write(prompts.save, self._id, run_id, roles.sent)

    async def _compact(self, message: mail.Compact, scope: trio.CancelScope) -> None:
        async def announce(frame: Frame) -> None:
            await self._publish(frame)
            if isinstance(frame, Compaction) and frame.error_message:
                raise UpstreamError(frame.error_message)

        roles, history = self._roles(message.model), History(self._conversation.branch)
        try:
            with scope:
                window = (await roles.model("default")).window
                made = await compact.compact(
                    history, roles, window, 0, "manual", Silence(), announce
                )
                if made:
                    await self._conversation.amend(made[0], summary=made[1])
                await self._store_prompts(new_id(), roles)
                message.reply.give(None)
        except BreezedError as error:
            message.reply.fail(error)
        finally:
            self._compaction = None
            message.reply.fail(Conflict("The summary was stopped."))  # Unless it has its reply.
            if scope.cancel_called:
                await self._publish(Compaction("end", "manual", aborted=True, will_retry=False))

    async def _verify(self, message: mail.Verify, entry: Entry, scope: trio.CancelScope) -> None:
        roles, entries = self._roles(message.model), self._conversation.entries
        question = entries[entry.parent_id].message.text if entry.parent_id else ""
        try:
            with scope:
                judged = await stored.verified(
                    entry.message, question, roles, self._shared.checker()
                )
                await self._store_prompts(new_id(), roles)
                is_continued = self._running and self._running.out.draft.id == message.message_id
                has_changed = entries[message.message_id].message != entry.message
                if is_continued or has_changed or self._closed:
                    raise Conflict("The answer has changed meanwhile. Have it judged again.")
                await self._conversation.amend(message.message_id, message=judged)
                if not self._running:  # Else every page looks again when that turn ends.
                    await self._publish(State(Status("agent_settled")))
                message.reply.give(None)
        except BreezedError as error:
            message.reply.fail(error)
        finally:
            self._verifying = None
            message.reply.fail(Conflict("The judging was stopped."))  # Unless it has its reply.

    async def _write_title(self, run_id: str) -> None:
        async def write() -> None:
            if self._conversation.branch and not self._conversation.record.name:
                roles, question = self._roles(), self._conversation.branch[0].plain.text
                name = await compact.title(roles, question, Silence())
                await self._mailbox.send(mail.Rename(name, False, Reply()))
                await self._store_prompts(run_id, roles)

        with contextlib.suppress(BreezedError):
            await self._shared.traffic.when_quiet(write)
        self._awaits_title = False

    def _leave_traffic(self) -> None:
        if self._admitted:
            self._admitted = False
            self._shared.traffic.leave()

    def _require_idle(self) -> None:
        if self._running:
            raise Conflict(BUSY)

    def _start_frame(self, run: Run) -> Start:
        return Start(run.out.draft.id, run.id, self._id, session_file(self._id), run.session_reset)

    def _queue(self) -> Queue:
        texts = [
            (run.steers, e.message.text[:QUEUE_PREVIEW_CHARS])
            for run in self._waiting
            for e in run.messages
        ]
        return Queue(
            [text for steers, text in texts if steers],
            [text for steers, text in texts if not steers],
            [entry.message.id for run in self._waiting for entry in run.messages] or None,
        )

    async def _publish_queue(self, also: list[Run] | None = None) -> None:
        runs = filter(None, [self._running, *self._waiting, *(also or ())])
        await self._publish(self._queue(), [stream for run in runs for stream in run.streams])

    async def _publish(
        self, frame: Frame, streams: list[Outlet] | None = None, *, to_session: bool = True
    ) -> None:
        await post(
            self._shared.broadcaster.mailbox,
            Publish(self._id if to_session else None, frame, streams or ()),
        )
