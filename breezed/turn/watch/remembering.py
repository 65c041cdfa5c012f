"""What a watch keeps of a look, for the next one to be compared with."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from breezed.checking.claims import without_markers
from breezed.store.watches import Seen, Statement
from breezed.turn.watch.restating import overlap
from breezed.turn.watch.revisions import SNIPPET, Revisions, Sentence
from breezed.web.links import page_key
from breezed_protocol import Message
from breezed_protocol.parts import SourcesOutput

KEPT_SOURCES, KEPT_BYTES = 100, 1_000_000  # Those that were last among the results.
KEPT_STATEMENTS, KEPT_ANSWERS = 80, 20


def after_a_look(revisions: Revisions, bearing: Sequence[Sentence]) -> Seen:
    """Where nothing was said. A rewording takes over from the sentence that was reported."""
    keys = revisions.keys
    heirs = [own for own in bearing if revisions.has_dropped_the_answer(keys[own.source])]
    return _with(revisions, revisions.seen.statements, bearing, heirs)


def after_a_report(
    revisions: Revisions,
    bearing: Sequence[Sentence],
    news: Sequence[Sentence],
    answer: str,
    report: Message,
) -> Seen:
    """`answer` is the short one that it was made for, if any."""
    old, found = revisions.seen, report.sources or SourcesOutput([], [])
    rested_on = [*news, *_quoted(revisions, found)]
    if found.finding and found.finding.status == "answered":
        answer = answer or found.finding.answer or ""
    dates = (revisions.pool.candidates[own.source].document.date for own in rested_on)
    earlier = [replace(own, is_reported=False) for own in old.statements]
    return replace(
        _with(revisions, earlier, bearing, rested_on),
        answers=(*old.answers, answer)[-KEPT_ANSWERS:],  # An empty one: none stands any more.
        # A page that is dated in the future would make every other seem old.
        as_of=min(max([old.as_of, *dates]), date.today().isoformat()),
        said=without_markers(report.text),
        said_at=report.created_at,
    )


def _with(
    revisions: Revisions,
    earlier: Sequence[Statement],
    bearing: Sequence[Sentence],
    reported: Sequence[Sentence],
) -> Seen:
    statements = {(own.source, own.text): own for own in earlier}
    for old in revisions.dropped:
        statements[old.source, old.text] = Statement(old.text, old.source, is_withdrawn=True)
    for own in (*bearing, *reported):
        key = revisions.keys[own.source]
        known = statements.pop((key, own.text), None)
        is_reported = own in reported or bool(known and known.is_reported)
        statements[key, own.text] = Statement(own.text, key, is_reported)
    kept = sorted(statements.values(), key=lambda own: own.is_reported)[-KEPT_STATEMENTS:]
    now = revisions.checksums()
    sources = {key: sums for key, sums in revisions.seen.sources.items() if key not in now} | now
    while len(sources) > len(now) and (
        len(sources) > KEPT_SOURCES or sum(map(len, sources.values())) > KEPT_BYTES
    ):
        del sources[next(iter(sources))]
    return replace(revisions.seen, sources=sources, statements=tuple(kept))


def _quoted(revisions: Revisions, found: SourcesOutput) -> Iterator[Sentence]:
    """The sentences that bear the answer out."""
    quotes = [(own.n, own.quote or "") for own in found.citations if own.verdict == "supported"]
    quotes += [(found.quote.n, found.quote.text)] if found.quote else []
    keys = {own.n: page_key(own.url) if own.url else own.path for own in found.sources}
    for n, quote in quotes:
        text, pool = " ".join(quote.split()), revisions.pool
        for index in (
            at for at, key in enumerate(revisions.keys) if key.removeprefix(SNIPPET) == keys.get(n)
        ):
            units = (at for at in pool.span(index) if overlap(text, pool.units[at].text))
            sentences = (own for at in units for own in revisions.sentences(at))
            yield from (own for own in sentences if own.text in text or text in own.text)
