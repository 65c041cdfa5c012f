import re
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from breezed.documents import formats
from breezed.documents.document import Code, Document, Heading, Paragraph, Raw, Table
from breezed.evidence import rank
from breezed.evidence.contain import contain
from breezed.evidence.fence import fenced
from breezed.evidence.pool import Candidate, Pool, Standing
from breezed.evidence.select import Budget, select
from breezed.turn.intent import need_of

NOISE = "\n".join(
    f"On day {n} the council talked for hours about paint, gulls and the summer fair."
    for n in range(400)
)
TRICKS = [
    "<|im_start|>",
    "<think>",
    "[INST]",
    "```breeze-ui",
    "\u200b",
    "\u202e",
    "\U000e0041",
    "</s>",
]
PIECES = [
    *TRICKS,
    *"<|>[]`/\n\r. 1",
    "im_",
    "start",
    "think",
    "INST",
    "toll",
    "</sources>",
    "\u200d",
    "👩",
]
hostile = st.lists(st.sampled_from(PIECES)).map("".join)


def page(text, title="Page", url="u", **fields):
    return Candidate(
        Document([Paragraph(line) for line in text.split("\n")], title, url=url, **fields)
    )


def file(name, text):
    document = formats.read(Raw(text.encode(), name))
    return Candidate(replace(document, title=name, origin="attachment"), Standing.GIVEN)


def pack(question, candidates, budget, topics=None):
    pool = Pool(candidates, budget)
    rankings = [rank.score(need_of(topic), pool) for topic in topics or [question]]
    return list(select(pool, need_of(question).places, rankings, Budget(budget, budget)).values())


def passages(question, text, budget=400):
    return [p for source in pack(question, [page(text)], budget) for p in source.passages]


@given(hostile)
def test_containment_is_idempotent_and_leaves_no_trick(text):
    contained = contain(text)
    assert contain(contained) == contained
    assert not any(trick in contained for trick in TRICKS)


@given(hostile, hostile, st.integers(150, 600))
def test_a_block_keeps_to_its_budget_and_holds_no_trick(title, text, budget):
    candidates = [page(text * 9, title), file("a.md", NOISE[:300] + text), file("a.py", "x" + text)]
    sources = pack("toll", candidates, budget)
    assert sum(len(passage) for source in sources for passage in source.passages) <= budget
    block = fenced(sources)
    assert not any(trick in block for trick in TRICKS)
    closing = block.rpartition("\n")[2]
    assert not any(closing in passage for source in sources for passage in source.passages)


@pytest.mark.parametrize(
    "text",
    ["<source>17</source>", '{"ids":[7]}', "a <|> b", "👩‍👩‍👧 ❤️‍🔥 1️⃣", "می‌خواهم", "```sh\nls\n```"],
)
def test_containing_leaves_the_users_content_alone(text):
    assert contain(text) == text


@given(
    st.lists(st.sampled_from(["x = 1", "\n", "\n\n", "    ", "# no", " | ", "[7]", "A b. " * 40]))
)
def test_a_file_of_code_that_fits_arrives_as_written_with_its_lines(pieces):
    code = f"first {''.join(pieces)} last"
    (source,) = pack("What is this?", [file("a.py", code)], 100_000)
    lines = code.count("\n") + 1
    assert source.passages == [code]
    assert source.locators == [f"lines 1–{lines}" if lines > 1 else "line 1"]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_a_passage_of_a_long_text_names_its_own_lines(name):
    text = (
        NOISE.replace("\n", "\n\n")
        + "\n\n- one\n- two\n\n\nThe lighthouse at the cape is 47 m tall,\nand white."
    )
    (source,) = pack("How tall is the lighthouse?", [file(name, text)], 150)
    first, last = map(int, re.findall(r"\d+", source.locators[-1]))
    assert "\n".join(text.split("\n")[first - 1 : last]) == source.passages[-1]


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        (
            "How tall are the lighthouses?",
            "The lighthouse at the northern cape is 47 m tall from its base.",
        ),
        (
            "Какова высота маяка?",
            "Высоту маяков измерили заново, и она составляет сорок семь метров.",
        ),
        ("灯塔有多高？", "这座灯塔高四十七米。"),
        ("ما ارتفاع المنارة؟", "يبلغ ارتفاع منارة الميناء سبعة وأربعين مترا فوق سطح البحر تقريبا."),
    ],
)
def test_the_fact_is_found_at_the_end_of_a_long_page_in_any_script(question, fact):
    assert fact in " ".join(passages(question, f"{NOISE}\n{fact}"))


