"""The `verify` role: a language model, with no tools, judges sentences against their sources."""

from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from breezed.checking.checker import ByWording
from breezed.checking.citations import HARD_TO_READ, Mark, marks_of
from breezed.checking.claims import Claim
from breezed.checking.quoting import MISQUOTED, TRANSLATED
from breezed.checking.reading import Reading
from breezed.errors import BreezedError, Invalid
from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.limits import SENTENCES_BY_VERIFY
from breezed.models.base import Call, Said, Schema, object_of
from breezed.models.registry import Model
from breezed.turn import prompts
from breezed.turn.history import BYTES_PER_TOKEN
from breezed.turn.output import Output
from breezed.turn.replies import as_list, json_objects
from breezed.turn.roles import Roles
from breezed_protocol.parts import Citation, Reason, Source

CLAIMS_A_CALL = 40
CLAIM_CHARS = 600
CONTEXT_CHARS = 300
MOST_CHARS = 40_000
REPLY_TOKENS = 1024  # To think in, and on top of that
TOKENS_A_CLAIM = 80
NO_VERIFIER = (
    "The built-in model judges sentences worse than the check does. Set `verify` under [models] to"
    " a capable one."
)
_VERDICTS = ["supported", "contradicted", "not-stated", "no-claim"]
_VERDICT = object_of(
    claim={"type": "integer"},
    quote={"type": "string"},
    verdict={"type": "string", "enum": _VERDICTS},
)
_SCHEMA = Schema("verify", object_of(verdicts={"type": "array", "items": _VERDICT}))

_SETTLED = (HARD_TO_READ, MISQUOTED, TRANSLATED)

Found = dict[Claim, list[Mark]]


async def as_configured(
    found: Found, readings: Mapping[int, Reading], question: str, roles: Roles, out: Output
) -> None:
    """Has every sentence judged, or only the close verdicts, as `evidence.verify` says."""
    unsure = {
        claim: [own for own in marks if own.judgement and own.judgement.is_unsure]
        for claim, marks in found.items()
    }
    try:
        if roles.config.config.evidence.verify == "all" and found:
            await judge_all(found, readings, question, roles, out)
        elif "verify" in roles.config.roles:
            await _judge(unsure, readings, question, roles, out, CLAIMS_A_CALL)
            _follow_their_bearers(found)
    except BreezedError as error:
        out.notice(f"The `verify` model gave no second opinion: {error}")


async def judge_all(
    found: Found, readings: Mapping[int, Reading], question: str, roles: Roles, out: Output
) -> None:
    """Changes `found`. A sentence with no mark gets one, unless the model finds no claim in it."""
    if not await roles.verifier():
        raise Invalid(NO_VERIFIER)
    asked = dict(found)
    for claim in [claim for claim, marks in found.items() if not marks][:SENTENCES_BY_VERIFY]:
        asked[claim] = await marks_of(claim, readings, ByWording(), question=question, strict=True)
    try:
        await _judge(asked, readings, question, roles, out, SENTENCES_BY_VERIFY)
    finally:  # What was judged before a failure is kept.
        for claim, marks in asked.items():
            found[claim] = found[claim] or [own for own in marks if own.citation.by == "model"]
        _follow_their_bearers(found)


