"""Looks a question up in the user's folders, and keeps the files that bear on it.

No model is offered this: it is local and cheap, so every question is looked up, and a model with
tools is never to see what it finds.
"""

from typing import NamedTuple

from breezed.evidence.rerank import Scorer
from breezed.library.search import Hit
from breezed.text.language import is_english

# Of a question's words, weighted by their rarity, in one passage and its file's name.
ENOUGH_SHARE = 0.55
# With this share, or as near in meaning, the reranker may let it in, for so many files.
WORTH_A_LOOK_SHARE, WORTH_A_LOOK_NEARNESS, LOOKED_AT = 0.2, 0.7, 4
RELEVANT, RELEVANT_IN_ANY_LANGUAGE = 0.0, 1.0  # The scores that its two models must give.
CHARS = 1200
# How far a file must stand out to get in by its meaning alone: for any question, and for one that
# is likely to be about the user's own affairs.
STANDS_OUT, STANDS_OUT_A_LITTLE = 0.88, 0.8
NEVER = 2.0


class Relevant(NamedTuple):
    """The files that are worth being sources."""

    hits: list[Hit]
    is_sure: bool  # More than its nearness speaks for one of them.


async def relevant_files(question: str, hits: list[Hit], scorer: Scorer, bar: float) -> Relevant:
    """`bar` is how far one must stand out to be taken for its meaning alone."""
    sure = {at for at, hit in enumerate(hits) if hit.share >= ENOUGH_SHARE or hit.is_the_edition}
    nearest = sorted(range(len(hits)), key=lambda at: -hits[at].nearness)[: LOOKED_AT // 2]
    doubtful = [
        at
        for at in dict.fromkeys([*range(len(hits))[:LOOKED_AT], *nearest])
        if hits[at].share >= WORTH_A_LOOK_SHARE or hits[at].nearness >= WORTH_A_LOOK_NEARNESS
        if at not in sure
    ]
    texts = [(at, text[:CHARS]) for at in doubtful for text in hits[at].best]
    english = [own for own in texts if is_english(question) and is_english(own[1])]
    others = [own for own in texts if own not in english]
    for model, own, least in (
        (scorer, english, RELEVANT),
        (scorer.multilingual, others, RELEVANT_IN_ANY_LANGUAGE),
    ):
        scores = await model.score([(question, text) for _, text in own]) if own else None
        judged = zip(own, scores or (), strict=False)
        sure |= {at for (at, _), labels in judged if [*labels.values()][-1] > least}
    passing = [hit for at, hit in enumerate(hits) if at in sure or hit.standing_out >= bar]
    return Relevant(passing, bool(sure))
