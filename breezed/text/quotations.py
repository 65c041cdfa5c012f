"""What stands within quotation marks. A quotation may run on over several sentences."""

from breezed.patterns import regex
from breezed.text.words import words

LEAST_WORDS = 3  # Fewer are as often a term, a title or irony.

_QUOTED = regex(
    r"(?<![A-Za-z0-9])[\"“„](?=\S)([^\"“”„]{1,2000})[\"”“]"
    r"|«([^«»]{1,2000})»|(?<!\S)»(?=\w)([^«»]{1,2000})«|[「『]([^「」『』]{1,2000})[」』]"
    r"|(?<![^\s(])['‘](?=[^\W\d])((?:[^'‘’]|(?<=\w)['’](?=\w)){1,600}+)['’]"
)


class Quotations:
    """Those of one line, which is gone through sentence by sentence."""

    def __init__(self, line: str) -> None:
        found = (own.span(own.lastindex or 0) for own in _QUOTED.finditer(line))
        self._spans = [own for own in found if len(words(line[slice(*own)])) >= LEAST_WORDS]
        self._line, self._at, self._passed = line, 0, 0

    def in_next(self, sentence: str) -> tuple[str, ...]:
        """The parts of them that lie in this sentence."""
        if not self._spans or (start := self._line.find(sentence, self._at)) < 0:
            return ()
        self._at, parts = start + len(sentence), []
        while self._passed < len(self._spans) and self._spans[self._passed][0] < self._at:
            first, last = self._spans[self._passed]
            parts.append(self._line[max(first, start) : min(last, self._at)])
            if last > self._at:
                break
            self._passed += 1
        return tuple(filter(words, parts))
