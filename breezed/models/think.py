"""Keeps `<think>` text apart from the answer, however the stream is split.

An opening tag counts only at the very start. A closing tag with no opening one (the template wrote
it) turns all before it into thinking, once, and not when it is quoted as code.
"""

import re
from typing import Literal

from breezed.patterns import regex

Kind = Literal["text", "thinking", "retract"]
OPEN, CLOSE = "<think>", "</think>"
MOST_QUOTES = (
    20  # Each one has all the text read again. After so many, the answer is about the tag.
)
_CLOSED_CODE = regex(r"```.*?```|~~~.*?~~~|(?<!`)`[^`\n]+`", re.S)


class ThinkSplitter:
    """The state of one reply."""

    def __init__(self) -> None:
        self._state: Literal["start", "thinking", "gap", "unsure", "text"] = "start"
        self._held = ""
        self._written: list[str] = []
        self._quotes = 0

    def feed(self, piece: str) -> list[tuple[Kind, str]]:
        """What can be told so far. Half a tag is held back."""
        events: list[tuple[Kind, str]] = []
        text, self._held = self._held + piece, ""
        while text:
            if self._state == "text":
                events.append(("text", text))
                break
            if self._state in ("start", "gap"):
                text = self._skip_space(text.lstrip())
                continue
            before, found, text = text.partition(CLOSE)
            if (
                not found
                and (at := before.rfind("<", -len(CLOSE))) >= 0
                and CLOSE.startswith(before[at:])
            ):
                before, self._held = before[:at], before[at:]
            if self._state == "unsure":
                self._written.append(before)
                if found and self._is_quoted():
                    self._written.append(found)
                    before, found, self._quotes = before + found, "", self._quotes + 1
                    self._state = "unsure" if self._quotes < MOST_QUOTES else "text"
            if before:
                events.append(("thinking" if self._state == "thinking" else "text", before))
            if found:
                if self._state == "unsure":
                    events.append(("retract", ""))
                self._state, self._written = "gap", []
        return events

    def finish(self) -> list[tuple[Kind, str]]:
        """Whatever was held back."""
        held, self._held = self._held, ""
        return [("thinking" if self._state == "thinking" else "text", held)] if held else []

    def _skip_space(self, text: str) -> str:
        if self._state == "gap":
            self._state = "text" if text else "gap"
        elif text.startswith(OPEN):
            self._state = "thinking"
            return text[len(OPEN) :]
        elif OPEN.startswith(text):
            self._held = text
            return ""
        else:
            self._state = "unsure"
        return text

    def _is_quoted(self) -> bool:
        written = "".join(self._written)
        rest = _CLOSED_CODE.sub("", written)
        return OPEN in rest or "```" in rest or "~~~" in rest or "`" in rest.rpartition("\n")[2]


def without_thinking(text: str) -> str:
    """The answer within a whole reply."""
    splitter, answer = ThinkSplitter(), ""
    for kind, piece in [*splitter.feed(text), *splitter.finish()]:
        if kind == "retract":
            answer = ""
        elif kind == "text":
            answer += piece
    return answer
