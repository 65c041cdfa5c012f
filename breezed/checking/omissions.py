"""What an English claim adds or leaves out though it has all the right words.

The English model takes "the deposit is refunded" to follow from "the deposit is refunded if the
flat is clean", and wording takes two facts for a cause. The model for other languages does
neither, so it needs no such patterns.
"""

from collections.abc import Sequence

from breezed.checking.reading import Sentence
from breezed.checking.statement import Statement
from breezed.patterns import regex
from breezed.text.words import content_stems

RESTATES = 0.8  # The share of a claim's words that one sentence must hold to be its original.

_CAUSE = regex(
    r"(?i)\b(?:because|due to|owing to|as a result|thanks to|in response to|on account of"
    r"|(?:caused|driven|prompted|triggered) by)\b"
)
# Any sign that a source gives a cause at all.
_ANY_CAUSE = regex(
    r"(?i)\b(?:because|due|owing|result\w*|thanks|respon\w+|caus\w+|driv\w+|prompt\w+|trigger\w+"
    r"|le[a]?d(?:s|ing)? to|reasons?|why|since|so|therefore|thus|hence|attribut\w+|blam\w+|amid)\b"
)
_CONDITION = regex(
    r"(?i)(?<!even )(?<!as )(?<!see )(?<!ask )(?<!asked )(?<!know )(?<!clear )"
    r"\b(?:(?:only )?if|unless|provided that|as long as|on condition that|only when)\b[^,;:.]{4,120}"
)
_HEDGED = regex(
    r"(?i)\b(?:if|unless|when|whenever|provided|as long as|conditions?|depend\w*|subject to"
    r"|may|might|can|could|would|sometimes|some|possibl\w+|in case)\b"
)
_RANK = regex(r"\b(?:(?:the|'s|’s) (?:\w+-)?(?:\w{3,}est|most \w+|first|only|best|worst))\b")
_SCOPE = regex(r"\b(?:in|among|across) (?:the )?((?:[A-Z][\w.]+ ?){1,4})")


def added_cause(said: Statement, quoted: Sequence[Sentence]) -> str | None:
    """Why the claim goes too far, if it gives a cause where the source only has the two facts."""
    cause = _CAUSE.search(said.facts.text)
    if not cause or not quoted:
        return None
    near = (
        own.reading.sentences[at].text
        for own in quoted
        for at in range(own.at, min(own.at + 2, len(own.reading.sentences)))
    )
    return None if any(map(_ANY_CAUSE.search, near)) else "the source gives no such cause"


def dropped(said: Statement, quoted: Sequence[Sentence]) -> str | None:
    """Why the claim goes too far, if it restates a sentence without that one's condition or scope.

    The question or the sentence before may have named those already.
    """
    wanted = set(said.facts.stems)
    if not quoted or len(wanted & quoted[0].stems) < RESTATES * len(wanted):
        return None
    original, claim = quoted[0].text, said.facts.text
    known = {*wanted, *content_stems(f"{said.question} {said.before}")}
    condition = _CONDITION.search(original)
    if condition and not _HEDGED.search(claim):
        own = set(content_stems(condition[0]))
        if 2 * len(own & known) < len(own) and not _is_in_another_clause(
            original, condition.span(), wanted
        ):
            return f"the source says so only “{condition[0].strip()}”"
    for rank in _RANK.finditer(original):
        scope = _SCOPE.search(original, rank.end(), rank.end() + 80)
        is_kept = rank[0].partition(" ")[2].lower() in claim.lower()
        if not (scope and is_kept) or any(
            mark in original[rank.end() : scope.start()] for mark in ",;"
        ):
            continue
        if (
            known.isdisjoint(content_stems(scope[1]))
            and not _SCOPE.search(claim)
            and "'s " not in claim
        ):
            return f"the source says so only “{scope[0].strip(' .')}”"
    return None


def _is_in_another_clause(original: str, span: tuple[int, int], wanted: set[str]) -> bool:
    """Whether the words next to a condition are other than the claim's."""
    before = original[: span[0]].rstrip(", ").rpartition(";")[2].rpartition(", ")[2]
    after = original[span[1] :].lstrip(", ").partition(";")[0]
    governed = set(content_stems(before) or content_stems(after))
    return 2 * len(governed & wanted) < min(len(governed), len(wanted))
