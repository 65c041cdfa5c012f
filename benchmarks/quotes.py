"""How often a quote is shown before the answer, and how often it then holds the answer.

python -m benchmarks.quotes QUESTIONS.jsonl.gz DOCUMENTS.jsonl.gz

A question has `question`, `answers` and the ids of its `docs`. A document has `id`, `title` and
`text`. The threshold was chosen on the even rows, so the figures of the odd rows are the fair ones.
"""

import gzip
import json
import re
import sys
from collections.abc import Sequence
from typing import Any

import trio
from msgspec.structs import replace

from breezed.config.file import Evidence
from breezed.documents import formats
from breezed.documents.document import Raw
from breezed.evidence.pool import Candidate
from breezed.evidence.quote import SURE, ranked_quotes
from breezed.evidence.rerank import ByModel
from breezed.models.small import files
from breezed.models.small.encoder import Encoder
from breezed.models.small.prepare import prepare
from breezed.text.words import fold
from breezed.turn.intent import need_of
from breezed.turn.profiles import SMALL
from breezed.turn.sources.budget import Room
from breezed.turn.sources.selecting import choose


class InProcess:
    """The ranker's model, without a daemon."""

    is_ready = True

    def __init__(self) -> None:
        model = files.chosen(Evidence())["ranker"]
        prepare(model, print)
        self._encoder = Encoder(model.folder, 2)

    def prepare(self) -> None:
        pass

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        return [{"relevant": logits[-1]} for logits in self._encoder.logits(pairs)]


def rows_of(path: str) -> list[dict[str, Any]]:
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]


def holds(text: str, answers: list[str]) -> bool:
    def plain(said: str) -> str:
        words = re.sub(r"[^\w\s]", "", fold(said)).split()
        return f" {' '.join(word for word in words if word not in ('a', 'an', 'the'))} "

    return any(plain(answer) in plain(text) for answer in answers)


def candidate(row: dict[str, Any]) -> Candidate:
    text = re.sub(r"\n+", "\n\n", row["text"])
    return Candidate(replace(formats.read(Raw(text.encode(), "a.txt")), title=row["title"]))


async def main(questions: str, documents: str) -> None:
    by_id, scorer = {row["id"]: row for row in rows_of(documents)}, InProcess()
    chars, outcomes = SMALL.evidence_chars or 0, []
    for row in rows_of(questions):
        found = [candidate(by_id[key]) for key in row["docs"]]
        sources = await choose(
            ByModel(scorer), need_of(row["question"]), [], found, Room(chars, chars, chars)
        )
        ranked = await ranked_quotes(scorer, row["question"], sources)
        score, text = (ranked[0][0], ranked[0][1].text) if ranked else (float("-inf"), "")
        outcomes.append((score, holds(text, row["answers"])))
    for least in sorted({SURE, 0, 12, 15, 17}):
        print(f"at least {least:4}{'*' if least == SURE else ' '}", end="")
        for name, half in (("even", outcomes[::2]), ("odd", outcomes[1::2])):
            shown = [is_right for score, is_right in half if score >= least]
            print(
                f"   {name} rows: {len(shown):3} of {len(half)} shown, {sum(shown):3} right", end=""
            )
        print()


if __name__ == "__main__":
    trio.run(main, *sys.argv[1:])
