"""Has a language model, with no tools, correct the sentences that no swap could."""

import trio
from msgspec.structs import replace

from breezed.checking.citations import Mark
from breezed.checking.claims import Claim, without_markers
from breezed.checking.corrections import Corrector, is_faulty
from breezed.errors import BreezedError
from breezed.evidence.contain import contain_line
from breezed.evidence.fence import fenced
from breezed.limits import REWORDED_SENTENCES, REWORDING_SECONDS
from breezed.models.base import Said, Schema, object_of
from breezed.models.builtin.files import is_missing
from breezed.models.registry import Model
from breezed.text.counts import counted
from breezed.text.words import content_stems, words
from breezed.turn import prompts
from breezed.turn.check.verify import Found
from breezed.turn.lookup.deciding import json_reply
from breezed.turn.output import Output, Silence
from breezed.turn.replies import json_objects
from breezed.turn.roles import Roles

SENTENCE_CHARS = 600
ON_ITS_SUBJECT = 0.3  # With fewer of its words in the source, nothing of a sentence would be left.
KEPT_SHARE = 0.6  # Of a correction's words are the sentence's. Or any true sentence would do.
_MARKUP = frozenset("[]<>`*_|\\#")
_SCHEMA = Schema("correction", object_of(sentence={"type": ["string", "null"]}))


async def suggest(
    found: Found, corrector: Corrector, roles: Roles, out: Output, *, anywhere: bool = False
) -> None:
    """Changes `found`. Unless it may be `anywhere`, the model is local or is the `verify` role."""
    faulty = [own for own in found.items() if is_faulty(own[1]) and _is_worth_asking(*own)]
    if not faulty or not (key := await _model_for(len(faulty), roles, out, anywhere)):
        return
    asked, cause = 0, "that would have taken too long"
    try:
        with trio.move_on_after(REWORDING_SECONDS):
            model = await roles.models.get(roles.config, key)
            for claim, marks in faulty[:REWORDED_SENTENCES]:
                await out.status(f"Wording a correction: {asked + 1} of {len(faulty)}")
                if text := await _worded(claim, marks, corrector, model, roles):
                    await corrector.offer(claim, marks, text)
                asked += 1
    except BreezedError as error:
        cause = str(error).rstrip(".")
    if left := len(faulty) - asked:
        out.notice(f"The model worded no correction for {counted(left, 'sentence')}: {cause}.")


async def _model_for(count: int, roles: Roles, out: Output, anywhere: bool) -> str | None:
    key = await roles.corrector()
    opening = f"No model was asked to correct {counted(count, 'sentence')}"
    if is_missing(key):
        out.notice(f"{opening}, since none is here. `breezed models pull {key}` gets one.")
    elif anywhere or "verify" in roles.config.roles or roles.models.is_local(roles.config, key):
        return key
    else:
        remedy = "The page has a switch to allow that, and the command has --reword"
        out.notice(f"{opening}, since {key} is not on this machine. {remedy}.")
    return None


def _is_worth_asking(claim: Claim, marks: list[Mark]) -> bool:
    own = set(content_stems(claim.text))
    theirs = set(content_stems(" ".join(mark.citation.quote or "" for mark in marks)))
    is_contradicted = any(mark.citation.reason == "contradicted" for mark in marks)
    is_decided = any(mark.citation.decision or mark.citation.edited for mark in marks)
    is_near = is_contradicted or len(own & theirs) >= ON_ITS_SUBJECT * len(own)
    return is_near and not (is_decided or claim.header) and len(claim.text) <= SENTENCE_CHARS


async def _worded(
    claim: Claim, marks: list[Mark], corrector: Corrector, model: Model, roles: Roles
) -> str | None:
    shown = [
        replace(
            corrector.readings[own.n].source, passages=[own.quote], locators=None, coverage=None
        )
        for own in (mark.citation for mark in marks[:3])
        if own.quote and own.n in corrector.readings
    ]
    sentence = contain_line(claim.text, SENTENCE_CHARS)
    # A small model gives the sentence back as it was, unless it is shown where to look.
    known = set(content_stems(" ".join(own.passages[0] + " " + own.title for own in shown)))
    lacking = [word for word in sentence.split() if not known.issuperset(content_stems(word))]
    missing = prompts.REWORD_MISSING.format(" ".join(lacking)) if lacking else ""
    prompt = prompts.REWORD.format(block=fenced(shown), claim=sentence, missing=missing)
    asked = [Said("user", prompt)]
    reply = await json_reply(roles, model, asked, _SCHEMA, Silence())
    text = next((own.get("sentence") for own in json_objects(reply.text)), None)
    if not isinstance(text, str):
        return None
    text = contain_line(without_markers(text), SENTENCE_CHARS).strip()
    old, new = words(claim.text), words(text)
    kept = sum(word in old for word in new)
    brings_markup = _MARKUP.intersection(text).difference(claim.text) or "://" in text
    is_small = new != old and kept >= max(2, KEPT_SHARE * len(new))
    return text if is_small and not brings_markup else None
