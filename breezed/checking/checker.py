"""Whether sources bear a claim out: by wording alone, or together with an entailment model.

Wording is strict on figures, units and dates, and knows no paraphrase. The model is the
opposite. So the verdict is the first of these that applies:

| what is found                                              | verdict      | by         |
|------------------------------------------------------------|--------------|------------|
| the source's own sentence                                  | supported    | wording    |
| its figure under another year, scale, row or column        | contradicted | wording    |
| another figure or date for the same thing and time         | contradicted | wording    |
| a figure that is nowhere, and follows from no others       | not-stated   | wording    |
| a condition or a scope that was dropped                    | not-stated   | wording    |
| a loss for a gain, or a fall for a rise, in a table        | contradicted | entailment |
| another name, order or negation, and no paraphrase         | contradicted | wording    |
| the model finds a contradiction                            | contradicted | entailment |
| the model's scores and the wording's are enough together   | supported    | entailment |
| anything else                                              | not-stated   | entailment |

Where no model is ready, wording judges plain English, and all else is `unchecked`.
"""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import trio
from msgspec.structs import replace

from breezed.checking import omissions, premise, weighing
from breezed.checking.entailment import PLAIN_LEANING, SURE, Entailment, NoReply, Odds
from breezed.checking.examining import Case, examine
from breezed.checking.figures import verdicts
from breezed.checking.judgement import Judgement
from breezed.checking.reading import Reading, Sentence
from breezed.checking.statement import Statement
from breezed.evidence.meaning import Embedder
from breezed.evidence.rerank import Scorer
from breezed.text.language import is_plainly_foreign
from breezed_protocol.parts import Difference, Reason

T = TypeVar("T")

UNSURE = 1.0  # A verdict this near to the line goes to the `verify` role.
EMBEDDED_SENTENCES = 150  # Of the sources of a claim that is in another language than they are.


class Checker(Protocol):
    """Judges one claim."""

    @property
    def has_a_model(self) -> bool: ...

    def prepare(self, sample: str = "") -> None:
        """Says that claims in this text's language are near, so that a model can load."""

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        """Against these sources taken together."""
        ...


class ByWording:
    """The Checker that needs no model."""

    has_a_model = False

    def prepare(self, sample: str = "") -> None:
        pass

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        return (await _in_a_thread(lambda: examine(said, readings))).verdict


class ByEntailment:
    """The Checker that understands a paraphrase. Without its models, it is `ByWording`."""

    def __init__(self, scorer: Scorer, embedder: Embedder) -> None:
        self._english, self._multilingual, self._embedder = scorer, scorer.multilingual, embedder

    @property
    def has_a_model(self) -> bool:
        return self._english.is_ready or self._multilingual.is_ready

    def prepare(self, sample: str = "") -> None:
        (self._multilingual if is_plainly_foreign(sample) else self._english).prepare()

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        case = await _in_a_thread(lambda: examine(said, readings))
        scorer = self._english if case.is_english else self._multilingual
        if not (case.is_settled or scorer.is_ready) and said.may_fetch and case.is_plainly_foreign:
            scorer.prepare()
        if not scorer.is_ready:
            return case.verdict
        try:
            model = Entailment(scorer)
            case = await _without_denials(case, model)
            return case.verdict if case.is_settled else await self._by_model(case, model)
        except NoReply:
            return case.verdict

    async def _by_model(self, case: Case, model: Entailment) -> Judgement:
        if verdict := await _on_another_figure(case, model):
            return verdict
        found = replace(case.verdict, reason=None, differs=None, cause=None, is_unsure=False)
        if wrong := await verdicts.wrong_in_meaning(found, case.said, case.seats, model):
            return wrong
        if case.match.follows and case.is_english and not case.is_from_cells:
            return await _on_a_sum(case, found, model)
        nearest = await self._nearest(case) if case.is_translated and not case.is_from_cells else []
        whole, parts = await _in_a_thread(lambda: premise.pairs(case, nearest))
        if not whole:
            return case.verdict
        if case.is_from_cells:
            found = verdicts.in_their_cells(found, case.seats)
        else:
            quoted = nearest[:2] or case.match.quoted or case.readings[0].sentences[:1]
            found = replace(found, quoted=quoted)
        narrow, *of_parts = await model.odds([whole[0], *parts])
        verdict = _weighed(case, found, [narrow], of_parts)
        # A wider premise takes most of the time, and can only speak for the claim.
        if whole[1:] and (verdict.is_unsure or not verdict.is_supported):
            verdict = _weighed(case, found, [narrow, *await model.odds(whole[1:])], of_parts)
        if verdict.is_supported and case.said.facts.amounts and not case.is_from_cells:
            return await _in_a_thread(lambda: _with_its_figures(verdict, case))
        return verdict

    async def _nearest(self, case: Case) -> list[Sentence]:
        """The sentences that are nearest in meaning. Words find none in another language."""
        if case.said.may_fetch and case.is_plainly_foreign:
            self._embedder.prepare()
        everything = (own for reading in case.readings for own in reading.near(case.said.alone))
        sentences = list(dict.fromkeys([*case.match.quoted, *everything]))[:EMBEDDED_SENTENCES]
        texts = [sentence.statement for sentence in sentences]
        nearness = await self._embedder.nearness(case.said.alone.text, texts)
        if not nearness:
            return sentences
        return [sentences[at] for at in sorted(range(len(texts)), key=lambda at: -nearness[at])]


