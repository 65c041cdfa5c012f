from hypothesis import given
from hypothesis import strategies as st

from breezed.actors.ring import Ring


@given(
    st.lists(st.binary(max_size=30), max_size=30),
    st.integers(1, 10),
    st.integers(1, 100),
    st.integers(0, 50),
)
def test_any_cursor_gets_exactly_what_it_missed_or_is_told_that_it_cannot(
    frames, most, size, first
):
    ring = Ring(first, most, size)
    sent = [(ring.append(frame), frame) for frame in frames]

    assert [number for number, _ in sent] == list(range(first + 1, first + len(frames) + 1))
    for cursor in range(first - 3, ring.last_id + 3):
        missed = [(number, frame) for number, frame in sent if number > cursor]
        is_kept = len(missed) <= most and sum(len(frame) for _, frame in missed) <= size
        assert ring.after(cursor) == (
            missed if is_kept and first <= cursor <= ring.last_id else None
        )
