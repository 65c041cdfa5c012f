"""Whether an edit of a sentence that the last answer rested on changes that answer.

A sentence that is edited in place is compared word by word, with no allowance for rounding or for
order, since whoever edited it meant something by it.
"""

import re
from datetime import date, timedelta

from breezed.evidence.need import Need
from breezed.patterns import regex
from breezed.text.differences import changes
from breezed.text.facts import facts
from breezed.text.words import content_stems

EDITED_SHARE = 0.4  # Of a sentence's characters. With more, it was written anew.
STAMP_DAYS = range(-1, 8)  # A date this near only says when a page was brought up to date.
_OPENING = regex(r"[^,]{0,40}?(?:,(?! ?\d)|:(?!\d))")  # As "As of 3 May, ..." has one.
_FIGURE = regex(r"\d+(?:[.,:]\d+)*")


def changes_the_answer(old: str, new: str, said: str, need: Need, language: str) -> bool | None:
    """`said` is the last answer. None where only the meaning of its words can tell."""
    edits = changes(old, new)
    sizes = (max(a[1] - a[0], b[1] - b[0]) for a, b in edits)
    if need.seeks == "name" or sum(sizes) > EDITED_SHARE * len(old):
        return None
    dates = facts(old, language).dates
    opening = _OPENING.match(old)
    has_other_words = False
    for (start, end), span in edits:
        before, now = old[start:end], new[slice(*span)]
        is_a_date = any(own.span[0] < end and start < own.span[1] for own in dates)
        is_a_time = ":" in old[max(0, start - 1) : end + 1]
        in_the_opening = opening is not None and end <= opening.end()
        is_a_stamp = (in_the_opening and (is_a_date or is_a_time)) or (
            is_a_date and _is_about_today(new, language)
        )
        if (is_a_stamp and need.seeks != "date") or _is_the_same_figure(before, now, language):
            continue
        is_a_unit = bool(re.search(r"\d ?$", old[:start])) and len(f"{before} {now}".split()) == 2
        if not (before and now and (is_a_date or is_a_unit or _FIGURE.search(before))):
            has_other_words |= bool(content_stems(f"{before} {now}") or _FIGURE.search(now))
            has_other_words |= bool(facts(old, language).denied) != bool(
                facts(new, language).denied
            )
        elif _was_said(before, old, said, need):
            return True
    return None if has_other_words else False


def _was_said(words: str, sentence: str, said: str, need: Need) -> bool:
    """A count of readers may stand in the same sentence as the answer, and change each hour."""
    if re.search(rf"(?<![\w.,]){re.escape(words)}(?![.,]?\d|\w)", said, re.I):
        return True
    # The answer may have put it in other words.
    is_any_said = not set(_FIGURE.findall(sentence)).isdisjoint(_FIGURE.findall(said))
    return not is_any_said and (need.seeks is not None or bool(facts(said).amounts))


def _is_the_same_figure(one: str, other: str, language: str) -> bool:
    """As "1,200" and "1200", or "47" and "forty-seven". As versions, 3.1 and 3.10 are not."""
    ours, theirs = (facts(text, language).amounts for text in (one, other))
    digits = {re.sub(r"\D", "", text) for text in (one, other)} - {""}
    values = [[(own.value, own.unit, own.has_minus) for own in some] for some in (ours, theirs)]
    return bool(ours) and values[0] == values[1] and len(digits) <= 1


def _is_about_today(sentence: str, language: str) -> bool:
    parts = {part.kind: part.number for part in facts(sentence, language).dates}
    days = (date.today() - timedelta(back) for back in STAMP_DAYS)
    return any((day.month, day.day) == (parts.get("month"), parts.get("day")) for day in days)
