"""The process that reads binary formats, so that a hostile file can cost only this process."""

from breezed.children.inside import Link
from breezed.documents import formats
from breezed.documents.document import Read, Request, Unreadable


def _read(request: Request) -> Read:
    try:
        document = formats.read(request.raw)
        if not request.for_a_model:
            return Read(document)
        from breezed.documents import pictures

        return Read(document, pictures.for_a_model(request.raw.data))
    except Unreadable as error:
        return Read(None, problem=str(error))


if __name__ == "__main__":
    Link().serve(Request, _read)
