"""From an OpenAI client's messages to a question."""

import base64
import contextlib
import re

from msgspec.structs import replace
from quart import request

from breezed.actors.compose import attach, require_message
from breezed.actors.material import IMAGE_MEMORY, image_of
from breezed.api import stateless
from breezed.api.route import Core
from breezed.api.v1.replies import SOURCES_HEADING
from breezed.documents.formats import picture_type
from breezed.errors import Invalid, NotFound, TooLarge
from breezed.limits import ATTACHMENTS
from breezed.models.base import Image
from breezed.models.server import RELAY_HEADER
from breezed.patterns import regex
from breezed.render.lead import without_own_lines
from breezed.store.records import Attached, Entry
from breezed.turn.context import Material
from breezed.turn.history import History, Past
from breezed.turn.intent import is_a_clients_chore
from breezed_protocol import Message
from breezed_protocol import openai as wire
from breezed_protocol.chat import Attachment
from breezed_protocol.parts import AttachmentInfo, TextPart

_DATA_URL = regex(r"data:([\w.+-]+/[\w.+-]+)?(?:;[\w-]+=[\w.-]+)*;base64,")


def refuse_own_requests() -> None:
    """They would go round without end."""
    if RELAY_HEADER in request.headers:
        raise Invalid(
            "A provider's `base_url` points at breezed itself. Point it at a model server."
        )


async def question_in(core: Core, asked: wire.CompletionRequest) -> stateless.Question:
    """A client's tools are passed over, since a model that reads web pages must have none."""
    refuse_own_requests()
    if any(
        choice not in (None, "auto", "none") for choice in (asked.tool_choice, asked.function_call)
    ):
        raise Invalid('breezed calls none of your `tools`. Set `tool_choice` to "auto" or "none".')
    if asked.n not in (None, 1):
        raise Invalid("`n` must be 1.")
    dialogue = [m for m in asked.messages if m.role == "user" or (m.role == "assistant" and m.text)]
    if not dialogue or dialogue[-1].role != "user":
        raise Invalid("The last of `messages` must be the user's.")
    *earlier, last = dialogue
    material, text = await _material(core, dialogue), last.text
    if not text.strip() and (material.files or _images(last)):
        text = "Describe this image." if _images(last) else "Summarise this."
    require_message(text)
    if asked.model != "breezed":
        try:
            core.shared.services.models.check(core.config, asked.model)
        except Invalid as error:
            raise NotFound(f"{error} The model `breezed` chooses for you.") from None
    instructions = "\n\n".join(m.text for m in asked.messages if m.role in ("system", "developer"))
    ask = replace(
        stateless.usual_choices(core),
        thinking="off" if asked.reasoning_effort == "none" else asked.reasoning_effort,
        model=None if asked.model == "breezed" else asked.model,
    )
    if asked.web_search is not None:
        ask = replace(ask, web_search=asked.web_search)
    elif is_a_clients_chore(text, instructions):
        ask = replace(ask, web_search=False)
    if forced := re.fullmatch(r"/search\s+(\S.*)", text, re.S):
        ask, text = replace(ask, forced_query=forced[1]), forced[1]
    said = [
        Message("", "user", [TextPart(m.text)], "", attachments=_attachments(m))
        if m.role == "user"
        else Message("", "assistant", [TextPart(_as_written(m.text))], "")
        for m in earlier
    ]
    history = History([Past(Entry(message)) for message in said])
    return stateless.Question(text, ask, instructions, material, history)


def _as_written(answer: str) -> str:
    """Without what breezed added to it, which a model would imitate."""
    text, has_sources, _ = answer.partition(SOURCES_HEADING)
    return without_own_lines(text) if has_sources else text


def _parts(message: wire.RequestMessage) -> list[wire.ContentPart]:
    return message.content if isinstance(message.content, list) and message.role == "user" else []


def _attachments(message: wire.RequestMessage) -> list[AttachmentInfo]:
    """That an earlier message had files, which its answer may repeat."""
    return [AttachmentInfo("", "") for part in _parts(message) if part.file or part.image_url]


async def _material(core: Core, dialogue: list[wire.RequestMessage]) -> Material:
    newest_first = dialogue[::-1]
    files = [[part.file for part in _parts(message) if part.file] for message in newest_first]
    if sum(map(len, files)) > ATTACHMENTS:
        raise TooLarge(f"A conversation takes at most {ATTACHMENTS} files.")
    attached = [[await _attached(core, file) for file in given] for given in files]
    shown: list[list[Image]] = []
    for at, message in enumerate(newest_first[:IMAGE_MEMORY]):
        shown.append([image_of(file) for file in attached[at] if file.is_image])
        # An earlier one at an address is passed over: it must not fail every later message.
        for number, image in enumerate(_images(message, only_data=at > 0), 1):
            read = await _picture(core, image, number)
            shown[at].append(image_of(read) if read and read.is_image else image)
            attached[at] += [read] if read else []
    own, *earlier = [[file.read() for file in given] for given in attached]
    return Material(
        own,
        list(filter(None, earlier)),
        images=tuple(shown[0] or (image for images in shown for image in images)),
        images_are_earlier=not shown[0],
        originals={file.original: file.data or b"" for given in attached for file in given},
    )


async def _picture(core: Core, image: Image, number: int) -> Attached | None:
    """None for one that breezed cannot read, which the model may still make sense of."""
    data = _decoded(image.base64)
    if number <= ATTACHMENTS and picture_type(data):
        with contextlib.suppress(Invalid):
            return await attach(core.shared, Attachment(f"Image {number}", image.media_type, data))
    return None


async def _attached(core: Core, file: wire.FileData) -> Attached:
    head = _DATA_URL.match(file.file_data or "")
    data = _decoded((file.file_data or "")[head.end() if head else 0 :])
    if not data:
        raise Invalid("A file needs its `file_data` in base64: breezed keeps no uploads.")
    media_type = (head[1] or "") if head else ""
    return await attach(core.shared, Attachment(file.filename or "file", media_type, data))


def _images(message: wire.RequestMessage, *, only_data: bool = False) -> tuple[Image, ...]:
    images = []
    for url in (part.image_url.url for part in _parts(message) if part.image_url):
        head = _DATA_URL.match(url)
        if head and (head[1] or "").startswith("image/") and _decoded(url[head.end() :]):
            images.append(Image(head[1], url[head.end() :]))
        elif not only_data:
            raise Invalid("An image must be a base64 `data:` URL: breezed fetches none.")
    return tuple(images)


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        return b""
