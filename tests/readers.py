"""Everything that reads outside text, and the long runs that make a careless pattern crawl."""

import contextlib

import trio

from breezed.checking.drafts.links import with_markers
from breezed.config.file import Evidence
from breezed.documents import formats
from breezed.documents.document import Document, Raw, Table, Unreadable
from breezed.evidence.pool import Candidate
from breezed.evidence.rank import ByWording
from breezed.evidence.totals import computed
from breezed.kernel.cell import Cell
from breezed.library import chunks, terms
from breezed.models.small.host import SmallModels
from breezed.models.think import without_thinking
from breezed.render.document import as_markdown
from breezed.render.markdown import render
from breezed.service.logfile import printable
from breezed.store.index import comparable
from breezed.store.records import Ask
from breezed.text.differences import changes
from breezed.turn import intent, replies
from breezed.turn.answer.continuing import Continuation
from breezed.turn.sources.selecting import best_passages
from breezed.web.links import without_urls
from breezed_protocol import Message
from breezed_protocol.chat import RenderItem
from breezed_protocol.parts import Source, TextPart
from tests.checking.offline import check

RUNS = "1 1, 1. 1- [ ] [1] [1, ( ) { $ $$ * _ ` | < <b> <div> & > - # . a A a. www. 灯".split()
RUNS += [" ", "\n", "\t", "\r", "1 ", "- ", "> ", "A ", "[a](", "\\(", '"', '{"', "|-"]
RUNS += ["![", "\\[", "\x1b[", "<think>", "```\n", "“", "«", "「", "（", "' "]
SOURCES = [Source(1, "Bridge", "", ["The bridge cost 412 million euros."])]


def in_a_sentence(run, chars):
    return f"The bridge cost {run * (chars // len(run))}x euros [1]."


def document(text, name="a.txt"):
    with contextlib.suppress(Unreadable):
        return formats.read(Raw(text.encode(), name))


def as_a_file(name):
    return lambda text: document(text, name)


def selected(text):
    return trio.run(best_passages, ByWording(), "bridge cost", [Candidate(document(text))], 6000)


def as_a_message(text):
    without_embedder = SmallModels().scorer("embedder", Evidence(embedder="off"), print)
    setting = intent.Setting("Who?", "who", follows_own_text=True, titles=["a.txt"])
    understood = trio.run(intent.understand, text, Ask(), setting, without_embedder)
    return understood, intent.is_harmless(text), intent.simpler(text), without_urls(text)


def printed(text):
    cell = Cell()
    cell.add("stream", {"name": "stdout", "text": text})
    return cell.output()


def joined(text):
    continuation = Continuation(text)
    return continuation.feed(text) + continuation.finish()


READERS = {
    "checking an answer": lambda text: check(text, SOURCES).citations,
    "checking against a source": lambda text: (
        check("It cost 412 euros [1].", [Source(1, "A", "", [text])]).citations
    ),
    "checking a row against a table": lambda text: (
        check(
            f"| a | b |\n|-|-|\n| {text} | 4 [1] |",
            [Source(1, "A", "", [f"| {text} | b |\n|-|-|\n| 2 | {text} |"])],
        ).citations
    ),
    "finding links in a text": lambda text: with_markers(text),
    "finding links after a list": lambda text: with_markers(f"{text}\n\nSources\n1. {text}"),
    "comparing two wordings": lambda text: changes(text, text[::-1]),
    "drawing an answer": lambda text: render(RenderItem(text, SOURCES)).blocks,
    "exporting an answer": lambda text: as_markdown(
        "A", [Message("m", "assistant", [TextPart(text)], "")]
    ),
    "continuing an answer": joined,
    "a model's tool request": lambda text: replies.json_objects(without_thinking(text)),
    "a message": as_a_message,
    **{f"a .{kind} file": as_a_file(f"a.{kind}") for kind in ("txt", "md", "html", "csv", "json")},
    "an .rtf file": lambda text: document(r"{\rtf1 " + text, "a.rtf"),
    "an .eml file": as_a_file("a.eml"),
    "totals": lambda text: computed(Document([Table([text], [[text]] * 10, text)]), "total"),
    "selecting passages": selected,
    "indexing a file": lambda text: [
        terms.indexable(chunk.text) for chunk in chunks.chunks_of(document(text).blocks)
    ],
    "indexing a chat": comparable,
    "Python's output": printed,
    "a terminal or a log": printable,
}
