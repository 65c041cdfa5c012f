"""Where sentences end. sentencex knows each language's abbreviations, dates and stops."""

from itertools import takewhile

from breezed.patterns import regex
from breezed.text.language import UNKNOWN, has_english_words, language_of

WINDOW_CHARS = 2000
# sentencex is shown blanks in place of these. It would take a quotation or an aside for one
# sentence however long it is. Half a surrogate pair is no text to it, and it panics at "C ." with
# a space that is not ASCII.
_HIDDEN = regex(
    r"[\"“”„‟‘’‚«»‹›「」『』《》〈〉()*`\ud800-\udfff"
    r"\t\r\x0b\x0c\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
)
# The same for a single quotation mark, and for a unit that it would take for an abbreviation.
_DISGUISES = ((" '", "  "), ("' ", "  "), (" m. ", " 0. "))
_OPENERS = "“„‘「『《〈"
# These write "the 19th" as "19.". A claim that was cut there would be checked without its figure.
_DOTTED_ORDINALS = {"de", "da", "fi", "pl", "tr", UNKNOWN}
_SMALL_NUMBER = regex(r"(?<![\w.,:])\d{1,3}\. $")
_MONTH_AND_YEAR = regex(r"[^\W\d_]{3,} \d{4}\b")


def split_sentences(line: str, language: str = "", *, is_typed: bool = False) -> list[str]:
    """The sentences of one line. Joined, they are the line again.

    A `language` that is known from the text around the line is surer than one found in it. In a
    line that `is_typed` in a chat, a sentence may start with a small letter.
    """
    inside = line.rstrip(".!? ")
    if line.isascii() and not ("." in inside or "!" in inside or "?" in inside or "\n" in inside):
        return [line] if line else []  # Most lines, and most messages.
    shown = _HIDDEN.sub(" ", line)
    for written, disguise in _DISGUISES:
        shown = shown.replace(written, disguise)
    sentences, start, end = [], 0, 0
    has_words, language = False, language or language_of(line)
    for piece in _pieces(shown, language)[:-1]:
        end += len(piece)
        has_words = has_words or any(map(str.isalpha, piece))  # "1." only numbers what follows.
        cut = _before_opening_marks(line, end - len(piece) + len(piece.rstrip()), end)
        # A Latin stop with no space after it is within a name or a tag, as in "it.</b>".
        is_apart = line[cut - 1].isspace() or not piece.rstrip()[-1:].isascii()
        goes_on = not is_typed and line[cut : cut + 1].islower()
        if has_words and is_apart and not (goes_on or _is_after_an_ordinal(line, cut, language)):
            sentences.append(line[start:cut])
            start, has_words = cut, False
    return [*sentences, line[start:]] if start < len(line) else sentences


def _is_after_an_ordinal(line: str, cut: int, language: str) -> bool:
    """A short sentence may not show its language, but for a date such as "6. Oktober 1973"."""
    if not _SMALL_NUMBER.search(line, max(0, cut - 5), cut):
        return False
    is_a_date = _MONTH_AND_YEAR.match(line, cut) and not has_english_words(line)
    return language in _DOTTED_ORDINALS or bool(is_a_date)


def _pieces(text: str, language: str) -> list[str]:
    """What sentencex makes of a text, a window at a time.

    Some runs of marks cost it the square of their length, and it holds the interpreter meanwhile.
    """
    pieces, start, seen = list[str](), 0, 0
    while seen < len(text):
        *whole, rest = _segments(text[seen : seen + WINDOW_CHARS], language) or [""]
        for piece in whole:
            seen += len(piece)
            pieces.append(text[start:seen])
            start = seen
        if not whole or seen + len(rest) >= len(text):  # Else the rest starts the next window.
            seen += len(rest) or WINDOW_CHARS
    return [*pieces, text[start:]]


def _segments(text: str, language: str) -> list[str]:
    import sentencex

    try:
        return list(sentencex.segment(language, text))
    except BaseException as error:
        # A panic in Rust is no Exception, so it would pass every handler and end the daemon.
        if type(error).__name__ != "PanicException":
            raise
        return [text]


def _before_opening_marks(line: str, stop: int, end: int) -> int:
    """The place between a stop and the next word where the next sentence's marks begin."""
    between = line[stop:end]
    closing = "".join(takewhile(lambda mark: not mark.isspace(), between))
    if closing == between:  # As in Chinese, which has no spaces.
        return stop + len(between.rstrip(_OPENERS))
    rest = between[len(closing) :].lstrip()
    # French sets its closing mark apart.
    return end - len(rest[1:].lstrip() if rest.startswith("» ") else rest)
