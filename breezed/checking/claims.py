"""The sentences of an answer, and the sources that each one cites."""

import re
from collections.abc import Iterator
from itertools import zip_longest

import msgspec

from breezed.checking import widgets
from breezed.documents.writing import cells_of, is_rule
from breezed.patterns import regex
from breezed.text.language import ENGLISH, TELLING_CHARS, language_of, language_within
from breezed.text.quotations import Quotations
from breezed.text.sentences import split_sentences

_NUMBER = r"(?:\^|(?:[Ss]ources?|SOURCE|[Rr]ef)\.?:? ?#?)?(?!0)\d{1,3}"  # No source is 0.
MARKER = regex(
    # [1], [1, 2], [1-3], [^1], [source 2] or 【2†name】.
    rf"[\[【] ?({_NUMBER}(?: ?(?:[,;，、–-]|and|&) ?{_NUMBER}){{0,20}})"
    r"(?:†[^\]】\n]{0,30})? ?[\]】]"
)
_MARKED = regex(rf" ?{MARKER.pattern}(?:\(https?://[^)\s]*\))?")
# What stands before a bracket that is notation. Models also write a marker with no space before
# it, so a name that could be a word counts only in the middle of a sentence.
_NOTATION = regex(r"(?:\b(?:argv|args|arr|[A-Za-z]\w*_\w+)|= ?|\bthe interval )$")
_VARIABLE = regex(
    r"(?<![\w'’])(?<!\d )"
    r"(?:[a-z]|[a-z]{2,}[A-Z]\w*|items|rows?|cols?|array|list|nums|parts|fields)$"
)
_GOES_ON = regex(r" ?(?:[=+*/<>-]|\.[a-z])| [a-z]")
# A fenced block, inline code or a formula: within these, [1] is no marker.
_CODE = regex(
    r"^(?:[ \t]|(?P<nested>>|[-*+] |\d+[.)] ))*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?"
    # A nested fence ends with its item, too.
    r"(?:(?(nested)\n(?=[^\s>])|(?!))|^[ \t>]*+(?P=fence)[`~]*+|\Z)"
    r"|``[^\n]{1,500}?``|`[^`\n]+`|\$\$[^$]{1,2000}\$\$"
    r"|\\\((?:(?!\\\()[^\n]){1,500}?\\\)|\\\[(?:(?!(?<!\\)\\\[).){1,2000}?\\\]",
    re.S | re.M,
)
_LINE_SYNTAX = regex("^(?:\\s*(?:[-*+>]|#+|\\d+[.)])(?:\\s+|(?=[\U000f0000-\U000f03e7] )))+")
PRONOUN = regex(r"(?:It|He|She|They)(?= )|(?P<owning>Its|His|Her|Their)(?= )")
# "The Zorvath lighthouse" or "Ilse Quandt", before a verb. It must hold a name.
_SUBJECT = regex(
    r"(?:The )?+(?!(?:In|On|At|It|This|There|These|An?|Yes|No)\b)[A-Z][\w'’-]+(?: [\w'’-]+){0,4}?"
    r"(?= (?:is|are|was|were|has|have|had|[a-z]{3,}ed)\b)"
)
_NO_REFERENT = regex(r"It (?:is|was) \w+ (?:that|to)\b|It (?:takes|took|seems|appears)\b")
_FINISHED = regex(r"[.!?。！？।؟][\"”')*]*$")
_HEADING = regex(r"#{1,6} ")
_PLACEHOLDER = (
    0xF0000  # Private-use characters stand for markers while a line is cut into sentences.
)
_HELD = regex("[\U000f0000-\U000f03e7]")
_AFTER_STOP = regex(f"([.!?。！？।؟][\"”')*]*)({_HELD.pattern}+)")
_LEADING = regex(f"\\s*{_HELD.pattern}")
# A line that is all formula or code.
_NOTATION_ALONE = regex(r"(?:\$\$.*\$\$|\$[^$]*\$|\\\[.*\\\]|\\\(.*\\\)|`[^`]*`)[.,]?")


class Claim(msgspec.Struct, frozen=True):
    """One sentence of an answer, without its markers."""

    text: str
    cites: tuple[int, ...]
    before: str = ""  # The sentence that a pronoun in it would refer to.
    header: tuple[str, ...] = ()  # Of the table whose row it is.
    language: str = ENGLISH
    quotes: tuple[str, ...] = ()  # What it has within quotation marks.
    is_heading: bool = False
    is_item: bool = False  # Of a list.
    is_a_fact: bool = False  # However short it is, or however it ends.

    @property
    def standing_alone(self) -> str:
        """With a leading pronoun replaced by the subject of the sentence before, if that is
        plain.
        """
        text = self.text
        pronoun, subject = PRONOUN.match(text), _SUBJECT.match(self.before.replace("**", ""))
        if not (pronoun and subject) or _NO_REFERENT.match(text):
            return text
        is_a_person = pronoun[0] in ("He", "She", "His", "Her")
        is_a_name = (
            all(word[0].isupper() for word in subject[0].split()) and subject[0][:4] != "The "
        )
        if is_a_person and not is_a_name:
            return text
        return subject[0] + ("'s" if pronoun["owning"] else "") + text[pronoun.end() :]


