"""From a chat request to the message that is stored and the Ask that a turn runs."""

import base64
import contextlib
import re
from pathlib import Path

import trio
from msgspec.structs import replace

from breezed.actors import messages as mail
from breezed.api import naming
from breezed.api.route import Core
from breezed.errors import Invalid, NotFound, TooLarge, UpstreamError
from breezed.limits import ATTACHMENTS, MESSAGE_CHARS
from breezed.store.records import Attached, Entry, new_id, timestamp
from breezed.turn.context import Ask
from breezed.workspace import files, resources
from breezed_protocol import Message, Mode
from breezed_protocol.chat import Attachment, ChatRequest, ModelRef
from breezed_protocol.parts import AttachmentInfo, TextPart

MODES: dict[str, Mode] = {"plan": "plan", "run": "harness", "search": "agent"}
_COMMAND = re.compile(r"\s*/(\S+)\s*(.*)", re.S)
_IMAGE = re.compile(rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)", re.S)


def require_message(text: str) -> None:
    if not text.strip():
        raise Invalid("`message` is blank. Write something.")
    if len(text) > MESSAGE_CHARS:
        raise TooLarge(
            f"`message` has {len(text):,} characters, and the limit is {MESSAGE_CHARS:,}. Attach it as a file."
        )


async def compose(core: Core, request: ChatRequest) -> tuple[Entry, list[Attached], Ask]:
    require_message(request.message)
    switches, model = core.config.switches, request.model
    ask = Ask(
        request.message,
        mode="plan" if request.plan_action else request.mode,
        plan_action=request.plan_action,
        web_search=switches.web_search if request.web_search is None else request.web_search,
        widgets=request.widgets or switches.widgets,
        thinking=request.thinking_level or (model.thinking_level if isinstance(model, ModelRef) else None),
        model=await naming.chosen_model(core, model),
    )
    if command := _COMMAND.fullmatch(request.message):
        ask = await _expand(core, request, ask, command[1], command[2].strip())
    if len(request.attachments) > ATTACHMENTS:
        raise TooLarge(f"A message takes at most {ATTACHMENTS} attachments.")
    attached = [await attach(core, attachment) for attachment in request.attachments]
    message = Message(new_id(), "user", [TextPart(request.message)], timestamp())
    message.attachments = [AttachmentInfo(file.name, file.media_type) for file in attached] or None
    return Entry(message, prompt=None if ask.text == request.message else ask.text), attached, ask


async def _expand(core: Core, request: ChatRequest, ask: Ask, name: str, arguments: str) -> Ask:
    if name in MODES:
        if not arguments:
            raise Invalid(f"/{name} needs something after it, such as: /{name} {_EXAMPLES[name]}")
        return replace(ask, text=arguments, mode=MODES[name], forced_query=arguments if name == "search" else None)
    cwd = await naming.folder(core, request.cwd)
    if session := naming.named_session(request):
        with contextlib.suppress(NotFound):
            cwd = Path((await core.sessions.call(session, mail.Look)).record.cwd)
    if name.startswith("skill:") and not core.config.settings.enable_skill_commands:
        return ask
    found = await trio.to_thread.run_sync(resources.load, cwd, core.config.settings)
    return replace(ask, text=found.expand(name, arguments) or ask.text)


_EXAMPLES = {"plan": "heat pumps or gas?", "run": "plot a sine wave", "search": "tide times in Brest"}


async def attach(core: Core, attachment: Attachment) -> Attached:
    name, data = " ".join(attachment.name.split())[:200] or "attachment", attachment.data
    if data is None:
        if attachment.path is None:
            raise Invalid(f"The attachment {name} needs `data` or `path`.")
        data = await trio.to_thread.run_sync(
            files.read, core.config.workspace, naming.private_paths(core), attachment.path
        )
    if image := _IMAGE.match(data):
        return Attached(name, f"image/{image.lastgroup}", base64.b64encode(data).decode())
    try:
        evidence = await core.shared.services.reader.decode(data, attachment.media_type, name=name)
    except UpstreamError as error:
        kinds = "Attachments may be text, Markdown, HTML, CSV, PDF, PNG, JPEG, GIF or WebP."
        raise Invalid(f"Cannot read {name}: {error}. {kinds}") from None
    is_plain = attachment.media_type.startswith("image/") or not attachment.media_type
    return Attached(name, "text/plain" if is_plain else attachment.media_type[:100], evidence.text)
