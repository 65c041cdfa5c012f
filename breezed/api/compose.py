"""From a chat request to the message that is stored and the Ask that a turn runs."""

import base64
import contextlib
import re
from pathlib import Path

import trio
from msgspec.structs import replace

from breezed.actors import messages as mail
from breezed.api import naming, remote
from breezed.api.route import Core
from breezed.documents.document import Raw
from breezed.errors import Invalid, NotFound, TooLarge, UpstreamError
from breezed.evidence.passages import ORIGINAL_ROUTE
from breezed.limits import ATTACHMENTS, MESSAGE_CHARS, NAME_CHARS, PLAN_STEPS
from breezed.models.base import image_type
from breezed.patterns import regex
from breezed.store.originals import digest_of
from breezed.store.records import Ask, Attached, Entry, MemoryCommand, new_id, timestamp
from breezed.workspace import files, resources
from breezed_protocol import Message, Mode
from breezed_protocol.chat import Attachment, ChatRequest, ModelRef
from breezed_protocol.parts import AttachmentInfo, PlanWritePart, TextPart

MODES: dict[str, Mode] = {"plan": "plan", "run": "harness", "search": "agent"}
MEMORY_COMMANDS: dict[str, MemoryCommand] = {"remember": "remember", "recall": "recall"}
KINDS = "Attachments may be text, PDF, Office, OpenDocument, EPUB or email files, or images."
_EXAMPLES = {
    "plan": "heat pumps or gas?",
    "run": "plot a sine wave",
    "search": "tide times in Brest",
    "remember": "I am allergic to walnuts",
    "recall": "which paint did we choose?",
}
_COMMAND = regex(r"\s*/(\S+)\s*(.*)", re.S)
# With these words, an HTML file is meant as source code, and not as the page that it shows.
_ABOUT_MARKUP = regex(
    r"\b(?:markup|source code|code|css|javascript|tags?|attributes?|div|script"
    r"|th[ei]s? html)\b(?! page)",
    re.I,
)


def require_message(text: str) -> None:
    if not text.strip():
        raise Invalid("`message` is blank. Write something.")
    if len(text) > MESSAGE_CHARS:
        raise TooLarge(
            f"`message` has {len(text):,} characters, and the limit is {MESSAGE_CHARS:,}."
            " Attach it as a file."
        )


async def compose(core: Core, request: ChatRequest) -> tuple[Entry, list[Attached]]:
    """The message as it is stored, with its choices, and its files."""
    if request.continues:
        return await _continuation(core, request), []
    require_message(request.message)
    if len(request.attachments) > ATTACHMENTS:
        raise TooLarge(f"A message takes at most {ATTACHMENTS} attachments.")
    if (
        request.steps is not None
        and not 0 < sum(bool(s.strip()) for s in request.steps) <= PLAN_STEPS
    ):
        raise Invalid(f"A plan takes from 1 to {PLAN_STEPS} `steps`.")
    ask, text = await _choices(core, request), request.message
    if command := _COMMAND.fullmatch(text):
        ask, text = await _expand(core, request, ask, command[1], command[2].strip())
    if ask.quote_only and ask.mode != "agent":
        raise Invalid("A quote cannot be asked for with research or /run, which need a model.")
    as_source = _ABOUT_MARKUP.search(text[:2000]) is not None
    attached = [await attach(core, given, as_source=as_source) for given in request.attachments]
    message = Message(new_id(), "user", [TextPart(request.message)], timestamp())
    message.attachments = [
        AttachmentInfo(file.name, file.media_type, ORIGINAL_ROUTE + file.original)
        for file in attached
    ] or None
    return Entry(message, prompt=None if text == request.message else text, ask=ask), attached


async def _continuation(core: Core, request: ChatRequest) -> Entry:
    """Only its choices count: it is never stored."""
    if request.attachments or request.replaces or not naming.named_session(request):
        raise Invalid("`continues` needs a session, and takes no `attachments` or `replaces`.")
    ask = replace(await _choices(core, request), mode="agent", plan_action=None)
    return Entry(Message(new_id(), "user", [], timestamp()), ask=ask)


