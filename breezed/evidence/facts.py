"""The parts of a sentence that a paraphrase may not change: numbers, dates, names and negation."""

import re
import unicodedata

import msgspec

from breezed.evidence.words import STOP_WORDS, content_stems, fold, stem, words

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_VALUES = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {word: value for value, word in enumerate(_ORDINALS, 1)}
    | {"dozen": 12}
)
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9}
_SCALES |= {"trillion": 1e12, "万": 1e4, "亿": 1e8}
_NUMBER = re.compile(
    rf"(?:(\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)|\d{{1,15}}(?:[.,]\d{{1,9}})?)"
    rf"|\b(?:({'|'.join(_TENS)})[- ])?({'|'.join(_VALUES)})\b)(?:[ -]?({'|'.join(_SCALES)})(?![a-z]))?"
)
_IDIOMS = frozenset({"one", "first", "second"})  # "One of the", "at first": seldom a count.
_ROUGHLY = re.compile(r"(?:about|around|roughly|approximately|nearly|almost|over|under|than|some|least|~|约)\W{0,3}$")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_CALENDAR = re.compile(rf"\b(?:{'|'.join(_MONTHS + _DAYS)}|{'|'.join(month[:3] for month in _MONTHS)}|Sept)\b")
_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_CAPITALISED = re.compile(r"\b[A-ZÀ-ÞА-Я][^\W\d_]+")
_TITLE = re.compile(r"\b[A-Z][a-z]{0,3}\.$")
_OPENER = re.compile(r"\W*([A-ZÀ-ÞА-Я][^\W\d_]+)(?<!ly)(?<!ing)\b(?![,:])")
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just)\b)|no(?!\.)|never|none|neither|nor|cannot|without|nobody|nothing|unable|"
    r"fail(?:s|ed)? to|lack(?:s|ed|ing)?|nicht|kein\w*|nie|nunca|pas|jamais|не|нет)\b|n['’]t\b|[不没未]"
)
_CLAUSE_END = re.compile(r"[;:,.，。]|\b(?:but|and|while|although|though|because|however)\b")
NEGATION_REACH = 3  # Content words after a negation that it is taken to deny.


class Amount(msgspec.Struct, frozen=True):
    value: float
    rough: bool = False
    idiom: bool = False

    def matches(self, other: "Amount") -> bool:
        return abs(self.value - other.value) <= abs(other.value) * (0.06 if self.rough else 1e-9)


class Facts(msgspec.Struct, frozen=True):
    stems: list[str]
    amounts: list[Amount]
    calendar: set[str]
    names: set[str]
    opener: str  # The stem of its first word, if that may be a name too.
    denied: list[set[str]]  # For each negation, the stems that it denies.


def facts(sentence: str) -> Facts:
    sentence = unicodedata.normalize("NFKC", sentence)
    folded = fold(sentence)
    calendar = {match[0][:3] for match in _CALENDAR.finditer(sentence) if match[0] != "May" or match.start()}
    calendar |= {_MONTHS[int(month) - 1][:3] for month in _ISO_MONTH.findall(sentence)}
    names = {
        stem(word)
        for match in _CAPITALISED.finditer(sentence)
        if not _CALENDAR.match(match[0]) and _is_name(sentence, match)
        for word in words(match[0])
        if word not in STOP_WORDS
    }
    denied = [
        set(content_stems(_CLAUSE_END.split(folded[match.end() :], 1)[0])[:NEGATION_REACH])
        for match in _NEGATION.finditer(folded)
    ]
    first = _OPENER.match(sentence)
    opener = next(iter(content_stems(first[1])), "") if first else ""
    plain = _NEGATION.sub(" ", _NUMBER.sub(" ", folded))
    return Facts(
        content_stems(plain), [_amount(match) for match in _NUMBER.finditer(folded)], calendar, names, opener, denied
    )


def _is_name(sentence: str, word: re.Match[str]) -> bool:
    """The capital that opens a sentence shows nothing, unless another follows it."""
    before = sentence[: word.start()].rstrip(" *_\"“'(")
    opens = not before or before[-1] in ":|–—" or (before[-1] == "." and not _TITLE.search(before[-6:]))
    return not opens or word[0].isupper() or sentence[word.end() : word.end() + 2].lstrip(" ").isupper()


def _amount(match: re.Match[str]) -> Amount:
    digits, tens, word, scale = match.groups()
    if digits:
        grouped = re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits)
        value = float(digits.replace(",", "" if grouped else "."))
    else:
        value = _VALUES[word] + _VALUES.get(tens, 0)
    is_year = bool(digits) and len(digits) == 4 and 1000 <= value <= 2100
    rough = not is_year and _ROUGHLY.search(match.string, max(0, match.start() - 18), match.start()) is not None
    return Amount(value * _SCALES.get(scale, 1), rough, word in _IDIOMS and not tens and not scale)
