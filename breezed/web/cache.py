"""A cache in memory."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class Cache(Generic[T]):
    """Bounded in age and in total size. The oldest entry goes first."""

    def __init__(self, seconds: float, capacity: int) -> None:
        self._seconds, self._capacity, self._size = seconds, capacity, 0
        self._entries: OrderedDict[Hashable, tuple[float, int, T]] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        self._evict()
        entry = self._entries.get(key)
        return entry[2] if entry else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        if size <= self._capacity:
            self._size += size - self._entries.pop(key, (0, 0))[1]
            self._entries[key] = (trio.current_time() + self._seconds, size, value)
            self._evict()

    def _evict(self) -> None:
        while self._entries and (
            self._size > self._capacity
            or next(iter(self._entries.values()))[0] <= trio.current_time()
        ):
            self._size -= self._entries.popitem(last=False)[1][1]
