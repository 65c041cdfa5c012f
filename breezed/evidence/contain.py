"""Makes retrieved text safe to put in a prompt, without changing what it says."""

import re

from breezed.documents.plain import ESCAPE_CODE
from breezed.patterns import regex

_INVISIBLE = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2029-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_EMOJI = "[\u00a9\u00ae\u203c-\u2049\u2122-\u2bff\U0001f000-\U0001faff]"
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{nation}\x7f")
    for nation in ("eng", "sct", "wls")
)
# Some invisible characters are spelling, and stay: a joiner within a Persian or Indic word, what
# makes one emoji of several, a keycap, and three flags. Anywhere else they only hide things.
_SPELLING_OR_HIDDEN = regex(
    f"([\u0600-\u0dff][\u200c\u200d]|\U0001f3f4(?:{_FLAGS})|{_EMOJI}\ufe0f?\u200d(?={_EMOJI})"
    f"|{_EMOJI}\ufe0f|\ufe0f\u20e3)|{_INVISIBLE.pattern}"
)
_LINE_END = regex("\r\n?|\u2028")

# What chat templates use to mark a turn, a thought or a call.
_TAGS = (
    r"s|bos|eos|unk|sop|eop|think|thinking|seed:\w+|(?:start|end)_of_\w+|extra_id_\d+|SPECIAL_\d+"
    r"|tool_calls?|tool_response|function_calls?|im_start|im_end"
)
_WORDS = "INST|SYS|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS|TOOL_CONTENT|THINK|gMASK"
# The opening of <|im_end|>, of half of one, of <turn|>, <<SYS>> and <think>.
_ANGLED = regex(
    rf"<(?=[|｜][^\s<>]{{1,60}}>|[|｜][a-z]+[_▁]|\w{{1,30}}\|>|</?SYS>>|/?(?:{_TAGS})/?>)", re.I
)
_BRACKETED = regex(rf"\[(/?(?:{_WORDS}))\]")
_WIDGET = regex(r"(?<=```|~~~)([ \t]*breeze)-ui", re.I)
# A page's own footnote marks, as in "tall.[3]", would read as breezed's source numbers.
_FOOTNOTE = regex(r"\[(?<=[^\W\d][.,;”]\[)\d{1,3}\](?:\[\d{1,3}\])*")


def contain(text: str) -> str:
    """Drop what is invisible, and defuse control tokens: <think> becomes ‹think>.

    The result is never longer, and containing it again changes nothing.
    """
    if not text.replace("\n", "").isprintable() or not text.isascii():
        text = _LINE_END.sub("\n", ESCAPE_CODE.sub("", text))
        if _INVISIBLE.search(text):
            text = _SPELLING_OR_HIDDEN.sub(lambda found: found[1] or "", text)
    # Defusing one opening can complete the token around it, as in <|a<think>.
    while "<" in text and (defused := _ANGLED.sub("‹", text)) != text:
        text = defused
    if "[" in text:
        text = _BRACKETED.sub(r"⟦\1⟧", text)
    return _WIDGET.sub(r"\1_ui", text) if "```" in text or "~~~" in text else text


def contain_line(text: str, limit: int) -> str:
    """Contained, on one line, and cut to `limit` characters."""
    return contain(" ".join(contain(text[: limit * 4]).split())[:limit]).strip()


def without_footnote_marks(prose: str) -> str:
    """For a web page's prose only. In code, or in the user's file, [7] is content."""
    return _FOOTNOTE.sub("", prose) if "[" in prose else prose
