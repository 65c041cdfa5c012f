"""Fits the weights of the Finding, and scores them on questions that they were not fitted to.

python -m benchmarks.findings QUESTIONS.jsonl.gz DOCUMENTS.jsonl.gz [ANSWERS.jsonl]

A question has `question`, `lang`, `answers`, the ids of its `docs`, and a `date` if it is about the
news. A document has `id`, `title`, `text` and perhaps a `date`. Each English question is asked with
its documents, and again without whatever in them holds the answer.

With ANSWERS, a language model's texts are held to the questions too. Each has the question's `id`,
`answerable`, its `text`, whether that is `right`, and in `parts` the output of its sources.
"""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple
from unittest import mock

import msgspec
import numpy as np
import trio
from numpy.typing import NDArray

from benchmarks.sets import Row, rows_of
from breezed.config.file import Evidence
from breezed.documents.document import Block, Document, Heading, Paragraph
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.span import Span
from breezed.finding import holding, outcome, weighing
from breezed.finding.poll import Poll, Weighed
from breezed.finding.stretches import best_stretches
from breezed.models.small import files
from breezed.models.small.encoder import Encoder
from breezed.models.small.prepare import prepare
from breezed.text.words import content_stems, words
from breezed.turn.check.standing import with_the_verdicts
from breezed.turn.intent import fact_in, need_of
from breezed.turn.sources.finding import ROOM
from breezed_protocol.parts import SourcesOutput

FOLDS, DEALS, RIDGE = 5, 5, 2


class InProcess:
    """A small model, without a daemon."""

    def __init__(self, job: files.Job) -> None:
        model = files.chosen(Evidence())[job]
        prepare(model, print)
        self._encoder = Encoder(model.folder, 2)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        rows = self._encoder.logits(pairs)
        return [dict(zip(self._encoder.labels, row, strict=True)) for row in rows]

    async def spans(self, question: str, passages: Sequence[str]) -> list[Span]:
        return self._encoder.spans(question, passages)


class Case(NamedTuple):
    row: Row
    is_answerable: bool
    poll: Poll | None  # None if the question is not taken to seek a fact.
    best: list[Weighed]

    def is_right(self, answer: str) -> bool:
        return gives(answer, self.row)


def gives(text: str, row: Row) -> bool:
    """Whether it has half of the words that one of the true answers adds to the question."""
    asked, given = set(content_stems(row["question"])), set(content_stems(text))
    wanted = (set(content_stems(own)) - asked for own in row["answers"])
    return holds(text, row) or any(0 < len(own) <= 2 * len(own & given) for own in wanted)


def holds(text: str, row: Row) -> bool:
    def plain(said: str) -> str:
        return f" {' '.join(word for word in words(said) if word not in ('a', 'an', 'the'))} "

    return any(plain(answer) in plain(text) for answer in row["answers"])


def document_of(page: Row, row: Row) -> Document:
    """A news page is as old today as it was when the question was asked, unless that has a year."""
    written = page.get("date", "")
    if written and not re.search(r"\b20\d\d\b", row["question"]):
        age = date.fromisoformat(row["date"]) - date.fromisoformat(written)
        written = min(date.today() - age, date.today()).isoformat()
    lines = (" ".join(line.split()) for line in page["text"].split("\n"))
    blocks: list[Block] = [Heading(page["title"]), *map(Paragraph, filter(None, lines))]
    return Document(blocks, page["title"], written, url=page["url"])


def with_and_without_the_answer(pages: list[Row], row: Row) -> Iterator[tuple[bool, list[Row]]]:
    yield True, pages
    rest = [page for page in pages if not holds(page["title"], row)]
    if "date" in row:  # A story tells its answer in many ways, and so goes whole.
        rest = [page for page in rest if not holds(page["text"], row)]
    else:
        kept = ([x for x in page["text"].split("\n") if not holds(x, row)] for page in rest)
        rest = [page | {"text": "\n".join(own)} for page, own in zip(rest, kept, strict=True)]
    if len(rest) > 1:
        yield False, rest


async def polled(questions: str, documents: str, *models: Any) -> list[Case]:
    ranker, reader, checker = models
    by_id, cases = {page["id"]: page for page in rows_of(documents)}, []
    for row in (row for row in rows_of(questions) if row["lang"] == "en"):
        fact, own = fact_in(row["question"]), [by_id[key] for key in row["docs"]]
        for is_answerable, pages in with_and_without_the_answer(own, row):
            poll, best = None, []
            if fact:
                pool = Pool([Candidate(document_of(page, row)) for page in pages], ROOM.chars)
                stretches = await best_stretches(ranker, need_of(row["question"]), pool) or []
                await (poll := Poll(fact, pool, stretches)).read(reader)
                best = await poll.best(checker, poll.readings)
            cases.append(Case(row, is_answerable, poll, best))
    return cases


