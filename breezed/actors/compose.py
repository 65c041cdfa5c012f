"""Starts a turn of a stored session: composes the message and its Ask, and hands them over.

It needs no HTTP request, so whatever has the supervisor can start a turn.
"""

import base64
import contextlib
import re
from itertools import dropwhile
from pathlib import Path
from typing import Literal

import trio
from msgspec.structs import replace

from breezed.actors import messages as mail
from breezed.actors import naming, watching
from breezed.actors.outlet import Outlet
from breezed.actors.shared import Shared
from breezed.actors.supervisor import Supervisor
from breezed.config import scope
from breezed.documents.document import Raw
from breezed.documents.formats import picture_type
from breezed.documents.scans import settled
from breezed.errors import Forbidden, Invalid, NotFound, TooLarge, UpstreamError
from breezed.evidence.passages import ORIGINAL_ROUTE
from breezed.limits import ATTACHMENTS, MESSAGE_CHARS, NAME_CHARS, PLAN_STEPS
from breezed.patterns import regex
from breezed.recognition.host import FETCHING
from breezed.store.originals import digest_of
from breezed.store.records import (
    Ask,
    Attached,
    CheckAsk,
    CheckSource,
    Entry,
    MemoryCommand,
    SessionRecord,
    new_id,
    timestamp,
)
from breezed.turn.check import intake
from breezed.turn.check.text_sources import Wanted
from breezed.turn.intent import asks_about_markup
from breezed.workspace import files, resources
from breezed_protocol import Message, Mode
from breezed_protocol.chat import Attachment, ChatRequest, ModelRef, TableRequest
from breezed_protocol.checks import CheckChoices
from breezed_protocol.parts import AttachmentInfo, PlanWritePart, TextPart

MODES: dict[str, Mode] = {"plan": "plan", "run": "harness", "search": "agent"}
MEMORY_COMMANDS: dict[str, MemoryCommand] = {"remember": "remember", "recall": "recall"}
KINDS = "Attachments may be text, PDF, Office, OpenDocument, RTF, EPUB or email files, or pictures."
ONLY_ASKING = "A paired device can only ask and read history. Do this on the machine itself."
_EXAMPLES = {
    "plan": "heat pumps or gas?",
    "run": "plot a sine wave",
    "search": "tide times in Brest",
    "table": "population and area of Lisbon, Porto and Braga",
    "remember": "I am allergic to walnuts",
    "recall": "which paint did we choose?",
}
# Qredence's page offers these under a plan, and sends each as a message with no `planAction`.
_PLAN_CHIPS: dict[str, Literal["execute", "refine"] | None] = {
    "Execute this plan": "execute",
    "Refine the plan": "refine",
    "Explain the plan in detail": None,
}
TYPED_COMMAND = regex(r"\s*/(\S+)\s*(.*)", re.S)


def require_message(text: str) -> None:
    if not text.strip():
        raise Invalid("The message is blank. Write something.")
    if len(text) > MESSAGE_CHARS:
        raise TooLarge(
            f"The message has {len(text):,} characters, and the limit is {MESSAGE_CHARS:,}."
            " Attach it as a file."
        )


async def start_turn(
    shared: Shared, sessions: Supervisor, request: ChatRequest, device: str | None = None
) -> Outlet:
    """Have the message answered, and return the turn's frames. `device` is a paired one's name."""
    request, plan = await _as_its_chip_means(sessions, request)
    earlier = await _earlier_choices(shared, sessions, request)
    ask = await _choices(shared, request, earlier, device)
    if request.continues:
        entry, attached = _continuation(request, ask), list[Attached]()
    else:
        entry, attached = await _compose(shared, sessions, request, ask)
        entry.prompt = f"{request.message}:\n\n{plan}" if plan else entry.prompt
    assert entry.ask
    # Checked this late, since a repeated message inherits what the first one did.
    if device and (entry.ask.mode == "harness" or entry.ask.command == "remember"):
        raise Forbidden(ONLY_ASKING)

    async def send(session: str | SessionRecord, reset: bool) -> Outlet:
        steers = request.streaming_behavior == "steer"
        outlet: Outlet = await sessions.call(
            session,
            lambda reply: mail.Send(entry, attached, steers, request.replaces, reset, reply),
        )
        return outlet

    if named := naming.named_session(request):
        try:
            return await send(named, False)
        except NotFound:
            if request.replaces or request.continues:
                raise
    return await send(await naming.new_record(shared, request.cwd), named is not None)