async def _judge(
    found: Found,
    readings: Mapping[int, Reading],
    question: str,
    roles: Roles,
    out: Output,
    most: int,
) -> None:
    waiting = [
        (claim, mark)
        for claim, marks in found.items()
        for mark in marks
        if _can_be_judged(mark.citation, readings)
    ]
    if not waiting:
        return
    await out.status("Checking the answer")
    model, judged = await roles.model("verify"), 0
    size = max(1, min(CLAIMS_A_CALL, model.window // 4 // TOKENS_A_CLAIM))
    for start in range(0, min(most, len(waiting)), size):
        asked = waiting[start : min(most, start + size)]
        judged += await _ask(model, asked, readings, question, roles, out)
    if missed := len(waiting) - judged:
        out.notice(f"The `verify` model gave no verdict on {missed} of {len(waiting)} sentences.")


def _can_be_judged(citation: Citation, readings: Mapping[int, Reading]) -> bool:
    """A model would read a misrecognised figure just as the check did, and pass a misquotation."""
    is_read = citation.n in readings and not readings[citation.n].problem
    return is_read and citation.cause not in _SETTLED and not citation.through


async def _ask(
    model: Model,
    asked: Sequence[tuple[Claim, Mark]],
    readings: Mapping[int, Reading],
    question: str,
    roles: Roles,
    out: Output,
) -> int:
    """Replaces the citations of those that the model judges, and returns how many they are."""
    room = min(MOST_CHARS, int(model.window * BYTES_PER_TOKEN * 0.45))
    shown = _evidence([mark for _, mark in asked], readings, room)
    listed = "\n".join(
        f"{number}. (source {mark.citation.n}) {_in_context(claim)}"
        for number, (claim, mark) in enumerate(asked, 1)
    )
    if question:
        listed = prompts.VERIFY_QUESTION.format(contain_line(question, CONTEXT_CHARS)) + listed
    text = prompts.VERIFY.format(block=fenced(shown), claims=listed)
    tokens = min(model.window // 3, REPLY_TOKENS + TOKENS_A_CLAIM * len(asked))
    reply = await roles.complete_json(model, Call([Said("user", text)], tokens), _SCHEMA, out)
    rows = (row for value in json_objects(reply.text) for row in as_list(value.get("verdicts")))
    judged = {row["claim"]: row for row in rows if isinstance(row, dict) and _is_usable(row)}
    texts = {source.n: "\n".join(source.passages) for source in shown}
    for number, (_, mark) in enumerate(asked, 1):
        if (row := judged.get(number)) and row["verdict"] != "no-claim":
            own = mark.citation
            mark.citation = _as_judged(own, row["verdict"], row.get("quote"), texts[own.n])
    return len(judged.keys() & range(1, len(asked) + 1))


def _in_context(claim: Claim) -> str:
    """A row with its header, and a sentence with its pronoun resolved."""
    header = f"| {' | '.join(claim.header)} | above " if claim.header else ""
    return contain_line(header + claim.standing_alone, CLAIM_CHARS)


def _is_usable(row: dict[str, object]) -> bool:
    return isinstance(row.get("claim"), int) and row.get("verdict") in _VERDICTS


def _evidence(asked: Sequence[Mark], readings: Mapping[int, Reading], room: int) -> list[Source]:
    """Each cited source whole if there is room. Else the sentences nearest to its claims first."""
    cited = sorted({mark.citation.n for mark in asked})
    shown = []
    for source in (readings[n].source for n in cited):
        passages, share = source.passages, room // len(cited)
        if sum(map(len, passages)) > share:
            nearest = (
                text for own in asked if own.citation.n == source.n for text in _nearest(own)
            )
            passages = ["\n".join([*dict.fromkeys(nearest), *passages])[:share]]
        shown.append(replace(source, passages=passages, locators=None, coverage=None))
    return shown


def _nearest(mark: Mark) -> list[str]:
    if not mark.judgement:  # It was stored.
        return [mark.citation.quote or ""]
    return [own.statement for own in mark.judgement.quoted if own.n == mark.citation.n]


def _as_judged(citation: Citation, verdict: str, quote: object, text: str) -> Citation:
    """The model's quote is shown only if the source really has it. Without one, the model cannot
    vouch for a claim in which the check has found the words that differ.
    """
    quote = quote.strip() if isinstance(quote, str) and quote.strip() in text else ""
    if verdict == "supported" and citation.differs and not quote:
        return citation
    if quote and quote not in (citation.quote or ""):
        citation = replace(citation, quote=quote, locator=None, table=None)
    reason = next((reason for reason in get_args(Reason) if reason == verdict), None)
    if reason != citation.reason:
        citation = replace(citation, differs=None, cause=None, table=None, disputed=None)
    if not reason:
        citation = replace(citation, suggestion=None, decision=None)
    judged = "unsupported" if reason else "supported"
    return replace(citation, verdict=judged, reason=reason, by="model")


def _follow_their_bearers(found: Found) -> None:
    """A citation that was supported through another one is so no longer if that is not."""
    for marks in found.values():
        doubted = {own.citation.n for own in marks if own.citation.verdict != "supported"}
        for own in marks:
            if own.citation.through in doubted:
                changes = {"verdict": "unsupported", "reason": "not-stated", "through": None}
                own.citation = replace(own.citation, **changes)
