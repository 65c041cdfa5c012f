"""Where sentences end."""

from breezed.patterns import regex

_END = regex(r"""[.!?]["'”’)\]*]*\s+(?=[^\sa-z])|[。！？؟।]["”」』）]*\s*""")
_NO_END = regex(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|St|Mt|Ft|Jr|Sr|Inc|Corp|Co|Ltd|No|Nr|Fig|Vol|vs?"
    r"|approx|ca|al|pp?|e\.g|i\.e|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|[A-ZА-Я])|^\s*\d{1,2})\Z"
)


def split_sentences(line: str) -> list[str]:
    """The sentences of one line. Joined, they are the line again."""
    sentences, start = [], 0
    for end in _END.finditer(line):
        at = end.start()
        if line[at] != "." or not _NO_END.search(line, max(start, at - 7), at):
            sentences.append(line[start : end.end()])
            start = end.end()
    return [*sentences, line[start:]] if start < len(line) else sentences
