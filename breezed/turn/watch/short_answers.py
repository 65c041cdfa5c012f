"""For a question that seeks a single fact: whether the reader finds a new answer to it."""

from breezed.checking.entailment import SURE
from breezed.evidence.need import Need
from breezed.evidence.rerank import Scorer
from breezed.finding.poll import Poll, following
from breezed.finding.readings import Reading, key_of
from breezed.store.watches import Seen
from breezed.text.facts import facts
from breezed.text.words import content_stems
from breezed.turn.watch.restating import is_news
from breezed.turn.watch.revisions import Revisions

# The chance that a new answer is right. It is below what breezed vouches for, so such a report
# may say that it is unsure. `python -m benchmarks.watches` shows what other values would give.
LIKELY = 0.4


async def new_answer(
    poll: Poll, revisions: Revisions, need: Need, checker: Scorer
) -> Reading | None:
    fresh = [
        own
        for own in poll.fitting()
        if own.unit in revisions.fresh and not revisions.is_old(own.stretch.document)
    ]
    best = await poll.best(checker, fresh)
    if not (best and best[0].is_likelier_than(LIKELY)):
        return None
    is_known = await _was_given(best[0].reading, poll, revisions.seen, need, checker)
    return None if is_known else best[0].reading


async def _was_given(reading: Reading, poll: Poll, seen: Seen, need: Need, checker: Scorer) -> bool:
    fact, standing = poll.fact, next(iter(seen.answers[-1:]), "")
    # An earlier answer may hold again, but a page that is no newer is only a late copy.
    is_newer = reading.stretch.date > seen.as_of > ""
    given = list(filter(None, [standing] if is_newer else seen.answers))
    if any(reading.agrees_with(key_of(answer, fact)) for answer in given):
        return True
    if not standing and reading.key <= set(content_stems(seen.said)):
        return True  # The model had said it, though the reader was not sure then.
    anew, before = fact.stated(reading.answer), [fact.stated(answer) for answer in given]
    if reading.figures and given:
        return not await is_news(anew, [[own] for own in before], need, checker, by_words=True)
    if not standing:
        return False
    # It is the same in other words, or the reader has picked the wrong words of the same story.
    old, repeated = fact.stated(standing), facts(reading.sentence).words_for(key_of(standing, fact))
    pairs = [(old, anew), (anew, old), (reading.sentence, fact.stated(repeated or standing))]
    return await following(checker, pairs) > SURE
