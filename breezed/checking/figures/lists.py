"""Which year, name or other figure of a sentence belongs to which of its figures.

"$3 million in 2019 and $1 million in 2018" pairs them by where they stand, and "57 and 28 days in
2008 and 2005" by their places in two lists. Both are told by shape, and so in any language.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from breezed.checking.figures.labels import Label, label_of
from breezed.patterns import regex
from breezed.text.amounts import Amount
from breezed.text.differences import Span
from breezed.text.facts import Facts
from breezed.text.words import fold

ITEM_WORDS = 3  # Of a list's first and last item, whose ends nothing marks.
_BETWEEN_ITEMS = regex(r"(?: ?[^\W\d]+(?=[,、，]| \w+\.? $))?[,、，]? ?([^\W\d]{1,15}\.?|&)? ?")
# Two lists of words and figures are paired only on this word. Else "5 to 10 km in Norway and
# Sweden" would give each country its own distance.
_RESPECTIVELY = regex(
    r"r[ei]sp[ei][ckt]{2}i[ve]|\bbzw\b|beziehungsweise|\bjeweils|odpowiednio|s[ıi]ras[ıi]yla"
    r"|соответственно|分别|分別|それぞれ|각각|क्रमशः|على التوالي"
)


def labels_of(sentence: Facts) -> dict[Amount, Label]:
    """The labels of those figures that the sentence tells apart from its other figures."""
    paired = dict(_by_lists(sentence))
    dated = _by_nearness(sentence, [own for own in sentence.quantities if own not in paired])
    if not paired and len(dated) == len(sentence.quantities) == 1:
        return {}
    return dated | {
        figure: label_of(", ".join(sentence.text[slice(*at)] for at in spans), sentence.language)
        for figure, spans in paired.items()
    }


def _by_lists(sentence: Facts) -> Iterator[tuple[Amount, list[Span]]]:
    """Each figure of a list, with the items in the same place of the lists that are as long."""
    figures = list(_lists(sentence, sentence.quantities))
    years = list(_lists(sentence, [amount for amount in sentence.amounts if amount.is_year]))
    is_marked = _RESPECTIVELY.search(fold(sentence.text)) is not None
    for items, joiner in figures:
        alike = [
            [amount.span for amount in other]
            for other, own in (years + figures if is_marked else years)
            if other is not items and len(other) == len(items) and own == joiner
        ]
        if is_marked and not alike and joiner:
            alike = list(_lists_of_words(sentence.text, items, joiner))
        for at, figure in enumerate(items) if alike else ():
            yield figure, [spans[at] for spans in alike]


def _lists(sentence: Facts, amounts: Sequence[Amount]) -> Iterator[tuple[list[Amount], str]]:
    """Each run of like figures, with the word that joins its last two."""
    run = list(amounts[:1])
    for before, amount in pairwise([*amounts, None]) if amounts else ():
        assert before
        gap = amount and _BETWEEN_ITEMS.fullmatch(_between(sentence, before, amount))
        if amount and gap and (amount.rivals(before) or not (amount.unit and before.unit)):
            run.append(amount)
            if not gap[1]:
                continue
            yield run, gap[1].lower().replace("bzw.", "und")
        elif len(run) > 2:
            yield run, ""
        run = [amount] if amount else []


def _between(sentence: Facts, first: Amount, second: Amount) -> str:
    """The text between two figures, but for the rest of a date."""
    start, end = first.span[1], second.span[0]
    inside = [part.span[0] for part in sentence.dates if start <= part.span[0] < end]
    return sentence.text[start : min([end, *inside])].replace(")", "")


def _lists_of_words(text: str, figures: list[Amount], joiner: str) -> Iterator[list[Span]]:
    """The nearest list of words that is joined as these figures are, if there is one."""
    start, end = figures[0].span[0], figures[-1].span[1]
    item = rf"[^\s,.;:]{{1,40}}(?: [^\s,.;:]{{1,40}}){{0,{ITEM_WORDS - 1}}}"
    form = ", ".join([f"({item})"] * (len(figures) - 1)) + rf",? {re.escape(joiner)} ({item})"
    pattern = re.compile(rf"(?<!\S){form}", re.I)
    before = list(pattern.finditer(text, max(0, start - 300), start))
    if found := before[-1] if before else pattern.search(text, end, end + 300):
        spans = [found.span(at + 1) for at in range(len(figures))]
        yield _evened(text, spans)


def _evened(text: str, spans: list[Span]) -> list[Span]:
    """Names end where their capitals do. Other items get a word each at the list's open ends."""
    first, last = (list(re.finditer(r"\S+", text[slice(*at)])) for at in (spans[0], spans[-1]))
    kept = list(takewhile(lambda word: word[0][0].isupper(), reversed(first)))[-1:] or first[-1:]
    ending = [word for word in last if word[0][0].isupper()][-1:] or last[:2][-1:]
    opening = (spans[0][0] + kept[0].start(), spans[0][1])
    return [opening, *spans[1:-1], (spans[-1][0], spans[-1][0] + ending[0].end())]


def _by_nearness(sentence: Facts, figures: list[Amount]) -> dict[Amount, Label]:
    """Years go to the figure before them, unless that has its own. Then they go to the next."""
    found: dict[Amount, list[Amount]] = {}
    last, waiting = None, list[Amount]()
    for amount in sentence.amounts:
        if amount.is_quantity:
            last = amount if amount in figures and not waiting else None
            if waiting and amount in figures:
                found[amount] = waiting
            waiting = []
        elif amount.is_year:
            own = found.get(last, []) if last else []
            goes_on = not own or amount.span[0] - own[-1].span[1] <= 1  # As in "2018/19".
            goes_on = goes_on and not sentence.text.startswith(
                ":", amount.span[1]
            )  # "(2018: 372p)".
            (found.setdefault(last, []) if last and goes_on else waiting).append(amount)
    return {
        figure: Label(
            "/".join(map(sentence.written, years)), years=frozenset(int(y.value) for y in years)
        )
        for figure, years in found.items()
    }
