import pytest
from hypothesis import given
from hypothesis import strategies as st

from breezed.models.think import ThinkSplitter

PIECES = ["<think>", "</think>", "</th", "ink>", "<", "`", "```", "\n", " ", "word", "灯"]


def split(pieces):
    splitter, said = ThinkSplitter(), {"text": "", "thinking": ""}
    for kind, piece in [
        *(event for fed in pieces for event in splitter.feed(fed)),
        *splitter.finish(),
    ]:
        if kind == "retract":
            said = {"text": "", "thinking": said["thinking"] + said["text"]}
        else:
            said[kind] += piece
    return said["thinking"], said["text"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.lists(st.integers(0, 60)))
def test_any_split_of_the_same_text_gives_the_same_result(text, cuts):
    edges = sorted(cuts)
    pieces = [text[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True)]

    assert split(pieces) == split(text) == split([text])


@pytest.mark.parametrize(
    ("pieces", "thinking", "text"),
    [
        (["\n<think>", "hm", "</think>\n\n", "47 m."], "hm", "47 m."),
        (["Let me see.", "</th", "ink>", "47 m."], "Let me see.", "47 m."),
        (["<think>never closed"], "never closed", ""),
    ],
)
def test_thinking_is_kept_apart_with_or_without_its_opening_tag(pieces, thinking, text):
    assert split(pieces) == (thinking, text)


@pytest.mark.parametrize(
    "text", ["Like so:\n```\n<think>a</think>\n```", "Close it with `</think>`.", "1 < 2 </"]
)
def test_a_quoted_tag_stays_text(text):
    assert split(text) == ("", text)