async def _as_its_chip_means(sessions: Supervisor, request: ChatRequest) -> tuple[ChatRequest, str]:
    """The request that one of `_PLAN_CHIPS` stands for, and the plan if a model must see it."""
    session = naming.named_session(request)
    if request.message not in _PLAN_CHIPS or request.plan_action or not session:
        return request, ""
    with contextlib.suppress(NotFound):
        view = await sessions.call(session, mail.Look)
        parts = (part for message in reversed(view.messages) for part in message.parts)
        part = next((own for own in parts if isinstance(own, PlanWritePart)), None)
        if part and (part.input.pending_decision or part in view.messages[-1].parts):
            if action := _PLAN_CHIPS[request.message]:
                return replace(request, plan_action=action), ""
            plan = part.input.plan
            return replace(request, web_search=False), f"{plan.title}\n{plan.summary}"
    return request, ""


async def _compose(
    shared: Shared, sessions: Supervisor, request: ChatRequest, ask: Ask
) -> tuple[Entry, list[Attached]]:
    """The message as it is stored, with its choices, and its files."""
    require_message(request.message)
    if len(request.attachments) > ATTACHMENTS:
        raise TooLarge(f"A message takes at most {ATTACHMENTS} attachments.")
    if (
        request.steps is not None
        and not 0 < sum(bool(s.strip()) for s in request.steps) <= PLAN_STEPS
    ):
        raise Invalid(f"A plan takes from 1 to {PLAN_STEPS} steps. Add or remove some.")
    text = request.message
    given = list[Attached]()
    if request.check:
        choices, given = await _check_choices(shared, request.check, text)
        ask = replace(
            ask,
            mode="agent",
            check=choices,
            library=ask.library or (bool(choices.library) and not ask.is_remote),
        )
    elif (command := TYPED_COMMAND.fullmatch(text)) and (command[1] == "check" or not ask.check):
        ask, text = await _expand(shared, sessions, request, ask, command[1], command[2].strip())
    if ask.quote_only and ask.mode != "agent":
        raise Invalid("A quote cannot be asked for with research or /run, which need a model.")
    if ask.check and (ask.table or ask.quote_only or ask.mode != "agent"):
        raise Invalid("A text cannot be checked together with a table, a quote, research or /run.")
    if ask.table and (ask.mode != "agent" or ask.command or ask.forced_query):
        raise Invalid("A table cannot be asked for with research or with another command.")
    as_source = asks_about_markup(text)
    attached = given + [
        await attach(shared, own, as_source=as_source) for own in request.attachments
    ]
    message = Message(new_id(), "user", [TextPart(request.message)], timestamp(), scope=ask.scope)
    message.attachments = [
        AttachmentInfo(file.name, file.media_type, ORIGINAL_ROUTE + file.original)
        for file in attached
    ] or None
    return Entry(message, prompt=None if text == request.message else text, ask=ask), attached


async def _check_choices(
    shared: Shared, asked: CheckChoices, text: str
) -> tuple[CheckAsk, list[Attached]]:
    """The sources that are files become attachments. A text past a limit is refused here."""
    from breezed.turn.check.preparing import prepared

    given, sources, attached = intake.given_sources(asked.sources), [], []
    if not intake.is_an_address(text):
        await prepared(text, [Wanted(own.url or "") for own in given])
    for n, source in enumerate(given, 1):
        if raw := intake.file_of(source):
            attached.append(await attach(shared, Attachment(raw.name, data=raw.data)))
        title = source.title or (f"Source {n}" if raw else "")
        sources.append(CheckSource(source.url or "", title, attached[-1].original if raw else ""))
    name = asked.name[:NAME_CHARS]
    return CheckAsk(tuple(sources), asked.search, asked.library, asked.reword, name), attached


