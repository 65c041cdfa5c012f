"""Words as FTS5 is given them, in a file and in a question alike."""

import re
from itertools import pairwise

from breezed.patterns import regex
from breezed.text.words import STOP_WORDS, UNSPACED, stem, words

MOST_TERMS = 32
# FTS5 stems English by itself, and knows nothing of these scripts.
_NEEDS_HELP = regex(f"[\u0400-\u06ff{UNSPACED}]")
_FISCAL_YEAR = regex(r"(?<![a-z])[fc]y ?['’]?(\d\d|\d{4})(?!\d)", re.I)
# Between a name's words, as in "AnnualReport2018". "3M" and "Q4" are one word.
_NAME_BORDER = regex(r"_|(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z]{2})(?=\d)|(?<=\d{4})(?=[A-Za-z])")
_YEAR = regex(r"(?:19|20)\d\d")
# How one asks, and not what for.
_ASKING = frozenset(
    """please tell give show find answer question response respond provide provided using use
    based according rely relying details information shown calculate round decimal places""".split()
)
# What people say, and what a report prints for it.
_SPELLED_OUT = {
    r"capex|capital expenditures?": "purchases property plant equipment capital expenditures",
    r"pp&e|ppne|fixed assets?": "property plant equipment net",
    r"cogs": "cost goods sold sales revenue",
    r"d&a|ebitda": "depreciation amortization operating income",
    r"sg&a": "selling general administrative",
    r"r&d": "research development",
    r"eps": "earnings per share diluted",
    r"fcf|free cash flow": "cash provided operating activities purchases property",
    r"income statement|p&l|statement of income": "consolidated statements operations income",
    r"statement of financial position": "consolidated balance sheets",
    r"turnover|top line|revenues?": "revenue sales",
    r"(?:quick|current|working capital) ratio": "total current assets liabilities",
    r"dso": "accounts receivable",
    r"dpo": "accounts payable",
}
_SHORTHAND = [(regex(rf"\b(?:{said})\b", re.I), full) for said, full in _SPELLED_OUT.items()]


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
    return _FISCAL_YEAR.sub(lambda year: f" {'20' * (len(year[1]) == 2)}{year[1]}", text)


def spelled_out(question: str) -> str:
    """With plain years, and with a report's words for its shorthand."""
    fuller = [full for said, full in _SHORTHAND if said.search(question)]
    return " ".join([with_plain_years(question), *fuller])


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


def is_year(term: str) -> bool:
    return _YEAR.fullmatch(term) is not None


def _term(word: str) -> str:
    return word if word.isascii() or not _NEEDS_HELP.match(word) else stem(word)
