"""The process that holds the encoders. Each is loaded on its first request."""

import os
from pathlib import Path

from breezed.children.inside import Link
from breezed.models.small.encoder import Encoder
from breezed.models.small.files import READY
from breezed.models.small.matching import matches
from breezed.models.small.prepare import is_whole
from breezed.models.small.wire import Match, Request, Score, Scores

THREADS = min(4, os.cpu_count() or 1)  # More would compete with the model that is answering.


def main() -> None:
    encoders: dict[str, Encoder] = {}

    def answer(request: Request) -> Scores:
        folder = Path(request.folder)
        if request.folder not in encoders:
            if not is_whole(folder):
                (folder / READY).unlink(missing_ok=True)
                return Scores(is_damaged=True)
            encoders[request.folder] = Encoder(folder, THREADS)
        encoder = encoders[request.folder]
        match request:
            case Score(pairs=pairs):
                rows = encoder.logits(pairs)
                return Scores([dict(zip(encoder.labels, row, strict=True)) for row in rows])
            case Match(texts=texts, examples=examples):
                return Scores(matches(encoder, texts, examples))
        return Scores()

    Link().serve(Request, answer)  # type: ignore[arg-type]  # msgspec takes a union as a type.


if __name__ == "__main__":
    main()
