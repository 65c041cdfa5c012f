"""Whatever is placed on a page, all of it comes out."""

import random

from breezed.documents.figures import raised
from breezed.documents.layout.pages import blocks_of, in_reading_order
from breezed.documents.layout.pieces import Page, Piece, Rule
from breezed.documents.writing import as_markdown

FILLERS = ["$", "%", ")", "•", "(a)", "2031", "1,200", "-", "Total:", "and then", "1"]


def scattered(chance):
    """Pieces roughly on a grid, among some of its rules. Each long word is there once."""
    pieces, columns = [], chance.randint(1, 7)
    for row in range(chance.randint(1, 14)):
        for column in (own for own in range(columns) if chance.random() < 0.7):
            name = chance.choice(["w{}x", "W{}x", "{}.75"]).format(len(pieces) + 100)
            texts = [chance.choice([name, *FILLERS[: chance.choice([0, 0, 11])]])]
            texts += chance.choices(FILLERS, k=chance.choice([0, 0, 0, 1, 5]))
            left, top = (
                80 * column + chance.choice([2, 2, 30]),
                200 + 14 * row + chance.choice([0, 0, 0, 6]),
            )
            words = [(text, left + 22 * n, left + 22 * n + 19) for n, text in enumerate(texts)]
            pieces.append(
                Piece("", 0, top, 0, top + chance.choice([10, 10, 10, 6, 15]), []).part(words)
            )
    share = chance.choice([0, 0.5, 1])
    across = [Rule(198 + 14 * n, 0, 80 * columns) for n in range(15) if chance.random() < share]
    down = [
        Rule(80 * n, 198, chance.choice([394, 300]))
        for n in range(columns + 1)
        if chance.random() < share
    ]
    return in_reading_order(pieces), across, down


def test_no_word_is_lost_however_the_pieces_and_rules_lie():
    chance = random.Random(21)
    for _ in range(400):
        pages = [Page(number, 800, *scattered(chance)) for number in (1, 2)]
        for page in (pages[:1], pages):
            words = {w[0] for own in page for p in own.pieces for w in p.words} - set(FILLERS)
            text = as_markdown(blocks_of(page))
            assert not [word for word in words if word not in text and raised(word) not in text]
