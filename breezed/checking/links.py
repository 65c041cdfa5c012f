"""Finds what a text from elsewhere cites, and writes each citation as a marker such as [1]."""

import re
from itertools import count

from breezed.checking.claims import prose_and_code
from breezed.patterns import regex
from breezed.web.links import typed_urls

_URL = r"https?://(?:[^\s()<>]|\([^\s()<>]{0,200}\)){1,4000}"
# A line of a list of sources: "[1]: URL", "[^a]: Title, URL", "[2] Title URL" or "3. [Title](URL)".
_DEFINITION = regex(
    r"^[ \t]*(?:[-*] )?(?:\[\^?(?P<label>[^\]\n]{1,60})\](?P<colon>:)?|(?P<number>\d{1,3})[.)])"
    r"(?P<rest>(?![(])[^\n]{0,400}?https?://[^\n]*)$",
    re.M,
)
_SOURCES_HEADING = regex(
    r"^\W{0,8}(?:sources|references|citations|footnotes|links|quellen)\W{0,8}$", re.I | re.M
)
_CITATION = regex(
    # [words](URL), perhaps alone in brackets; [words][label]; [^label] or [1]; a bare URL.
    rf"(?P<open>\()?\[\[?(?P<words>[^\[\]\n]{{0,300}})\]?\]"
    rf"\((?P<url>{_URL})(?: \"[^\"\n]*\")?\)(?(open)\))"
    r"|\[(?P<shown>[^\[\]\n\d^][^\[\]\n]{0,300})\]\[(?P<reference>[^\[\]\n]{1,60})\]"
    r"|\[\^?(?P<label>[^\[\]\n]{1,60})\]"
    rf"|(?P<bracket>[(<])?(?P<bare>{_URL})(?(bracket)[)>])"
)
# A link's words that only name the source, and are no part of the sentence.
_ONLY_A_NAME = regex(r"\^?\d*|(?:source|link|ref|here)\W*\d*|\S+\.\w{2,6}(?:/\S*)?", re.I)


def with_markers(text: str, given: int) -> tuple[str, dict[int, str]]:
    """The text without its list of sources, and the URL of each number past those `given`."""
    defined: dict[str, str] = {}
    heading = _SOURCES_HEADING.search(text)

    def define(line: re.Match[str]) -> str:
        is_in_the_list = heading is not None and line.start() > heading.start()
        if line["number"] and not is_in_the_list:
            return line[0]  # An item of an ordinary list, with a link in it.
        defined[(line["label"] or line["number"]).lower()] = typed_urls(line["rest"])[0]
        return ""

    text = _SOURCES_HEADING.sub("", _DEFINITION.sub(define, text))
    # A source keeps the number that the text gave it.
    urls = {int(k): url for k, url in defined.items() if k.isdecimal() and given < int(k) < 1000}
    used = {int(number) for number in re.findall(r"\[\^?(\d{1,3})\](?!\()", text)}
    free = (n for n in count(given + 1) if n not in urls and n not in used)

    def marker(url: str) -> str:
        known = next((n for n, other in urls.items() if other == url), None) or next(free)
        urls[known] = url
        return f" [{known}]"

    def cite(found: re.Match[str]) -> str:
        if found["url"]:
            is_a_name = found["open"] or _ONLY_A_NAME.fullmatch(found["words"])
            return ("" if is_a_name else found["words"]) + marker(found["url"])
        if found["bare"]:
            url = typed_urls(found["bare"])[0]
            return marker(url) + found["bare"][len(url) :]
        label = (found["reference"] or found["label"]).lower()
        if label not in defined or (label.isdecimal() and not found["shown"]):
            return found[0]
        return (found["shown"] or "") + marker(defined[label])

    pieces = (
        re.sub(r"(?<=\S)  \[", " [", _CITATION.sub(cite, prose)) + code
        for prose, code, _ in prose_and_code(text)
    )
    return "".join(pieces).strip(), urls
