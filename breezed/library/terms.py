"""Words as FTS5 is given them, in a file and in a question alike."""

import re
from collections.abc import Collection
from itertools import pairwise, takewhile

from breezed.documents.figures import is_year
from breezed.patterns import regex
from breezed.text.calendars import date_parts
from breezed.text.language import language_of
from breezed.text.words import STOP_WORDS, UNSPACED, fold, fold_in_place, stem, words

MOST_TERMS = 32
NAMING_CHARS = 1000  # A name that stands later in a message is a part of what it quotes.
# FTS5 stems English by itself, and knows nothing of these scripts.
_NEEDS_HELP = regex(f"[\u0400-\u06ff{UNSPACED}]")
_FISCAL_YEAR = regex(r"(?<![a-z])[fc]y ?['’]?(\d\d|\d{4})(?!\d)", re.I)
# Between a name's words, as in "AnnualReport2018". "3M" and "Q4" are one word.
_NAME_BORDER = regex(r"_|(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z]{2})(?=\d)|(?<=\d{4})(?=[A-Za-z])")
_OF_A_YEAR = regex(
    r"years?|fiscal|financial|calendar|end(?:e|ed|ing)?|\w*(?:jahr|jaar)(?:es)?|annee|ann?o|exercice"
    r"|ejercicio|exercicio|esercizio|fin(?:e|al|ales)?"
)
# How one asks, and not what for.
_ASKING = frozenset(
    """please tell give show find answer question provide using based according details
    information""".split()
)
_FILE_NAME = regex(
    r"(?<![^\s/\\\"'“”‘’`*<>|:(])[^\s/\\\"'“”‘’`*<>|:]{1,200}\.[a-zA-Z][a-zA-Z\d]{0,7}(?!\w)"
)
_WORD = regex(r"[^\W_]+(?:['’]s)?")


def indexable(text: str) -> str:
    """What goes into the index for this text. The same text must always give the same."""
    if "FY" in text or "CY" in text:
        text = with_plain_years(text)
    if text.isascii() or not _NEEDS_HELP.search(text):
        return text
    return " ".join(map(_term, words(text)))


def indexable_name(path: str) -> str:
    """A file's name and folders, in words."""
    return indexable(with_plain_years(_NAME_BORDER.sub(" ", path)))


def with_plain_years(text: str) -> str:
    """FY2018 and FY18 as 2018."""
    return _FISCAL_YEAR.sub(
        lambda year: f" 20{year[1]}" if len(year[1]) == 2 else f" {year[1]}", text
    )


def without(question: str, spent: Collection[str]) -> str:
    """What a question asks of a file, once these of its terms have named that.

    A year takes the rest of its date along. Words find a date exactly, while to an embedder any
    passage that is full of dates is near to it.
    """
    rest = _without(question, spent)
    return rest if of_question(rest) else question


def without_years(label: str) -> str:
    """ "Sales" for "Sales in fiscal 2031", and nothing for "Year ended May 31, 2031"."""
    label = with_plain_years(label)
    return _without(label, set(filter(is_year, words(label)))).strip(" ,-–()")


def _without(question: str, spent: Collection[str]) -> str:
    found = list(_WORD.finditer(question))
    telling = [of_question(word[0]) for word in found]
    dropped = {at for at, own in enumerate(telling) if own and all(term in spent for term in own)}
    folded = f" {fold_in_place(question)}"  # Before a year, "may" is the month in any case.
    dates = date_parts(folded.title(), folded, language_of(question))
    in_a_date = {place - 1 for part in dates for place in range(*part.span)}

    def goes_with_a_year(at: int) -> bool:
        is_short = len(found[at][0]) < 3 and found[at][0].islower()
        is_a_time = found[at].start() in in_a_date or _OF_A_YEAR.fullmatch(fold(found[at][0]))
        return bool(is_a_time or is_short or not telling[at])

    for year in [at for at in dropped if any(map(is_year, telling[at]))]:
        dropped.update(takewhile(goes_with_a_year, range(year - 1, -1, -1)))
    rest = question
    for at in sorted(dropped, reverse=True):
        rest = rest[: found[at].start()].rstrip(", ") + rest[found[at].end() :]
    return rest.strip()


def naming(question: str, name: str) -> set[str]:
    """Those of a question's terms that a file's name has."""
    own = set(words(indexable_name(name)))
    joined = (pair for word, pair in run_together(question).items() if word in own)
    return own.intersection(of_question(question)).union(*joined)


def file_names_in(message: str) -> list[str]:
    """The last word of each file's name that a message seems to have, with its suffix."""
    return list(dict.fromkeys(_FILE_NAME.findall(message[:NAMING_CHARS])))[:MOST_TERMS]


def stands_alone(name: str, message: str) -> bool:
    """Whether a message has this name, and not only a longer one that ends so."""
    return re.search(rf"(?<![0-9a-z_.-]){re.escape(name)}(?![0-9a-z_])", message) is not None


def of_question(question: str) -> list[str]:
    """The terms that are worth looking up."""
    asked = words(with_plain_years(question))
    telling = [word for word in asked if word not in STOP_WORDS and word not in _ASKING]
    return list(dict.fromkeys(map(_term, telling)))[:MOST_TERMS]


def run_together(question: str) -> dict[str, tuple[str, str]]:
    """Each two words as one, as a file's name may have them: "Best Buy" in BESTBUY_2023.pdf."""
    asked = [word for word in words(question) if word.isascii() and word not in STOP_WORDS]
    pairs = [pair for pair in pairwise(asked) if "".join(pair).isalpha()][:MOST_TERMS]
    return {"".join(pair): pair for pair in pairs}


def _term(word: str) -> str:
    return word if word.isascii() or not _NEEDS_HELP.match(word) else stem(word)
