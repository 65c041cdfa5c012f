"""A text as the desk shows it: each sentence with its verdict, and corrections in their place."""

import re
from html import escape

from breezed.checking.claims import without_markers
from breezed.checking.drafts.correcting import corrected, wording_of
from breezed.checking.drafts.traced import Edit, Traced
from breezed.checking.located import Located, located
from breezed.render.citations import CLOSE, OPEN, TOKEN, Chips
from breezed.render.markdown import with_chips
from breezed.render.verdicts import LABELS, kind_of
from breezed_protocol.chat import Desk, DeskSentence
from breezed_protocol.parts import Citation, SourcesOutput

_OWN_LABELS = {
    "disputed": "sources disagree",
    "corrected": "corrected",
    "dismissed": "dismissed",
    "deleted": "deleted",
}


def desk_of(text: str, found: SourcesOutput) -> Desk:
    verdicts, marks = found.verdicts, _Marks()
    edits, sentences = list[Edit](), []
    for number, own in enumerate(located(text, verdicts)):
        if citations := [verdicts[index] for index in own.indexes]:
            first = citations[0]
            is_flagged = first.verdict != "supported" or bool(first.disputed)
            sentences.append(DeskSentence(number, own.indexes, _kind(citations), is_flagged))
            edits += marks.around(own, sentences[-1], citations)
    plain = without_markers(text).replace(OPEN, "(").replace(CLOSE, ")")
    blocks = with_chips(Traced(plain).edited(edits).text, marks).blocks
    return Desk(blocks, sentences, found, corrected(text, found))


def _kind(citations: list[Citation]) -> str:
    first = citations[0]
    if edited := first.edited:
        is_right = edited.verdict == "supported"
        return "deleted" if not edited.claim else "corrected" if is_right else kind_of(edited)
    if wording_of(citations):
        return "corrected"
    if any(own.decision == "dismissed" for own in citations):
        return "dismissed"
    return "disputed" if first.disputed else kind_of(first)


class _Marks(Chips):
    """Its tokens open and close sentences. Each run of text between two gets a span of its own,
    since a sentence may begin inside emphasis and end outside.
    """

    def __init__(self) -> None:
        super().__init__([], [], [])
        self._tokens: dict[str, tuple[str, str]] = {}  # A chip, and the tag that holds after it.
        self._tag = ""

    def around(self, own: Located, sentence: DeskSentence, citations: list[Citation]) -> list[Edit]:
        if own.start is None:
            return []
        old, kind = own.claim.text, sentence.kind
        text = (wording_of(citations) or old).replace(OPEN, "(").replace(CLOSE, ")")
        inner = text.strip("| ") if own.claim.header else text  # A row must open with its bar.
        before, _, after = text.partition(inner)
        about = f'data-sentence="{sentence.number}"'
        numbers = ", ".join(str(n) for n in sorted({c.n for c in citations if c.n})) or "?"
        label = escape(f"Source {numbers}: {_OWN_LABELS.get(kind) or LABELS[kind]}")
        chip = (
            f'<button type="button" class="cite {kind}" {about} tabindex="-1"'
            f' aria-label="{label}">{numbers}</button>'
        )
        opening = self._token("", f'<span class="sentence {kind}" {about}>')
        written = f"{before}{opening}{inner}{self._token(chip, '')}{after}"
        return [Edit(own.start, own.start + len(old), written)]

    def as_html(self, escaped: str) -> str:
        pieces = []
        for at, piece in enumerate(re.split(TOKEN, escaped)):
            if at % 2:
                chip, self._tag = self._tokens.get(piece, ("", self._tag))
                pieces.append(chip)
            elif piece:
                pieces.append(f"{self._tag}{piece}</span>" if self._tag else piece)
        return "".join(pieces)

    def _token(self, chip: str, tag: str) -> str:
        key = str(self._first_key + len(self._tokens))
        self._tokens[key] = chip, tag
        return f"{OPEN}{key}{CLOSE}"
