"""The `verify` role: one call, with no tools, on the sentences that nothing else was sure of."""

from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from breezed.checking.citations import Finding
from breezed.errors import BreezedError
from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.models.base import Call, Said, Schema, object_of
from breezed.turn import prompts
from breezed.turn.history import BYTES_PER_TOKEN
from breezed.turn.output import Output
from breezed.turn.replies import as_list, json_objects
from breezed.turn.roles import Roles
from breezed_protocol.parts import Citation, Reason, Source

MOST_CLAIMS = 40
CLAIM_CHARS = 600
MOST_CHARS = 40_000
REPLY_TOKENS = 1024  # To think in, and on top of that
TOKENS_A_CLAIM = 80
_VERDICTS = ["supported", "contradicted", "not-stated"]
_VERDICT = object_of(
    claim={"type": "integer"},
    quote={"type": "string"},
    verdict={"type": "string", "enum": _VERDICTS},
)
_SCHEMA = Schema("verify", object_of(verdicts={"type": "array", "items": _VERDICT}))


async def judge_the_unsure(
    found: Sequence[Finding], sources: Sequence[Source], roles: Roles, out: Output
) -> None:
    """Replaces their citations. Nothing is asked unless the role is configured."""
    unsure = [finding for finding in found if finding.judgement and finding.judgement.is_unsure]
    if not unsure or "verify" not in roles.config.roles:
        return None
    await out.status("Checking the answer")
    try:
        model = await roles.model("verify")
        room = min(MOST_CHARS, int(model.window * BYTES_PER_TOKEN * 0.45))
        asked = unsure[: min(MOST_CLAIMS, model.window // 4 // TOKENS_A_CLAIM)]
        shown = _evidence(asked, sources, room)
        listed = "\n".join(
            f"{number}. (source {f.citation.n}) {contain_line(f.judgement.claim, CLAIM_CHARS)}"
            for number, f in enumerate(asked, 1)
            if f.judgement
        )
        text = prompts.VERIFY.format(block=fenced(shown), claims=listed)
        call = Call(
            [Said("user", text)], min(model.window // 3, REPLY_TOKENS + TOKENS_A_CLAIM * len(asked))
        )
        reply = await roles.complete_json(model, call, _SCHEMA, out)
    except BreezedError as error:
        return out.notice(f"The `verify` model gave no second opinion: {error}")
    rows = (row for value in json_objects(reply.text) for row in as_list(value.get("verdicts")))
    judged = {row["claim"]: row for row in rows if isinstance(row, dict) and _is_usable(row)}
    texts = {source.n: "\n".join(source.passages) for source in shown}
    for number, finding in enumerate(asked, 1):
        if row := judged.get(number):
            own = finding.citation
            finding.citation = _as_judged(
                own, row["verdict"], row.get("quote"), texts.get(own.n, "")
            )
    if missed := len(unsure) - len(judged.keys() & range(1, len(asked) + 1)):
        out.notice(
            f"The `verify` model gave no verdict on {missed} of {len(unsure)} doubtful sentences."
        )
    return None


def _is_usable(row: dict[str, object]) -> bool:
    return isinstance(row.get("claim"), int) and row.get("verdict") in _VERDICTS


def _evidence(asked: Sequence[Finding], sources: Sequence[Source], room: int) -> list[Source]:
    """Each cited source whole if there is room. Else the sentences nearest to its claims first."""
    cited = [source for source in sources if any(f.citation.n == source.n for f in asked)]
    shown = []
    for source in cited:
        passages, share = source.passages, room // len(cited)
        if sum(map(len, passages)) > share:
            quoted = (s for f in asked if f.judgement for s in f.judgement.quoted)
            nearest = dict.fromkeys(
                sentence.statement for sentence in quoted if sentence.n == source.n
            )
            passages = ["\n".join([*nearest, *passages])[:share]]
        shown.append(replace(source, passages=passages, locators=None, coverage=None))
    return shown


def _as_judged(citation: Citation, verdict: str, quote: object, text: str) -> Citation:
    """The model's quote is shown only if the source really has it."""
    is_real = isinstance(quote, str) and quote.strip() and quote.strip() in text
    if is_real and str(quote).strip() not in (citation.quote or ""):
        citation = replace(citation, quote=str(quote).strip(), locator=None)
    reason = next((reason for reason in get_args(Reason) if reason == verdict), None)
    differs = citation.differs if reason == "contradicted" else None
    judged = "unsupported" if reason else "supported"
    return replace(citation, verdict=judged, reason=reason, by="model", differs=differs, cause=None)
