"""Whether sources bear a claim out: by wording alone, or together with an entailment model.

Wording is nearly exact on figures, units and dates, and knows no paraphrase. The model is the
opposite. So the verdict is the first of these that applies:

| what is found                                              | verdict      | by         |
|------------------------------------------------------------|--------------|------------|
| another figure, date, column or order in the same place    | contradicted | wording    |
| the claim or the source is not in English                  | see below    | wording    |
| a figure that is nowhere, and follows from no others       | not-stated   | wording    |
| the very sentence, or a sum that follows from the source   | supported    | wording    |
| another name, an opposite or a negation, and no paraphrase | contradicted | wording    |
| the model finds a contradiction                            | contradicted | entailment |
| the model's score and the wording's are enough together    | supported    | entailment |
| anything else                                              | not-stated   | entailment |

In another language only the source's own sentence is supported, and the rest is `unchecked`.
"""

import math
import re
from collections.abc import Sequence
from typing import Protocol, Self

import msgspec
import trio
from msgspec.structs import replace

from breezed.checking import premise, wording
from breezed.checking.claims import Claim
from breezed.checking.reading import Reading, Sentence
from breezed.evidence.rerank import Scorer
from breezed.patterns import regex
from breezed.text.facts import Facts, facts
from breezed.text.language import is_english
from breezed.text.words import words
from breezed_protocol.parts import Difference, Judge, Reason

# Scores are log odds. These were chosen by cross-validation: see docs/quality.md.
WORDING_WEIGHT = 14  # What full cohesion adds to the model's score for entailment,
FULL_CLAIM_CHARS = 80  # or less, for a claim that is short enough for the model to judge alone.
ENOUGH = 4.0
PARAPHRASE = 2.0  # From here on, the model overrules a name, an opposite or a negation,
SHORT_ENOUGH = 1.0  # and from here on it needs no help from the wording of a short claim.
UNSURE = 2.0  # A verdict this near to ENOUGH goes to the `verify` role.
SAME_SUBJECT_SHARE = 0.5  # With fewer of its words, a "contradiction" is a change of subject.
CLEAR_SHARE = 0.9
WORKED_OUT_SHARE = 0.45
QUOTE_CHARS = 1200
OTHER_LANGUAGE = "only wording can be compared in this language"
_EXACT = ("figure", "cell", "date", "order")

_ATTRIBUTION = regex(
    r"\b(?:according to|based on|as (?:stated|mentioned|reported) in) (?:the |this |these )?"
    r"(?:provided |given )?(?:sources?|text|page|article|document|information)\b,?"
    r"|\bthe (?:sources?|page|article) (?:says?|states?)(?: that)?\b",
    re.I,
)


class Statement(msgspec.Struct, frozen=True):
    """A claim as it is judged."""

    facts: Facts
    alone: Facts  # With its pronoun replaced by what that refers to.
    context: str

    @classmethod
    def of(cls, claim: Claim) -> Self:
        """Without Markdown's emphasis, and without "according to the source"."""

        def tidy(text: str) -> Facts:
            return facts(_ATTRIBUTION.sub("", text.replace("**", "")).strip())

        own, alone = claim.text, claim.standing_alone
        said = tidy(own)
        return cls(said, said if alone == own else tidy(alone), claim.before * (alone != own))


class Judgement(msgspec.Struct, frozen=True):
    """A verdict on one claim, against one source or several together."""

    claim: str
    reason: Reason | None  # None when it is supported.
    by: Judge
    quoted: list[Sentence]
    share: float
    differs: Difference | None = None
    cause: str | None = None
    is_unsure: bool = False

    @property
    def is_supported(self) -> bool:
        return self.reason is None

    def quote(self, n: int) -> str | None:
        """The words of one source that the verdict rests on."""
        return " … ".join(s.text for s in self.quoted if s.n == n)[:QUOTE_CHARS] or None


class Checker(Protocol):
    """Judges one claim."""

    def prepare(self) -> None:
        """Says that checking is near, so that a model can load meanwhile."""

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        """Against these sources taken together."""
        ...


class ByWording:
    """The Checker that needs no model."""

    def prepare(self) -> None:
        pass

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        return (await trio.to_thread.run_sync(_by_wording, said, readings, abandon_on_cancel=True))[
            0
        ]


