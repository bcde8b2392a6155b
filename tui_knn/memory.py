"""A cache that is limited by the size of what it holds."""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

OVERHEAD = 20_000  # bytes that an entry takes beside its arrays


class Memory:
    """Forgets what was used longest ago. Threads may share it."""

    def __init__(self, limit: float = math.inf) -> None:
        self._room = limit
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def recall[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What is kept under the key, or else what `make` gives. Its `nbytes` is its size."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value: Any = make()
        with self._lock:
            if key not in self._entries:
                # Room is made before the entry is counted, so what it was built from stays too.
                while self._room < 0 and len(self._entries) > 3:
                    self._room += self._entries.popitem(last=False)[1][1]
                self._entries[key] = value, value.nbytes + OVERHEAD
                self._room -= self._entries[key][1]
            return self._entries[key][0]
