"""Gathers what a session holds for its next answer: files, images and the pages that it read."""

import base64
from collections.abc import Sequence
from itertools import pairwise

from breezed.actors.conversation import Conversation
from breezed.documents.formats import picture_type
from breezed.models.base import Image
from breezed.store import pages
from breezed.store.actor import Store
from breezed.store.records import Attached, Entry
from breezed.turn.context import Material
from breezed.turn.history import History

IMAGE_MEMORY = 6  # An image is sent again for this many later messages.


def image_of(file: Attached) -> Image:
    """What a model is shown of a picture. A HEIC, or one that was scaled down, is a JPEG by now."""
    return Image(picture_type(base64.b64decode(file.text[:32])) or file.media_type, file.text)


async def of(
    conversation: Conversation, store: Store, asked: Sequence[Entry], history: History
) -> Material:
    """For the messages that are `asked` now, at the end of the branch."""
    branch = conversation.branch
    attached = await conversation.files(
        [past.entry for past in branch if past.entry.message.attachments]
    )
    own = {entry.message.id for entry in asked}
    # An image whose turn failed may be why it failed, so it is not sent again.
    last = [past.entry.message for past in branch[-IMAGE_MEMORY:]]
    recent = {question.id for question, reply in pairwise(last) if reply.stop_reason != "error"}

    documents = {
        key: [file.read() for file in files if file.document or not file.is_image]
        for key, files in reversed(attached.items())
    }

    def images_of(keys: set[str]) -> tuple[Image, ...]:
        files = (file for key in reversed(attached) if key in keys for file in attached[key])
        return tuple(image_of(file) for file in files if file.is_image)

    urls = history.recent_urls()
    return Material(
        files=[document for key in documents if key in own for document in documents[key]],
        earlier_files=[found for key, found in documents.items() if found and key not in own],
        pages=await store.read(pages.kept, conversation.record.id, urls) if urls else {},
        images=images_of(own) or images_of(recent),
        images_are_earlier=not images_of(own),
    )
