"""Keeping each matrix product to one core, while several are worked out at once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

lazy from threadpoolctl import ThreadpoolController

_lock, _limit, _searches = Lock(), ExitStack(), 0


@contextmanager
def one_core_each() -> Iterator[None]:
    """The limit is the whole process's, so the last search to end is the one to lift it."""
    global _searches
    with _lock:
        if not _searches:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _limit.close()


@cache
def _libraries() -> Any:
    return ThreadpoolController()
