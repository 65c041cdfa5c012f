"""Text that a line was drawn through, as an old price or a tracked deletion is."""

from bisect import bisect

from breezed.documents.layout.pieces import Piece, Rule, Word

# Where the line runs, in heights from the text's top. An underline is lower.
HIGHEST, LOWEST = 0.35, 0.68


def mark_struck(pieces: list[Piece], across: list[Rule]) -> None:
    """Write `~~` around what is struck out. A rule that runs on past the text is a table's."""
    levels = [rule.at for rule in across]
    for piece in pieces if across else ():
        height = piece.height
        first, end = (bisect(levels, piece.top + share * height) for share in (HIGHEST, LOWEST))
        for rule in across[first:end]:
            if piece.left - height / 2 < rule.start and rule.end < piece.right + height / 2:
                piece.words = [_struck(word, rule) for word in piece.words]
                piece.text = " ".join(word[0] for word in piece.words).replace("~~ ~~", " ")


def _struck(word: Word, rule: Rule) -> Word:
    text, left, right = word
    size = max(0.1, right - left) / len(text)
    start, end = (min(len(text), max(0, round((x - left) / size))) for x in (rule.start, rule.end))
    marked = f"{text[:start]}~~{text[start:end]}~~{text[end:]}" if start < end else text
    return marked, left, right
