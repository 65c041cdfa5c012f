"""Releases real news day by day to a watch, and counts what it reports.

python -m benchmarks.watches QUESTIONS.jsonl.gz DOCUMENTS.jsonl.gz [--half 0|1] [--without JOB]

The files are those of `benchmarks.findings`. A watch starts on the day of a question's oldest
article, and looks again on each day on which another one came out. The real change is the first
article with the true answer in the ten days before the question was asked. No language model takes
part: the sentences that one would be asked to retell stand for its answer. A report is judged by
its short answer, where it has one.
"""

import argparse
from collections import Counter
from datetime import date, timedelta
from typing import Any, cast

import trio
from msgspec.structs import replace

from benchmarks.findings import InProcess, document_of, gives, holds
from benchmarks.sets import Row, rows_of
from breezed.evidence.pool import Candidate
from breezed.store.records import Ask
from breezed.store.watches import Seen
from breezed.turn.intent import Setting, understand
from breezed.turn.output import Output, unheard
from breezed.turn.sources.finding import Readers, find
from breezed.turn.watch import comparing, short_answers
from breezed.turn.watch.revisions import Sentence
from breezed_protocol import Message
from breezed_protocol import parts as wire

NEWS_DAYS = 10


class Absent:
    """A small model that is turned off."""

    is_ready = False

    @property
    def multilingual(self) -> "Absent":
        return ABSENT

    def prepare(self) -> None:
        pass

    async def score(self, *_: object) -> None:
        return None

    match = nearness = spans = score


class Present(InProcess):
    is_ready, multilingual = True, Absent()


ABSENT = Absent()


def report_of(text: str, finding: wire.Finding | None = None) -> Message:
    found = wire.SourcesOutput([], [], finding=finding)
    sources = wire.SourcesPart("", "output-available", wire.NoInput(), found)
    return Message("", "assistant", [sources, wire.TextPart(text)], "")


async def watched(row: Row, pages: list[Row], readers: Readers, is_shown: bool) -> Counter[str]:
    ask = Ask(look_anyway=True)
    intent = await understand(row["question"], ask, Setting(), readers.embedder)
    days = sorted({page["date"] for page in pages})
    since = (date.fromisoformat(row["date"]) - timedelta(NEWS_DAYS)).isoformat()
    telling = (page["date"] for page in pages if holds(f"{page['title']} {page['text']}", row))
    changes_on = min((day for day in telling if day >= since), default=days[0])
    seen, counts, has_told = Seen(), Counter[str](), False
    shift = timedelta()
    for day in days:
        released = [page for page in pages if page["date"] <= day]
        offered = [Candidate(document_of(page, row | {"date": day})) for page in released]
        # Each look happens "today", so what was remembered moves back with the articles.
        moved = date.fromisoformat(offered[0].document.date) - date.fromisoformat(
            released[0]["date"]
        )
        if seen.as_of:
            seen = replace(seen, as_of=str(date.fromisoformat(seen.as_of) + moved - shift))
        shift = moved
        comparison = await comparing.Comparison.of(intent, offered, seen, readers)
        await comparison.find_news(is_first=day == days[0])
        if day == days[0]:
            can_find = readers.reader.is_ready and readers.ranker.is_ready
            found = await find(intent, offered, readers, Output("", unheard)) if can_find else None
            reading = found and found.outcome.reading
            best = [own.text for own in comparison.remembered().statements[:1]]
            said = reading.sentence if reading else "".join(best)
            comparison.news += (
                [Sentence(reading.stretch.document if reading else 0, said)] if said else []
            )
            seen = comparison.remembered(report_of(said, found and found.outcome.finding(1)))
            has_told = gives(seen.answers[-1] or said, row)
            continue
        said = " ".join(own.text for own in comparison.news)
        seen = comparison.remembered(report_of(said) if said else None)
        is_right = bool(said) and gives(seen.answers[-1] or said, row)
        counts["looks"] += 1
        counts["looks after it was told"] += has_told
        if day == changes_on and not has_told:
            counts["real changes"] += 1
            counts["reported on the day"] += is_right
        if said:
            kind = "again" if is_right and has_told else "right" if is_right else "other"
            kind = (
                f"{kind}, {'before' if day < changes_on else 'since'}" if kind != "again" else kind
            )
            counts["reports"] += 1
            counts[f"reports: {kind}"] += 1
            if is_shown:
                print(f"{kind}: {row['question']} {row['answers']} {seen.answers} -> {said[:300]}")
        has_told = has_told or is_right
    return counts


async def main(options: argparse.Namespace) -> None:
    documents = {row["id"]: row for row in rows_of(options.documents)}
    rows = [row for row in rows_of(options.questions) if "date" in row]
    jobs: Any = ("ranker", "reader", "checker")
    models = [ABSENT if job in options.without else Present(job) for job in jobs]
    readers = cast(Any, Readers)(*models, ABSENT)
    short_answers.LIKELY = options.likely
    counts = Counter[str]()
    for row in rows if options.half is None else rows[options.half :: 2]:
        if pages := [documents[key] for key in row["docs"] if "date" in documents[key]]:
            counts += await watched(row, pages, readers, options.show)
            counts["questions"] += 1
    for name, count in sorted(counts.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("questions")
    parser.add_argument("documents")
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--without", action="append", default=[], metavar="JOB")
    parser.add_argument("--likely", type=float, default=short_answers.LIKELY)
    parser.add_argument("--show", action="store_true", help="print each report")
    trio.run(main, parser.parse_args())