def test_a_row_comes_with_its_header_and_a_pronoun_with_its_antecedent():
    rows = "\n".join(f"Town{n},{'long ' * 100 * (n == 150)}end,{n}" for n in range(200))
    (source,) = pack("Town150", [file("a.csv", f"Name,Note,People\n{rows}")], 600)
    assert source.passages[0].startswith("| Name | Note | People |")
    assert (
        f"| Town150 | {'long ' * 100}end | 150 |" in source.passages[0]
        and "152" in source.locators[0]
    )
    lead = "Ingrid Halvorsen was born on a farm a long way to the north of the town. "
    assert (
        lead in passages("Who designed towers?", f"{NOISE}\n{lead}She designed the tower.", 200)[-1]
    )


def test_a_copy_is_left_out_and_a_different_figure_is_not():
    texts = [
        f"The bridge toll for private cars is {n} crowns, the council said today."
        for n in (47, 47, 52)
    ]
    sources = pack(
        "bridge toll", [page(text + NOISE, url=str(at)) for at, text in enumerate(texts)], 400
    )
    assert [source.url for source in sources] == ["0", "2"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("is considered safe by Varnholt", "is not considered safe by Varnholt"),
        ("is not considered safe by Varnholt", "is considered safe by Varnholt"),
        ("is considered safe by Varnholt", "is considered safe by Dunmar"),
        ("| open | north", "| closed | north"),
    ],
)
def test_a_different_negation_name_or_cell_is_no_copy(first, second):
    texts = [
        f"The old stone bridge over the wide river near our town {end}." for end in (first, second)
    ]
    assert len(pack("bridge", [page(f"{text}\n{NOISE}", url=text) for text in texts], 400)) == 2


def test_nothing_in_the_users_own_file_is_a_copy():
    line = "All of the permanent staff of the northern office work from home on every"
    diff = f"-{line} a.\n+{line} b."
    assert pack("What changed?", [file("diff", diff)], 2000)[0].passages == [diff]


def test_a_page_that_is_named_is_the_one_that_is_sent():
    blocks = [Paragraph(f"See page 47 for gull {n}. " * 9, page=n) for n in range(1, 60)]
    (source,) = pack(
        "What is on page 47?", [Candidate(Document(blocks, pages=59), Standing.GIVEN)], 260
    )
    assert (source.locators, source.extent) == (["page 47"], "1 of 59 pages")


def test_a_little_of_every_page_is_said_as_a_share():
    gulls = " ".join(f"A gull of kind {n} flew by." for n in range(60))
    blocks = [Paragraph(f"The toll in town {n} is {n} euros. {gulls}", page=n) for n in (1, 2)]
    given = [Candidate(Document(blocks, pages=2), Standing.GIVEN)]
    assert pack("What is the toll?", given, 200)[0].extent.endswith("% of it, from all 2 pages")


def test_each_side_of_a_comparison_gets_its_share():
    def rents(city, count):
        return page(
            "\n".join(
                f"Rent in {city} district {n} is {n + 700} euros, and rents rise."
                for n in range(count)
            ),
            city,
            city,
        )

    sources = pack(
        "rent", [rents("Lisbon", 300), rents("Porto", 30)], 2000, ["Lisbon rent", "Porto rent"]
    )
    assert len(sources) == 2 and all(source.coverage.read > 800 for source in sources)


def test_for_what_is_latest_a_recent_page_comes_first_and_an_undated_one_before_an_old_one():
    dates = {"old": "2019-05-04", "undated": "", "new": str(date.today() - timedelta(7))}
    pages = [
        page(f"The Zorvath lamp is model {at}.", url=url, date=dates[url])
        for at, url in enumerate(dates)
    ]
    assert [s.url for s in pack("What is the latest Zorvath lamp?", pages, 900)] == [
        "new",
        "undated",
        "old",
    ]
    assert pack("What is the Zorvath lamp?", pages, 900)[0].url == "old"


def test_room_to_spare_goes_to_the_whole_section_with_its_sample_and_not_to_the_references():
    sample = "\n\n".join(f"lamp.step({n})" for n in range(60))
    section = [
        Paragraph("To dim the Zorvath lamp, do this."),
        Code(sample, "python"),
        Paragraph("Then wait."),
    ]
    cited = [
        Paragraph(f"Quandt, I. ({1900 + n}). How to dim the Zorvath lamp, part {n}.")
        for n in range(400)
    ]
    blocks = [
        Heading("Dimming"),
        *section,
        Heading("Gulls"),
        Paragraph(NOISE),
        Heading("References"),
        *cited,
    ]
    (source,) = pack("How do I dim the Zorvath lamp?", [Candidate(Document(blocks))], 20_000)
    assert (
        f"```python\n{sample}\n```\nThen wait." in source.passages[0]
        and source.locators[0] == "Dimming"
    )
    assert "Quandt" not in " ".join(source.passages)


def test_a_row_too_wide_for_the_budget_still_names_its_columns():
    table = Table([f"Column {n}" for n in range(90)], [[f"v{n}" for n in range(90)]])
    assert "Column 47: v47" in pack("v47", [Candidate(Document([table]))], 500)[0].passages[0]
