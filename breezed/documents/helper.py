"""The process that reads binary formats, so that a hostile file can cost only this process."""

from breezed.children.inside import Link
from breezed.documents import formats
from breezed.documents.document import Document, Raw, Unreadable


def _read(raw: Raw) -> tuple[Document | None, str]:
    try:
        return formats.read(raw), ""
    except Unreadable as error:
        return None, str(error)


if __name__ == "__main__":
    Link().serve(Raw, _read)