async def _choices(core: Core, request: ChatRequest) -> Ask:
    """What the request says, else what was chosen for the message that it repeats or continues."""
    switches, model = core.config.switches, request.model
    ask = await _earlier_choices(core, request) or Ask(
        widgets=switches.widgets, depth=switches.depth
    )
    thinking = request.thinking_level or (
        model.thinking_level if isinstance(model, ModelRef) else None
    )
    if model or request.model_chosen is not None:
        ask = replace(ask, model=await naming.chosen_model(core, model, request.model_chosen))
    if request.plan_action or request.mode != "agent":
        mode = "plan" if request.plan_action else request.mode
        ask = replace(ask, mode=mode, plan_action=request.plan_action)
    # An earlier "on" never overrides a switch that has been turned off since.
    may_search = ask.web_search and switches.web_search
    return replace(
        ask,
        web_search=may_search if request.web_search is None else request.web_search,
        library=ask.library and switches.library if request.library is None else request.library,
        widgets=request.widgets or ask.widgets,
        thinking=thinking or ask.thinking,
        depth=request.depth or ask.depth,
        quote_only=request.quote_only,
        continues=request.continues,
        steps=tuple(request.steps or ask.steps),
    )


async def _earlier_choices(core: Core, request: ChatRequest) -> Ask | None:
    session = naming.named_session(request)
    if not (session and (request.replaces or request.continues)):
        return None
    view = await core.sessions.call(session, mail.Look)
    if request.replaces:
        entry = view.entries.get(request.replaces)
    else:
        entry = next((p.entry for p in reversed(view.history.branch) if p.entry.ask), None)
    if entry is None:
        return None
    ask = entry.ask or Ask(widgets=core.config.switches.widgets)
    if not request.replaces or entry.message.text != request.message:
        # Another text keeps the switches, and not what the old text was for.
        command = _COMMAND.fullmatch(entry.message.text)
        if request.continues or ask.plan_action == "execute" or (command and command[1] in MODES):
            ask = replace(ask, mode="agent", plan_action=None)
        return replace(ask, forced_query=None, command=None, continues=False, steps=())
    # Format 1 stored no choices, so a report is known by its card. The card also has its plan,
    # which a later one may have replaced.
    replies = (other for other in view.entries.values() if other.parent_id == request.replaces)
    for part in (part for reply in replies for part in reply.message.parts):
        if isinstance(part, PlanWritePart) and part.input.action == "update":
            steps = tuple(todo.text for todo in part.input.plan.todos)
            return replace(ask, mode="plan", plan_action="execute", steps=steps)
    return ask


async def _expand(
    core: Core, request: ChatRequest, ask: Ask, name: str, arguments: str
) -> tuple[Ask, str]:
    if name in MODES:
        _require_arguments(name, arguments)
        forced_query = arguments if name == "search" else None
        action = request.plan_action  # Not the one of a message that this one replaces.
        ask = replace(ask, mode=MODES[name], forced_query=forced_query, plan_action=action)
        return ask, arguments
    cwd = await naming.folder(core, request.cwd)
    if session := naming.named_session(request):
        with contextlib.suppress(NotFound):
            cwd = Path((await core.sessions.call(session, mail.Look)).record.cwd)
    if name.startswith("skill:") and not core.config.settings.enable_skill_commands:
        return ask, request.message
    found = await trio.to_thread.run_sync(resources.load, cwd, core.config.settings)
    # A user's own /recall stays what it was, but a paired device may read no file.
    if not remote.is_remote() and (expanded := found.expand(name, arguments)):
        return ask, expanded
    if command := MEMORY_COMMANDS.get(name):
        _require_arguments(name, arguments)
        return replace(ask, mode="agent", command=command), arguments
    return ask, request.message


def _require_arguments(name: str, arguments: str) -> None:
    if not arguments:
        raise Invalid(f"/{name} needs something after it, such as: /{name} {_EXAMPLES[name]}")


async def attach(
    core: Core, attachment: Attachment, *, as_source: bool = False, folder: Path | None = None
) -> Attached:
    """Read a file that was sent, or named in the workspace."""
    name, data = " ".join(attachment.name.split())[:NAME_CHARS] or "attachment", attachment.data
    if data is None:
        if attachment.path is None:
            raise Invalid(f"The attachment {name} needs `data` or `path`.")
        data = await trio.to_thread.run_sync(
            files.read, folder or core.config.workspace, naming.private_paths(core), attachment.path
        )
    digest = await trio.to_thread.run_sync(digest_of, data)
    if media_type := image_type(data):
        return Attached(name, media_type, base64.b64encode(data).decode(), None, digest, data)
    try:
        raw = Raw(data, name, attachment.media_type, as_source=as_source)
        document = await core.shared.services.files.read(raw)
    except UpstreamError as error:
        raise Invalid(f"Cannot read {name}: {error}. {KINDS}") from None
    is_plain = attachment.media_type.startswith("image/") or not attachment.media_type
    media_type = "text/plain" if is_plain else attachment.media_type[:100]
    return Attached(name, media_type, "", document, digest, data)
