"""Takes out of retrieved text whatever could pass for the structure of a prompt."""

import re

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# Joiners belong to the spelling of Persian and Indic words. Anywhere else they only hide things.
_STRAY_JOINER = re.compile("(?<![\u0600-\u0dff])[\u200c\u200d]+")
_TAGS = (
    "s|bos|eos|sep|cls|pad|unk|sop|eop|think|thinking|thought|reasoning|seed:\\w+|(?:start|end)_of_\\w+|extra_id_\\d+"
    "|SPECIAL_\\d+|tools?|tool_calls?|tool_response|function_calls?|im_start|im_end|sources?"
)
_WORDS = "INST|SYS|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_[A-Z_]+|END_TOOL_[A-Z]+|THINK|ARGS|gMASK"
_STRUCTURE = (
    re.compile(rf"<(?:[|｜][^\s<>]{{1,60}}>|\w{{1,30}}\|>|[|｜](?=\w)|</?SYS>>|/?(?:{_TAGS})/?>)", re.I),
    re.compile(rf"\[/?(?:{_WORDS})\]"),
    re.compile(r"```+[\w-]*"),
    re.compile(r"~~~+[\w-]*"),
)
# A page's own footnote marks would read as breezed's source numbers. `items[1]` in code is left alone.
_FOOTNOTE = re.compile(r"\[(?:(?<=[.,;:”\n]\[)|(?<=^\[))\d{1,3}\](?:\[\d{1,3}\])*")


def contain(text: str) -> str:
    """Strip until nothing changes. A token gives way to a space, so that its neighbours cannot join into another."""
    while True:
        stripped = _INVISIBLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\u2028", "\n"))
        if "\u200c" in stripped or "\u200d" in stripped:
            stripped = _STRAY_JOINER.sub("", stripped)
        for sign, pattern in zip("<[`~[", (*_STRUCTURE, _FOOTNOTE), strict=True):
            if sign in stripped:
                stripped = pattern.sub(" ", stripped)
        if stripped == text:
            return text
        text = stripped


def contain_line(text: str, limit: int) -> str:
    return contain(" ".join(contain(text[: limit * 4]).split())[:limit]).strip()