def fitted(cases: Sequence[Case]) -> NDArray[Any]:
    """The weights and then the bias, by Newton's method."""
    tested = [(case, own) for case in cases for own in case.best if not own.misfit]
    signs = np.array([[*own.signs, 1] for _, own in tested])
    truth = np.array([case.is_right(own.reading.answer) for case, own in tested], float)
    weights, ridge = np.zeros(signs.shape[1]), np.diag([RIDGE] * (signs.shape[1] - 1) + [0])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chance * (1 - chance)) @ signs + ridge
        weights -= np.linalg.solve(curvature, signs.T @ (chance - truth) + ridge @ weights)
    return weights


def held_out(cases: list[Case], sure: float) -> Iterator[tuple[Case, outcome.Outcome]]:
    """Each case several times, judged with the weights that the other questions give."""
    ids = sorted({case.row["id"] for case in cases})
    for deal in range(DEALS):
        order = np.random.default_rng(deal).permutation(len(ids))
        folds = dict(zip(ids, order % FOLDS, strict=True))
        for fold in range(FOLDS):
            *weights, bias = fitted([case for case in cases if folds[case.row["id"]] != fold])
            with mock.patch.multiple(weighing, WEIGHTS=weights, BIAS=bias):
                for case in cases:
                    if case.poll and folds[case.row["id"]] == fold:
                        best = sorted(case.best, key=lambda own: -own.chance)
                        with mock.patch.object(outcome, "SURE", sure):
                            found = outcome.outcome_of(case.poll, best)
                        yield case, found


def report(cases: list[Case]) -> None:
    *weights, bias = fitted(cases).round(2).tolist()
    print(f"WEIGHTS = {weighing.Signs(*weights)}\nBIAS = {bias}")
    answerable = sum(case.is_answerable for case in cases)
    print(f"{answerable} questions, {len(cases) - answerable} of them also without their answer")
    for sure in sorted({outcome.SURE, 0.5, 0.6, 0.7, 0.8}):
        judged = list(held_out(cases, sure))
        given = [(c.is_answerable, c.is_right(o.reading.answer)) for c, o in judged if o.reading]
        ends = [case.is_answerable for case, own in judged if own.is_a_dead_end]
        print(
            f"at {sure:.2f}{'*' if sure == outcome.SURE else ' '} {scores(given, answerable)};"
            f" nothing found {ends.count(False) / DEALS:.0f} times rightly,"
            f" {ends.count(True) / DEALS:.0f} wrongly"
        )


def report_on_answers(cases: list[Case], path: str, reader: Any, checker: Any) -> None:
    with open(path) as file:
        answers = {(own["id"], own["answerable"]): own for own in map(json.loads, file)}
    agreeing: dict[int, holding.Agreement] = {}
    for case in cases:
        if case.poll and (own := answers.get((case.row["id"], case.is_answerable))):
            found = trio.run(holding.agreement_with, own["text"], case.poll, reader, checker)
            agreeing[id(case)] = found or holding.Agreement([], [])
    answerable = sum(is_answerable for _, is_answerable in answers)
    for sure in sorted({holding.SURE_IF_AGREED, 0.1, 0.2, 0.3, 0.4}):
        given = []
        for case, before in held_out(cases, outcome.SURE):
            if case.poll and id(case) in agreeing:
                own = answers[case.row["id"], case.is_answerable]
                agreed = agreeing[id(case)]
                agreed.best.sort(key=lambda weighed: -weighed.chance)
                verdicts = msgspec.convert(own["parts"][0], SourcesOutput).verdicts
                with mock.patch.object(holding, "SURE_IF_AGREED", sure):
                    finding = holding.held(case.poll, before, agreed).finding(1)
                if (with_the_verdicts(finding, verdicts) or finding).status == "answered":
                    given.append((case.is_answerable, own["right"]))
        mark = "*" if sure == holding.SURE_IF_AGREED else " "
        print(f"with the model, at {sure:.2f}{mark} {scores(given, answerable)}")


def scores(given: list[tuple[bool, bool]], answerable: int) -> str:
    """Of the answers that were vouched for: whether each had one, and whether it was right."""
    return (
        f"right when answered {sum(right for _, right in given) / len(given):.3f};"
        f" answered and right {given.count((True, True)) / DEALS / answerable:.3f};"
        f" misled without the answer {given.count((False, False)) / DEALS:.0f}"
    )


def main(questions: str, documents: str, *answers: str) -> None:
    jobs: tuple[files.Job, ...] = ("ranker", "reader", "checker")
    ranker, reader, checker = map(InProcess, jobs)
    report(cases := trio.run(polled, questions, documents, ranker, reader, checker))
    for path in answers:
        report_on_answers(cases, path, reader, checker)


if __name__ == "__main__":
    main(*sys.argv[1:])