def numbers_in(marker: str) -> list[int]:
    numbers: list[int] = []
    for low, high in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", marker):
        numbers += (
            range(int(low), min(int(high), int(low) + 20) + 1)
            if high and int(high) > int(low)
            else [int(low)]
        )
    return list(dict.fromkeys(numbers))


def prose_and_code(answer: str) -> Iterator[tuple[str, str, bool]]:
    """Each stretch of prose, the code or formula after it, and whether that is a fenced block."""
    start = 0
    for code in _CODE.finditer(answer):
        yield answer[start : code.start()], code[0], bool(code["fence"])
        start = code.end()
    yield answer[start:], "", False


def _is_notation(prose: str, marker: re.Match[str]) -> bool:
    """Such as `row[2] is` or `x = [1, 2]`."""
    bracket = marker.start() + marker[0].startswith(" ")
    before = prose[max(0, bracket - 40) : bracket]
    return bool(
        _NOTATION.search(before)
        or (_VARIABLE.search(before) and _GOES_ON.match(prose, marker.end()))
    )


def without_markers(answer: str) -> str:
    """Code and formulas keep their brackets."""
    if "[" not in answer and "【" not in answer:
        return answer
    return located_markers(answer)[0]


def located_markers(answer: str) -> tuple[str, list[tuple[int, list[int], str]]]:
    """The answer without its markers, and for each one: where it stood in that text, what it cites,
    and itself.
    """
    plain, markers = "", []
    for prose, code, _ in prose_and_code(answer):
        last = 0
        for marker in _MARKED.finditer(prose):
            if _is_notation(prose, marker):
                continue
            plain += prose[last : marker.start()]
            markers.append((len(plain), numbers_in(marker[1]), marker[0]))
            last = marker.end()
        plain += prose[last:] + code
    return plain, markers


def is_finished(claim: Claim) -> bool:
    """Whether the last sentence of an answer that was stopped had come to its end."""
    return bool(claim.cites or _FINISHED.search(claim.text))


def claims(answer: str, *, with_headings: bool = False) -> list[Claim]:
    """Its sentences, its tables' rows and what its widgets state. A table's header, code and
    formulas state nothing, and nor does a heading that cites nothing, unless that is asked for.
    """
    held = _with_markers_held(answer)
    found, language, lines = list[Claim](), language_of(held), held.split("\n")
    bare = [_LINE_SYNTAX.sub("", line) for line in lines]
    # Some models put each marker before its sentence. The first marker shows it.
    first = next((line for line in bare if _HELD.search(line)), "")
    markers_lead = bool(_LEADING.match(first) and _HELD.sub("", first).strip())
    header = ""
    for line, prose, following in zip_longest(lines, bare, lines[1:], fillvalue=""):
        header = line if is_rule(following) else header if "|" in line else ""
        is_heading = bool(_HEADING.match(line)) and not _HELD.search(line)
        if is_rule(following) or is_rule(line) or (is_heading and not with_headings):
            continue
        if header:  # What its header cites holds for every row.
            text, names = _HELD.sub("", prose).strip(), cells_of(_HELD.sub("", header))
            if any(map(str.isalnum, text)):
                own = language_within(text, language)
                found.append(Claim(text, _cited(prose + header), "", tuple(names), own))
            continue
        quotations = Quotations(_HELD.sub("", prose))
        for sentence in _sentences(prose, language, markers_lead):
            cites, text = _cited(sentence), _HELD.sub("", sentence).strip()
            quotes = quotations.in_next(text)
            if _NOTATION_ALONE.fullmatch(text):
                continue
            if any(map(str.isalnum, text)):
                previous = found[-1] if found else Claim("", ())
                # After "It is tall", another "it" still means what that one did.
                leans_back = PRONOUN.match(previous.text) and previous.before
                before = previous.before if leans_back else previous.text
                own = language_within(text, language)
                found.append(Claim(text, cites, before, (), own, quotes, is_heading, line != prose))
            elif cites and found:
                joined = tuple(dict.fromkeys(found[-1].cites + cites))
                found[-1] = msgspec.structs.replace(found[-1], cites=joined)
    return found


def _with_markers_held(answer: str) -> str:
    def hold(marker: re.Match[str]) -> str:
        return "".join(chr(_PLACEHOLDER + n) for n in numbers_in(marker[1]))

    def stated(code: str, is_block: bool) -> str:
        if is_block:
            return _MARKED.sub(hold, widgets.stated(code))
        return code.replace("\n", " ")

    pieces = prose_and_code(_HELD.sub("", answer))
    return "".join(
        _MARKED.sub(hold, prose) + stated(code, is_block) for prose, code, is_block in pieces
    )


def _cited(held: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(ord(mark) - _PLACEHOLDER for mark in _HELD.findall(held)))


def _sentences(prose: str, language: str, markers_lead: bool) -> list[str]:
    """Each with its markers. One after a full stop is the last sentence's, unless markers lead."""
    # A short line shows too little of its language, and a long one may be in another.
    language = language if len(prose) < TELLING_CHARS else ""
    if not markers_lead:
        return split_sentences(_AFTER_STOP.sub(r"\2\1", prose), language)
    pieces = _AFTER_STOP.sub(r"\1\n\2", prose).split("\n")
    return [sentence for piece in pieces for sentence in split_sentences(piece, language)]
