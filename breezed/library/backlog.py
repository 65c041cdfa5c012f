"""The files that wait to be read. The smallest goes first, and one that keeps changing rests."""

import heapq
from typing import NamedTuple

from breezed.library.walk import File

# After a read, a file rests for a second for each so many bytes. That doubles while it keeps
# changing, as a log does.
BYTES_A_SECOND = 400_000
MOST_DOUBLINGS = 6
LONGEST_REST_SECONDS = 600
RESTLESS_BYTES = 20_000  # A smaller file costs too little to rest at all.
QUIET_SECONDS = 2  # Without a change, which ends a rest. It grows with each read in a row.


class _Read(NamedTuple):
    rests_until: float
    in_a_row: int  # The reads before it that a change followed within their rest.


class Backlog:
    """The caller gives the time, in seconds."""

    def __init__(self) -> None:
        self._ready: dict[str, File] = {}
        self._by_size: list[tuple[int, str]] = []
        self._resting: dict[str, tuple[File, float]] = {}  # With the time of its last change.
        self._reads: dict[str, _Read] = {}
        self._in_a_row: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._ready) + len(self._resting)

    @property
    def resting(self) -> list[str]:
        """Those that have been read again already, and go on changing."""
        return [path for path in self._resting if self._reads[path].in_a_row]

    def add(self, file: File, now: float) -> None:
        read = self._reads.get(file.path)
        if file.path in self._resting and self._resting[file.path][0] == file:
            return
        if read and (now < read.rests_until or file.path in self._resting):
            self._resting[file.path] = file, now
        else:
            self._queue(file)

    def take(self, now: float, most_bytes: float) -> File | None:
        """The smallest that is due, unless it is larger than this."""
        self._wake(now)
        while self._by_size and self._by_size[0][0] <= most_bytes:
            size, path = heapq.heappop(self._by_size)
            if path in self._ready and self._ready[path].size == size:
                in_a_row = self._in_a_row.pop(path, 0)
                if size >= RESTLESS_BYTES:
                    rest = size / BYTES_A_SECOND * 2 ** min(in_a_row, MOST_DOUBLINGS)
                    self._reads[path] = _Read(now + min(rest, LONGEST_REST_SECONDS), in_a_row)
                return self._ready.pop(path)
        if not self:
            self._reads = {path: own for path, own in self._reads.items() if own.rests_until > now}
        return None

    def _wake(self, now: float) -> None:
        for path, (file, changed) in list(self._resting.items()):
            read = self._reads[path]
            if now >= min(read.rests_until, changed + QUIET_SECONDS * (1 + read.in_a_row)):
                del self._resting[path], self._reads[path]
                self._in_a_row[path] = read.in_a_row + 1
                self._queue(file)

    def _queue(self, file: File) -> None:
        if self._ready.get(file.path) != file:
            self._ready[file.path] = file
            heapq.heappush(self._by_size, (file.size, file.path))