def _continuation(request: ChatRequest, ask: Ask) -> Entry:
    """Only its choices count: it is never stored."""
    if request.attachments or request.replaces or not naming.named_session(request):
        raise Invalid("`continues` needs a session, and takes no `attachments` or `replaces`.")
    ask = replace(ask, mode="agent", plan_action=None)
    return Entry(Message(new_id(), "user", [], timestamp()), ask=ask)


async def _choices(
    shared: Shared, request: ChatRequest, earlier: Ask | None, device: str | None
) -> Ask:
    """What the request says, else what was chosen for the message that it repeats or continues."""
    switches, model = shared.config.current.switches_of(device), request.model
    ask = earlier or Ask(widgets=switches.widgets, depth=switches.depth)
    thinking = request.thinking_level or (
        model.thinking_level if isinstance(model, ModelRef) else None
    )
    if model or request.model_chosen is not None:
        ask = replace(ask, model=await naming.chosen_model(shared, model, request.model_chosen))
    if request.plan_action or request.mode != "agent":
        mode = "plan" if request.plan_action else request.mode
        ask = replace(ask, mode=mode, plan_action=request.plan_action)

    def is_on(requested: bool | None, before: bool, switch: bool) -> bool:
        if requested is None:  # An earlier "on" never overrides a switch that is off by now.
            return before and switch
        return requested and (switch or not device)  # Nor does a device, whose page may be stale.

    return replace(
        ask,
        web_search=is_on(request.web_search, ask.web_search, switches.web_search),
        library=is_on(request.library, ask.library, switches.library),
        is_remote=device is not None,
        device=device,
        widgets=request.widgets or ask.widgets,
        thinking=thinking or ask.thinking,
        depth=request.depth or ask.depth,
        quote_only=request.quote_only,
        look_anyway=request.look_anyway or ask.look_anyway,
        continues=request.continues,
        steps=tuple(request.steps or ask.steps),
        table=request.table or ask.table,
        keeps_cells=request.table is not None,
        scope=scope.given(request.scope) if request.scope else ask.scope,
    )


async def _earlier_choices(
    shared: Shared, sessions: Supervisor, request: ChatRequest
) -> Ask | None:
    session = naming.named_session(request)
    if not (session and (request.replaces or request.continues)):
        return None
    view = await sessions.call(session, mail.Look)
    if request.replaces:
        entry = view.entries.get(request.replaces)
    else:
        answered = dropwhile(lambda past: past.marked.role == "user", reversed(view.history.branch))
        entry = next((past.entry for past in answered if past.entry.ask), None)
    if entry is None:
        return None
    ask = entry.ask or Ask(widgets=shared.config.current.switches.widgets)
    if not request.replaces or entry.message.text != request.message:
        # Another text keeps the switches, and not what the old text was for.
        command = TYPED_COMMAND.fullmatch(entry.message.text)
        if request.continues or ask.plan_action == "execute" or (command and command[1] in MODES):
            ask = replace(ask, mode="agent", plan_action=None)
        return replace(
            ask,
            forced_query=None,
            look_anyway=False,
            command=None,
            continues=False,
            steps=(),
            table=None,
            check=ask.check if request.replaces and not command else None,
            repeats=None,
        )
    # Format 1 stored no choices, so a report is known by its card. The card also has its plan,
    # which a later one may have replaced.
    replies = [other for other in view.entries.values() if other.parent_id == request.replaces]
    ask = replace(ask, repeats=_last_check(replies) or ask.repeats)
    for part in (part for reply in replies for part in reply.message.parts):
        if isinstance(part, PlanWritePart) and part.input.action == "update":
            steps = tuple(todo.text for todo in part.input.plan.todos)
            return replace(ask, mode="plan", plan_action="execute", steps=steps)
    return ask


