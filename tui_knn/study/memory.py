"""A cache that is limited by the size of what it holds."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memory:
    """Forgets what was used longest ago. Threads may share it."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._entries: OrderedDict[Hashable, tuple[Any, Callable[[Any], float]]] = OrderedDict()
        self._lock = Lock()

    def recall(
        self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], float]
    ) -> Value:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = make()
        with self._lock:
            # Sizes are asked for afresh, since a search grows as it remembers.
            held = sum(size_of(each) for each, size_of in self._entries.values())
            while held > self._limit and self._entries:
                _, (oldest, size_of) = self._entries.popitem(last=False)
                held -= size_of(oldest)
            return self._entries.setdefault(key, (value, size))[0]
