"""What a claim adds, drops or hardens, though it has all the right words.

Each function returns why the claim goes further than the source, or None.
"""

from collections.abc import Sequence

from breezed.checking.connectives import cause_in, condition_in, possibility_in
from breezed.checking.reading import Sentence
from breezed.checking.statement import Statement
from breezed.patterns import regex
from breezed.text.facts import Facts, facts
from breezed.text.language import ENGLISH
from breezed.text.words import content_stems

RESTATES = (
    0.75  # The share of a claim's words that the source must hold for it to be a restatement.
)
NO_SUCH_CAUSE = "the source gives no such cause"
LESS_SURE = "the source is less sure of it"

# The rest is English. Any sign that a source gives a cause at all:
_ANY_CAUSE = regex(
    r"(?i)\b(?:because|due|owing|result\w*|thanks|respon\w+|caus\w+|driv\w+|prompt\w+|trigger\w+"
    r"|le[a]?d(?:s|ing)? to|reasons?|why|since|so|therefore|thus|hence|attribut\w+|blam\w+|amid)\b"
)
_LEANS_BACK = regex(r"(?:This|That|It|The reason|As a result|So|Therefore|Thus)\b")
# What makes the words after it something that has not happened, or is not known to have.
_UNSURE = (
    r"may|might|could|possibly|perhaps|alleged\w*|reportedly|rumou?red|suspected"
    r"|warn(?:s|ed)? (?:of|that|it)|threaten\w*|consider(?:s|ing)|propos(?:es|ed|ing)"
    r"|(?:plan|intend|hope|aim)(?:s|ned|ed|d|ning)? to|(?:expected|likely) to"
)
_HEDGE = regex(rf"\b(?:{_UNSURE})\b(?P<rest>[^,;:.]{{3,120}})")
_HEDGED = regex(
    rf"(?i)\b(?:{_UNSURE}|when|whenever|conditions?|depend\w*|subject to|can|would|should"
    r"|able|some\w*|often|possib\w+|potential\w*|risks? of being|suggest\w*|sa(?:ys?|id)|in case)\b"
)
_CLAUSE_END = regex(r"[,;:，；]")
_RANK = regex(r"\b(?:the|'s|’s) ((?:\w+-)?(?:\w{3,}est|most \w+|first|only|best|worst))\b")
_SCOPE = regex(r"\b(?:[Ii]n|[Aa]mong|[Aa]cross) (?:the )?((?:[A-Z][\w.]+ ?){1,4})")


def added_cause(said: Statement, quoted: Sequence[Sentence]) -> str | None:
    """A cause, where the source only has the two facts, or one of them."""
    claim = said.facts
    cause = cause_in(claim.language).search(claim.text)
    if not cause or not quoted or quoted[0].facts.language != claim.language:
        return None
    sign = _ANY_CAUSE if claim.language == ENGLISH else cause_in(claim.language)
    # The next sentence may give the cause, if it goes on about the same.
    following = (
        own for first in quoted for own in first.reading.sentences[first.at + 1 : first.at + 2]
    )
    goes_on = (
        s for s in following if _LEANS_BACK.match(s.text) or s.stems.intersection(claim.stems)
    )
    if any(sign.search(sentence.text) for sentence in (*quoted, *goes_on)):
        return None
    if claim.language == ENGLISH:
        return NO_SUCH_CAUSE
    # Elsewhere too few of the signs are known, so it must join what the source has kept apart.
    wanted = set(claim.stems) - set(content_stems(cause[0]))
    held = [wanted & sentence.stems for sentence in quoted]
    is_joined = len(held) > 1 and held[0].isdisjoint(held[1])
    return NO_SUCH_CAUSE if is_joined and len(held[0] | held[1]) >= RESTATES * len(wanted) else None


def dropped(said: Statement, quoted: Sequence[Sentence]) -> str | None:
    """A restatement without the source's condition, its scope or its doubt.

    The question or the sentence before may have named a condition or a scope already.
    """
    claim, wanted = said.facts, set(said.facts.stems)
    held = wanted & set[str]().union(*(sentence.stems for sentence in quoted[:2]))
    if not held or len(held) < RESTATES * len(wanted):
        return None
    known = {*wanted, *content_stems(f"{said.question} {said.before}")}
    is_hedged = condition_in(claim.language).search(claim.text) or (
        claim.language == ENGLISH and _HEDGED.search(claim.text)
    )
    for original in quoted[:2]:
        if left_out := _condition(original, said, known, bool(is_hedged)):
            return f"the source says so only “{left_out}”"
    if len(wanted & quoted[0].stems) < RESTATES * len(wanted):
        return None
    if claim.language != ENGLISH:
        return _without_its_maybe(claim, quoted[0])
    if left_out := _scope(quoted[0].text, claim.text, known):
        return f"the source says so only “{left_out}”"
    hedge = None if _HEDGED.search(claim.text) else _HEDGE.search(quoted[0].text)
    governed = set(content_stems(hedge["rest"])[:4]) if hedge else set()
    return LESS_SURE if 2 * len(governed & wanted) > len(governed) else None


def _without_its_maybe(claim: Facts, original: Sentence) -> str | None:
    sign = possibility_in(claim.language)
    if sign.search(claim.text):
        return None
    wanted, clauses = set(claim.stems), _CLAUSE_END.split(original.text)
    unsure = (set(content_stems(clause)) for clause in clauses if sign.search(clause))
    return LESS_SURE if any(len(own & wanted) >= RESTATES * len(wanted) for own in unsure) else None


def _condition(original: Sentence, said: Statement, known: set[str], is_hedged: bool) -> str | None:
    """The sentence's condition, if the claim has the clause that it governs and not itself.

    A claim that is hedged in its own words has dropped it only if it lacks the condition's figure.
    """
    found = condition_in(original.facts.language).search(original.facts.text)
    if not found:
        return None
    wanted, own = set(said.facts.stems), set(content_stems(found[0])[1:] or content_stems(found[0]))
    limits = [
        figure
        for figure in original.facts.quantities
        if found.start() <= figure.span[0] < found.end()
    ]
    lacks_a_limit = (
        bool(limits) and not said.facts.amounts and not any(map(str.isdigit, said.question))
    )
    is_dropped = lacks_a_limit or (not is_hedged and 2 * len(own & known) < len(own))
    before = (
        original.facts.text[: found.start()].rstrip(", ").rpartition(";")[2].rpartition(", ")[2]
    )
    after = original.facts.text[found.end() :].lstrip(", ").partition(";")[0]
    governed = set(content_stems(before) or content_stems(after))
    is_restated = 2 * len(governed & wanted) >= max(1, min(len(governed), len(wanted)))
    return found[0].strip() if is_restated and is_dropped else None


def _scope(original: str, claim: str, known: set[str]) -> str | None:
    """The "in the United States" of "the largest", if the claim has only the latter."""
    if _SCOPE.search(claim) or "'s " in claim or "’s " in claim:
        return None
    for rank in _RANK.finditer(original):
        scope = _SCOPE.search(original, rank.end(), rank.end() + 80) or _SCOPE.match(original)
        if not scope or rank[1].lower() not in claim.lower():
            continue
        is_its_own = {",", ";"}.isdisjoint(original[rank.end() : scope.start()])
        is_a_date = bool(facts(scope[0]).dates)
        if is_its_own and not is_a_date and known.isdisjoint(content_stems(scope[1])):
            return scope[0].strip(" .")
    return None