def _last_check(replies: list[Entry]) -> str | None:
    """Of those that were not stopped, which may have read only some of their sources."""
    whole = (own.message for own in reversed(replies) if not own.message.stop_reason)
    return next((own.id for own in whole if own.sources and own.sources.checked), None)


async def _expand(
    shared: Shared, sessions: Supervisor, request: ChatRequest, ask: Ask, name: str, arguments: str
) -> tuple[Ask, str]:
    if name in MODES:
        _require_arguments(name, arguments)
        forced_query = arguments if name == "search" else None
        action = request.plan_action  # Not the one of a message that this one replaces.
        ask = replace(ask, mode=MODES[name], forced_query=forced_query, plan_action=action)
        return ask, arguments
    cwd = await naming.folder(shared, request.cwd)
    if session := naming.named_session(request):
        with contextlib.suppress(NotFound):
            cwd = Path((await sessions.call(session, mail.Look)).record.cwd)
    if name.startswith("skill:") and not shared.config.current.settings.enable_skill_commands:
        return ask, request.message
    found = await trio.to_thread.run_sync(resources.load, cwd, shared.config.current.settings)
    # A user's own /recall stays what it was, but a paired device may read no file.
    if not ask.is_remote and (expanded := found.expand(name, arguments)):
        return ask, expanded
    if name == "check":
        return replace(ask, mode="agent", check=ask.check or CheckAsk()), arguments
    if name == "watch":
        watching.request_in(arguments)
        if request.attachments:
            raise Invalid("A watch takes no attachments. Put the file in your library instead.")
        return replace(ask, mode="agent", command="watch"), arguments
    if name == "table":
        _require_arguments(name, arguments)
        return replace(ask, mode="agent", table=ask.table or TableRequest()), arguments
    if command := MEMORY_COMMANDS.get(name):
        _require_arguments(name, arguments)
        return replace(ask, mode="agent", command=command), arguments
    return ask, request.message


def _require_arguments(name: str, arguments: str) -> None:
    if not arguments:
        raise Invalid(f"/{name} needs something after it, such as: /{name} {_EXAMPLES[name]}")


async def attach(
    shared: Shared, attachment: Attachment, *, as_source: bool = False, folder: Path | None = None
) -> Attached:
    """Read a file that was sent, or named in the workspace."""
    name, data = " ".join(attachment.name.split())[:NAME_CHARS] or "attachment", attachment.data
    if data is None:
        if attachment.path is None:
            raise Invalid(f"The attachment {name} needs `data` or `path`.")
        data = await trio.to_thread.run_sync(
            files.read,
            folder or shared.config.current.workspace,
            naming.private_paths(shared),
            attachment.path,
        )
    digest = await trio.to_thread.run_sync(digest_of, data)
    raw, picture = Raw(data, name, attachment.media_type, as_source=as_source), b""
    try:
        if media_type := picture_type(data):
            document, picture = await shared.services.files.read_picture(raw)
            picture = b"" if document.pages else picture
        else:
            document = await shared.services.files.read(raw)
        if document.scans:  # The turn recognises them. By then the download may be over.
            obstacle = shared.services.recogniser.prepare(shared.config.current.config.evidence)
            if obstacle and obstacle != FETCHING and not picture:
                settled(document, obstacle)
    except UpstreamError as error:
        raise Invalid(f"Cannot read {name}: {error}. {KINDS}") from None
    is_plain = attachment.media_type.startswith("image/") or not attachment.media_type
    media_type = media_type or ("text/plain" if is_plain else attachment.media_type[:100])
    return Attached(name, media_type, base64.b64encode(picture).decode(), document, digest, data)
