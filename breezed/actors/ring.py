"""A session's recent frames, for a client that comes back."""

from collections import deque
from itertools import islice

from breezed.limits import MIB

FRAMES = 500
BYTES = 2 * MIB


class Ring:
    """Ids are consecutive from `last_id`, so a cursor is either inside the ring or provably not."""

    def __init__(self, last_id: int, frames: int = FRAMES, size: int = BYTES) -> None:
        self.last_id, self._most_frames, self._most_bytes = last_id, frames, size
        self._frames: deque[bytes] = deque()
        self._bytes = 0

    def append(self, frame: bytes) -> int:
        self._frames.append(frame)
        self._bytes += len(frame)
        while len(self._frames) > self._most_frames or self._bytes > self._most_bytes:
            self._bytes -= len(self._frames.popleft())
        self.last_id += 1
        return self.last_id

    def after(self, cursor: int) -> list[tuple[int, bytes]] | None:
        """None when there would be a gap, or the id was never issued."""
        missed = self.last_id - cursor
        if not 0 <= missed <= len(self._frames):
            return None
        return list(enumerate(islice(self._frames, len(self._frames) - missed, None), cursor + 1))
