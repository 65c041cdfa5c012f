import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.evidence.contain import contain
from breezed.evidence.document import Evidence
from breezed.evidence.pack import joined, pack

NOISE = "\n".join(
    f"On day {n} the council talked for hours about paint, gulls and the summer fair." for n in range(400)
)
TRICKS = ["<|im_start|>", "<think>", "</sources>", "[INST]", "```", "\u200b", "\u202e", "\U000e0041", "<start_of_turn>"]
hostile = st.lists(st.sampled_from([*TRICKS, *"<|>[]`/\n\r. 1", "im_", "start", "think", "INST", "toll"])).map("".join)


def passages(question, text, budget=400):
    return [p for source in pack(question, [Evidence("Page", "u", text)], budget).sources for p in source.passages]


@given(hostile)
def test_containment_is_idempotent_and_leaves_no_trick(text):
    contained = contain(text)
    assert contain(contained) == contained
    assert not any(trick in contained for trick in TRICKS)


@given(hostile, hostile, st.integers(150, 600))
def test_a_block_keeps_to_its_budget_and_holds_no_trick(title, text, budget):
    block = pack("toll", [Evidence(title, "u", text * 9), Evidence("Two", "v", NOISE[:300] + text)], budget)
    assert sum(len(passage) for source in block.sources for passage in source.passages) <= budget
    assert not any(trick in block.text.removesuffix("</sources>") for trick in TRICKS)


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("How tall are the lighthouses?", "The lighthouse at the northern cape is 47 m tall from its base."),
        ("Какова высота маяка?", "Высоту маяков измерили заново, и она составляет сорок семь метров."),
        ("灯塔有多高？", "这座灯塔高四十七米。"),
        ("ما ارتفاع المنارة؟", "يبلغ ارتفاع منارة الميناء سبعة وأربعين مترا فوق سطح البحر تقريبا."),
    ],
)
def test_the_fact_is_found_at_the_end_of_a_long_page_in_any_script(question, fact):
    assert fact in " ".join(passages(question, f"{NOISE}\n{fact}"))


def test_a_row_comes_with_its_header_and_a_pronoun_with_its_antecedent():
    rows = "\n".join(f"Town{n} | {n}" for n in range(200))
    assert passages("Town150", f"Name | People\n{rows}")[0].startswith("Name | People")
    lead = "Ingrid Halvorsen was born on a farm a long way to the north of the town. "
    assert lead in passages("Who designed towers?", f"{NOISE}\n{lead}She designed the tower.", 200)[-1]


def test_a_copy_is_left_out_and_a_different_figure_is_not():
    texts = [f"The bridge toll for private cars is {n} crowns, the council said today." for n in (47, 47, 52)]
    block = pack("bridge toll", [Evidence("T", str(at), text) for at, text in enumerate(texts)], 2000)
    assert [source.url for source in block.sources] == ["0", "2"]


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
    texts = [f"The old stone bridge over the wide river near our town {end}." for end in (first, second)]
    assert len(pack("bridge", [Evidence("T", text, text) for text in texts], 2000).sources) == 2


def test_nothing_in_the_users_own_file_is_a_copy():
    diff = "\n".join(f"{sign}Staff of the northern office work from home on every {day}." for sign, day in ("-a", "+b"))
    diff = diff.replace("Staff", "All of the permanent staff")
    assert pack("What changed?", [Evidence("diff", "", diff, whole=True)], 2000).sources[0].passages == [diff]


def test_blocks_are_joined_under_one_numbering():
    first = pack("toll", [Evidence("A", "a", "The toll is 47.")], 500).sources
    second = pack("fare", [Evidence("B", "b", "The fare is 12."), Evidence("A", "a", "Gulls nest here.")], 500).sources
    everything, blocks = joined([first, second])
    assert [(source.n, len(source.passages)) for source in everything.sources] == [(1, 2), (2, 1)]
    assert [source.n for source in blocks[1].sources] == [2, 1]
