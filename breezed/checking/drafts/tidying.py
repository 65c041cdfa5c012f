"""Takes out what editors and the copy buttons of chatbots leave in a text, and says nothing."""

import html
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from breezed.checking.drafts.traced import Edit, Traced
from breezed.documents.plain import ESCAPE_CODE
from breezed.patterns import regex

WRAPPED_CHARS = range(50, 121)  # A line of this length may have been broken only to fit.

_UNSEEN = regex(
    "[\ufeff\u200b\xad\0]|\r(?=\n)|\\A---\r?\n\\w[\\w -]*:(?s:.{0,5000}?)\n---(?=\r?\n)"
)
_LINE_END = regex("[\r\u2028\u2029\f]")
_ESCAPED_MARKER = regex(r"\\\[(\d{1,3})\\\]")
_LEFTOVER = regex(
    # ChatGPT's citations, where its page has not turned them into links.
    r" ?(?::contentReference\[oaicite:\d{1,4}\]\{index=\d{1,4}\}|\ue200[^\ue201\n]{0,300}\ue201"
    r"|\b(?:file)?cite(?:turn\d{1,3}[a-z]{3,9}\d{1,3}){1,20}|【[^】†\n]{1,20}†[^】\n]{0,100}】"
    r"|\[cite: ?[\d, -]{1,200}\])|\[cite_start\]"  # Gemini's, which point into an uploaded file.
    # Perplexity's hidden list of the sources that it did not cite, its ornament and its signature.
    r'|<span style="display: ?none">[^<]{0,5000}</span>|<div [^<>\n]{0,80}>⁂</div>'
    r"|^Answer from Perplexity: \S{1,200}$"
    r"|<img [^<>]{0,2000}>|!\[[^\[\]\n]{0,300}\]\([^\s()]{0,200000}+(?: \"[^\"\n]{0,300}\")?\)"
    r"|<!--(?:(?!<!--)(?s:.)){0,2000}?-->",
    re.M,
)
_ANCHOR = regex(
    r"""<a [^<>]{0,300}?href=["']([^"'<>\s]{1,4000})["'][^<>]{0,300}>([^<]{0,300})</a>"""
)
_RAISED = regex(r"<sup>\[?(\d{1,3}(?:, ?\d{1,3}){0,20})\]?</sup>|</?sup>(?=\[)|(?<=[\])])</sup>")
_ESCAPE = regex(r"(?<!\\)\\(?=[.!&=%])|(?<=[^\s\\] )\\(?=[-+])|(?<=\w)\\(?=[-_~#])")
_OPENS_A_BLOCK = regex(
    r"\s*(?:[-*+•>] |#|\||\d{1,3}[.)] |\[[^\]]{1,60}\]:|\[\d{1,3}\] |[⁰¹²³⁴-⁹\0])"
)
_IS_COMPLETE = regex(r"(?:[.!?:。！？।؟][\"”'’)*\]\d]{0,8}|  |\||\0)$")
_ONLY_A_LINK = regex(r"\s*<?https?://\S+\s*$")


def tidied(text: str) -> Traced:
    """The text with plain line ends, and each paragraph on one line."""
    draft = Traced(text)
    unseen = chain(_UNSEEN.finditer(text), ESCAPE_CODE.finditer(text))
    draft = draft.edited(Edit(*own.span()) for own in unseen)
    draft = draft.edited(Edit(*own.span(), "\n") for own in _LINE_END.finditer(draft.text))
    escaped = _ESCAPED_MARKER.finditer(draft.text)
    draft = draft.edited(Edit(*own.span(), f"[{own[1]}]") for own in escaped)
    draft = draft.sub(_LEFTOVER, "").sub(_ESCAPE, "")
    draft = draft.edited(_as_markdown_links(draft))
    draft = draft.sub(_RAISED, lambda raised: f"[{raised[1]}]" if raised[1] else "")
    return draft.edited(_unwrapped(draft))


def _as_markdown_links(draft: Traced) -> Iterator[Edit]:
    for anchor in _ANCHOR.finditer(draft.prose):
        yield Edit(anchor.start(), anchor.start(2), "[")
        yield Edit(anchor.end(2), anchor.end(), f"]({html.unescape(anchor[1])})")


def _unwrapped(draft: Traced) -> Iterator[Edit]:
    """A sentence that was cut at the end of a line would be checked in halves."""
    end = 0
    for line, following in pairwise(draft.prose.split("\n")):
        end += len(line) + 1
        rest = following.lstrip()
        if line.startswith("> "):
            rest = rest.removeprefix("> ")
        if not (line.strip() and rest) or line.startswith("#") or _IS_COMPLETE.search(line[-12:]):
            continue
        if _OPENS_A_BLOCK.match(rest) or _ONLY_A_LINK.match(rest) or not rest.strip("=- "):
            continue
        last_word = line.rsplit(maxsplit=1)[-1]
        if "://" in last_word and "](" not in last_word and "(http" not in last_word:
            continue
        fitted = len(line) in WRAPPED_CHARS and last_word[-1] not in "*]"
        if (rest[0].islower() and len(line) > WRAPPED_CHARS.start // 2) or fitted:
            yield Edit(end - 1, end, " ")
            yield Edit(end, end + len(following) - len(rest))