async def _in_a_thread(work: Callable[[], T]) -> T:
    return await trio.to_thread.run_sync(work, abandon_on_cancel=True)


def _with_its_figures(verdict: Judgement, case: Case) -> Judgement:
    """A claim in other words may share none with the sentence that has its figure."""
    said, quoted = case.said.facts, list(verdict.quoted)
    sentences = [own for reading in case.readings for own in reading.near(case.said.alone)]
    for amount in said.quantities:
        holding = [own for own in sentences if any(map(amount.matches, own.facts.amounts))]
        if len(holding) == 1 and holding[0] not in quoted:
            quoted += holding
    return replace(verdict, quoted=quoted)


def _weighed(case: Case, found: Judgement, whole: list[Odds], parts: list[Odds]) -> Judgement:
    """One premise that entails the claim is enough. A contradiction takes all of them."""
    entails = max(odds.entails for odds in whole)
    contradicts = min(odds.contradicts for odds in whole)
    conflict = None if case.is_from_cells else case.match.conflict
    if conflict and (conflict.kind == "order" or (conflict.kind != "figure" and entails < SURE)):
        differs = Difference(conflict.claim, conflict.source)
        return replace(found, reason="contradicted", differs=differs, quoted=[conflict.sentence])
    found = replace(found, by="entailment")
    if contradicts > 0:
        is_earned = contradicts >= SURE and case.is_on_its_subject
        reason: Reason = "contradicted" if is_earned else "not-stated"
        return replace(found, reason=reason, is_unsure=contradicts < SURE)
    cause = omissions.added_cause(case.said, case.match.quoted)
    if cause and (entails < SURE or not case.is_english):
        return replace(found, reason="not-stated", cause=cause, is_unsure=True)
    margin = weighing.margin(case, whole, parts)
    return replace(
        found, reason=None if margin > 0 else "not-stated", is_unsure=abs(margin) < UNSURE
    )


async def _on_a_sum(case: Case, found: Judgement, model: Entailment) -> Judgement:
    """The model cannot do the sum. It can tell "fell by 3" from "rose from 4 to 7"."""
    said = await model.fall(case.said.alone.text)
    there = await model.fall(case.match.quoted[0].statement) if abs(said) > PLAIN_LEANING else 0
    is_turned = abs(there) > PLAIN_LEANING and (said > 0) != (there > 0)
    return replace(found, reason="contradicted", by="entailment") if is_turned else found


async def _without_denials(case: Case, model: Entailment) -> Case:
    """The case anew, if the figure that the source lacks is one that the claim denies."""
    said, absent = case.said.facts, next(iter(case.match.absent_figures), None)
    if not absent or not any(
        own.span < absent.span and own.rivals(absent) for own in said.quantities
    ):
        return case
    if not await model.denies(said.text, said.written(absent)):
        return case
    return await _in_a_thread(lambda: examine(case.said.without(absent), case.readings))


async def _on_another_figure(case: Case, model: Entailment) -> Judgement | None:
    """The verdict, if the source has another figure in what may be the claim's place.

    It contradicts the claim only if it is for the same thing: if the source would bear the claim
    out, had the two the same figure.
    """
    claim, conflict, verdict = case.said.alone.text, case.match.conflict, case.verdict
    if seat := case.named:
        pair = (verdicts.stated(seat, seat.home), claim)
    elif verdict.differs and conflict and conflict.amount and not case.is_from_cells:
        title = conflict.sentence.reading.source.title[:100]
        mended = claim.replace(conflict.claim, conflict.source, 1)
        pair = (f"{title}. {conflict.sentence.statement}", mended)
    else:
        return None
    if (await model.odds([pair]))[0].entails > 0:
        return verdict
    is_absent = case.named or case.match.absent_figures
    return replace(verdict, reason="not-stated", differs=None) if is_absent else None
