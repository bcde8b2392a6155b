"""How long work reports on itself, and how it is stopped.

Work calls `report`, or loops over `steps`, wherever it is. Whoever started it listens with
`watched_by`, which holds for that thread alone, and stops it by raising `Cancelled`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

type Watcher = Callable[[str, float], None]
"""Told what is happening and the fraction done."""


class Cancelled(Exception):
    """Nobody wants this result any more."""


@dataclass(eq=False)
class _Loop:
    """A loop over `steps` that is under way."""

    title: str
    length: int
    done: int = 0


_watch: ContextVar[tuple[Watcher, list[_Loop]] | None] = ContextVar("watch", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send the progress of all that runs in this block to `watcher`."""
    with _watch.set((watcher, [])):
        yield


def report(activity: str, done: float) -> None:
    """Tell the watcher, if there is one. It may raise `Cancelled`."""
    watch = _watch.get()
    if watch is None:
        return
    watcher, loops = watch
    for loop in reversed(loops):
        done = (loop.done + done) / loop.length
    if loops and loops[0].title != activity:
        activity = f"{loops[0].title}: {activity}"
    watcher(activity, done)


def steps[Item](items: Sequence[Item], title: str) -> Iterator[Item]:
    """Each item in turn. What is reported meanwhile counts as that item's part of the whole."""
    watch = _watch.get()
    if watch is None:
        yield from items
        return
    _, loops = watch
    loop = _Loop(title, len(items))
    loops.append(loop)
    try:
        for item in items:
            report(title, 0)
            yield item
            loop.done += 1
    finally:
        loops.remove(loop)
