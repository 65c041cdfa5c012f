"""The recogniser's process. With the argument `fetch`, it only downloads the models."""

import functools
import sys

from breezed.children.inside import Link
from breezed.errors import Unavailable, UpstreamError
from breezed.recognition import files


def _fetch(link: Link) -> None:
    try:
        files.fetch()
        link.send("")
    except (Unavailable, UpstreamError) as error:
        link.send(str(error))
    except OSError as error:
        link.send(f"the recogniser could not be stored ({error.strerror}); check the disk")


def _serve(link: Link) -> None:
    from breezed.recognition.engine import Engine
    from breezed.recognition.scans import recognise

    engine = functools.cache(Engine)

    def answer(request: tuple[bytes, int]) -> object:
        """What the page says, or why there is no recogniser."""
        try:
            return recognise(engine(), *request)
        except Unavailable as error:
            return str(error)

    link.serve(tuple[bytes, int], answer)


if __name__ == "__main__":
    (_fetch if sys.argv[1:] == ["fetch"] else _serve)(Link())