class ByEntailment:
    """The Checker that understands a paraphrase. Without its model, it is `ByWording`."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def prepare(self) -> None:
        self._scorer.prepare()

    async def judge(self, said: Statement, readings: Sequence[Reading]) -> Judgement:
        has_model = self._scorer.is_ready

        def compare() -> tuple[Judgement, wording.Match, list[tuple[str, str]]]:
            judgement, match, is_settled = _by_wording(said, readings)
            if is_settled or not has_model:
                return judgement, match, []
            claim = premise.hypothesis(said.alone, match.quoted)
            shown = premise.premises(said.facts, said.context, readings)
            return judgement, match, [(text, claim) for text in shown]

        judgement, match, pairs = await trio.to_thread.run_sync(compare, abandon_on_cancel=True)
        scores = await self._scorer.score(pairs) if pairs else None
        if not scores or "entailment" not in scores[0]:
            return judgement
        if not match.quoted:  # No word in common, so the nearest that there is.
            judgement = replace(judgement, quoted=readings[0].sentences[:1])
        return _with_the_model(judgement, match, scores)


def _by_wording(
    said: Statement, readings: Sequence[Reading]
) -> tuple[Judgement, wording.Match, bool]:
    """Its verdict, what that rests on, and whether the model could add nothing to it."""
    claim = said.facts
    match = wording.compare(claim, readings)
    conflict = match.conflict
    found = Judgement(said.alone.text, None, "wording", match.quoted, match.share)
    if conflict:
        difference = Difference(conflict.claim, conflict.source)
        found = replace(
            found, reason="contradicted", differs=difference, quoted=[conflict.sentence]
        )
    elif not match.supported:
        found = replace(found, reason="not-stated")
    if conflict and conflict.kind in _EXACT:
        return found, match, True

    nearest = match.quoted or [s for reading in readings for s in reading.sentences[:10]]
    knows = [is_english(claim.text), is_english(" ".join(sentence.text for sentence in nearest))]
    if said.alone is claim and any(words(s.statement) == words(claim.text) for s in match.quoted):
        return replace(found, reason=None, differs=None), match, True
    if not all(knows):
        # One small word may turn the sentence round, and wording cannot tell which words do.
        unchecked = replace(found, reason="unchecked", differs=None, cause=OTHER_LANGUAGE)
        return replace(unchecked, is_unsure=True), match, True
    if match.absent_figures:
        return found, match, True
    if match.is_worked_out and not (conflict or match.has_absent_name):
        return (
            replace(found, reason=None) if match.share >= WORKED_OUT_SHARE else found,
            match,
            True,
        )
    is_clear = conflict is not None or (found.is_supported and match.cohesion >= CLEAR_SHARE)
    return replace(found, is_unsure=not is_clear), match, False


def _with_the_model(
    found: Judgement, match: wording.Match, scores: list[dict[str, float]]
) -> Judgement:
    """One premise that entails the claim is enough. A contradiction takes all of them."""
    entails = max(_log_odds("entailment", labels) for labels in scores)
    contradicts = min(_log_odds("contradiction", labels) for labels in scores)
    if match.conflict and entails < PARAPHRASE:
        return found
    found = replace(found, by="entailment", differs=None, quoted=match.quoted or found.quoted)
    if contradicts > 0:
        reason: Reason = "contradicted" if match.share >= SAME_SUBJECT_SHARE else "not-stated"
        return replace(found, reason=reason, is_unsure=contradicts < UNSURE)
    length = min(1, len(found.claim) / FULL_CLAIM_CHARS)
    needed = SHORT_ENOUGH + (ENOUGH - SHORT_ENOUGH) * length**2
    margin = entails + WORDING_WEIGHT * match.cohesion * length**2 - needed
    return replace(
        found, reason=None if margin > 0 else "not-stated", is_unsure=abs(margin) < UNSURE
    )


def _log_odds(label: str, logits: dict[str, float]) -> float:
    if label not in logits:  # Some models know only "entailment" and "not_entailment".
        return -math.inf
    others = sum(math.exp(value) for name, value in logits.items() if name != label)
    return logits[label] - math.log(others or 1)
