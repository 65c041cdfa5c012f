"""A mail as its reader sees it: who wrote to whom, its text, and what came with it."""

from collections.abc import Sequence

from msgspec.structs import replace

from breezed.documents import formats
from breezed.documents.document import Block, Document, Heading, Paragraph, Raw, Unreadable
from breezed.documents.limited import limited

MOST_ATTACHMENTS = 50
MOST_DEPTH = 5  # Of mails within mails.
NAME_CHARS = 120


def assembled(
    headers: dict[str, str],
    date: str,
    body: list[Block],
    attached: Sequence[Raw | Document],
    depth: int,
) -> Document:
    """An attachment that cannot be read costs only itself. One that is a Document is a mail."""
    head = "\n".join(f"{name}: {value}" for name, value in headers.items() if value)
    whole = Document([Paragraph(head), *body] if head else body, headers["Subject"], date)
    for own in attached[:MOST_ATTACHMENTS]:
        name = " ".join((own.name if isinstance(own, Raw) else own.title).split())[:NAME_CHARS]
        label = f"its attachment {name}".strip()
        try:
            part = own if isinstance(own, Document) else _read(own, depth)
        except Unreadable as error:
            part = Document([], notes=(f"it was not read, as {error}",))
        if part.scans:
            part = replace(
                part,
                notes=(*part.notes, "its pictures were not read; save it as a file of its own"),
            )
        # A page's number would seem to be the mail's own.
        blocks = [replace(block, page=0, slide=0, line=0) for block in part.blocks]
        whole = limited(
            replace(
                whole,
                blocks=[*whole.blocks, Heading(f"Attached: {name}", 1), *blocks]
                if blocks
                else whole.blocks,
                notes=(*whole.notes, *(f"{label}: {note}" for note in part.notes)),
                remarks=(*whole.remarks, *(f"{label}: {remark}" for remark in part.remarks)),
                recognised=whole.recognised or part.recognised,
                is_cut=part.is_cut,
            )
        )
        if whole.is_cut:
            break
    if len(attached) > MOST_ATTACHMENTS:
        rest = f"only the first {MOST_ATTACHMENTS} of its {len(attached)} attachments were read"
        return replace(whole, notes=(*whole.notes, rest))
    return whole


def _read(attachment: Raw, depth: int) -> Document:
    if depth >= MOST_DEPTH:
        raise Unreadable(f"it lies within more than {MOST_DEPTH} other mails")
    return formats.read(replace(attachment, depth=depth + 1))
