"""The process that holds the encoders. Each is loaded on its first request."""

import contextlib
import sqlite3
from pathlib import Path

from breezed.children.inside import Link
from breezed.models.small import records
from breezed.models.small.encoder import Encoder, give_memory_back
from breezed.models.small.files import THREADS, WEIGHTS, is_whole, mark_as_damaged
from breezed.models.small.matching import matches
from breezed.models.small.wire import Match, Near, Nearest, Read, Request, Score, Scores

# One turn needs three models, or four in an English chat with files. Four are held only if their
# weights are this small together. The one that rested longest makes room.
ALWAYS_HELD, MOST_HELD, MOST_WEIGHT_BYTES = 3, 4, 250_000_000


def _fit_together(folders: list[str]) -> bool:
    files = (Path(folder, WEIGHTS) for folder in folders)
    weight = sum(file.stat().st_size for file in files if file.exists())
    return len(folders) <= (MOST_HELD if weight <= MOST_WEIGHT_BYTES else ALWAYS_HELD)


def main() -> None:
    encoders: dict[str, Encoder] = {}

    def answer(request: Request) -> Scores:
        folder = Path(request.folder)
        if request.folder not in encoders:
            if not is_whole(folder):
                mark_as_damaged(folder)
                return Scores(is_damaged=True)
            while not _fit_together([*encoders, request.folder]):
                del encoders[next(iter(encoders))]
            give_memory_back()
            encoders[request.folder] = Encoder(folder, THREADS)
            give_memory_back()
        encoder = encoders[request.folder] = encoders.pop(request.folder)
        match request:
            case Score(pairs=pairs):
                rows = encoder.logits(pairs)
                return Scores([dict(zip(encoder.labels, row, strict=True)) for row in rows])
            case Match(texts=texts, examples=examples):
                return Scores(matches(encoder, texts, examples))
            case Near(text=text, others=others):
                return Scores([{"nearness": own} for own in encoder.nearness(text, others)])
            case Nearest(text=text, language=language, among=among, most=most):
                with contextlib.suppress(sqlite3.Error):  # The search by words meets it, and tells.
                    (vector,) = encoder.kept_vectors([text])
                    return Scores(nearest=records.nearest(vector, language, among, most))
            case Read(question=question, passages=passages):
                return Scores(spans=encoder.spans(question, passages))
        return Scores()

    Link().serve(Request, answer)  # type: ignore[arg-type]  # msgspec takes a union as a type.


if __name__ == "__main__":
    main()
