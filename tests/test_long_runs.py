"""No run of one thing breaks a reader, or is blown up by it. `benchmarks/growth.py` times them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers import READERS, RUNS, in_a_sentence

CHARS = 6000
# A marker of three characters becomes a chip with its link and its label.
MOST_GROWTH = 100


@pytest.mark.parametrize("reader", READERS)
@settings(max_examples=12)
@given(st.lists(st.sampled_from(RUNS), min_size=1, max_size=3).map("".join))
def test_what_comes_out_is_in_step_with_what_went_in(reader, run):
    assert len(str(READERS[reader](in_a_sentence(run, CHARS)))) < MOST_GROWTH * CHARS
