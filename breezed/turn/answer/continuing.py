"""Joins a continuation to the answer that was cut off, so that the two read as one.

A model that is told to go on repeats its last words, opens the code block again, or gives the
table a new header. None of that may show.
"""

import re

from breezed.checking.claims import prose_and_code
from breezed.patterns import regex
from breezed.text.words import is_unspaced

QUOTED_CHARS = 40
TAIL_CHARS = 2000  # The most that a model is expected to repeat.
LEAST_OVERLAP = 8  # A shorter one may be chance, unless it is a whole word.
_FENCE_LINE = regex(r"\s*(?:`{3,}|~{3,})[\w+-]+[ \t]*\n")
_TABLE_HEAD = regex(r"\s*(\|[^\n]*\|)[ \t]*\n\|[ :|-]+\|[ \t]*\n")
_BLOCK_START = regex(r"#{1,6} |[-*] |\d{1,3}\. |```")
_ELLIPSIS = regex(r"^\s*(?:\.\.\.|…)")


def request(earlier: str) -> str:
    """What the model is told. Its repeating the last words shows exactly where the two meet."""
    last_words = earlier[-QUOTED_CHARS:].rstrip().rpartition("\n")[2]
    return (
        "Your last answer was cut off. Write the rest of it, with no introduction. Begin by"
        f" repeating its last words: {last_words}"
    )


class Continuation:
    """Holds a continuation back only while it may still be a repetition."""

    def __init__(self, earlier: str) -> None:
        self._tail, self._held = earlier[-TAIL_CHARS:], ""
        self._is_joined = not earlier
        blocks = [code for _, code, is_block in prose_and_code(earlier) if is_block]
        last = blocks[-1] if blocks and earlier.endswith(blocks[-1]) else ""
        self._is_in_code = bool(last) and not re.search(r"\n[ \t>]*(?:```+|~~~+)\Z", last)

    def feed(self, text: str) -> str:
        """What can be said now."""
        if self._is_joined:
            return text
        self._held += text
        rest = self._without_reopening().lstrip()
        may_reopen = re.fullmatch(r"[`~]{1,9}[\w+-]*|\.{1,2}", rest)
        is_open = rest in self._tail or may_reopen or self._may_be_a_head(rest)
        return "" if is_open and len(self._held) < TAIL_CHARS else self.finish()

    def retract(self) -> str:
        """What was held, which has turned out to be thinking."""
        held, self._held = self._held, ""
        return held

    def finish(self) -> str:
        """Whatever is still held, without what it repeats."""
        if self._is_joined:
            return ""
        self._is_joined, new, tail = True, self._without_reopening(), self._tail
        bare, end = new.lstrip(), tail.rstrip()
        last_line = end.rpartition("\n")[2].lstrip()
        for size in range(min(len(bare), len(end)), 0, -1):
            is_a_word = (
                bare[:size].isalpha() and end[-size - 1 : -size] == bare[size : size + 1] == " "
            )
            is_telling = size >= LEAST_OVERLAP or bare[:size] == last_line or is_a_word
            if is_telling and end.endswith(bare[:size]):
                return bare[size:].removeprefix(tail[len(end) :])
        return self._glue(new) + new

    def _without_reopening(self) -> str:
        if self._is_in_code:
            fence = _FENCE_LINE.match(self._held)
            return self._held[fence.end() :] if fence else self._held
        head = _TABLE_HEAD.match(self._held)
        if head and head[1] in self._tail:
            return self._held[head.end() :]
        return _ELLIPSIS.sub("", self._held)

    def _may_be_a_head(self, rest: str) -> bool:
        """A repeated header's second line may be drawn in another way than before."""
        first, _, second = rest.partition("\n")
        return first.startswith("|") and first in self._tail and not second.strip(" :|-")

    def _glue(self, new: str) -> str:
        before, after = self._tail[-1], new[:1]
        if not after or before == "\n" or after == "\n":
            return ""
        if self._is_in_code:  # A block that is opened again starts with a whole line.
            return "\n" if _FENCE_LINE.match(self._held) else ""
        if _BLOCK_START.match(new) or (self._tail.rstrip().endswith("|") and after == "|"):
            return "\n"
        is_one_number = before.isdigit() and after.isdigit()
        is_apart = (before.isalnum() or before in ".,;:!?)]") and after.isalnum()
        return " " if is_apart and not (is_one_number or is_unspaced(after)) else ""
