"""Slow work, in Textual's workers. A group has one job at a time, and the newest wins."""

import asyncio
import ctypes
import platform
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from textual.dom import DOMNode
from textual.message import Message
from textual.worker import get_current_worker

from tui_knn.errors import InputError
from tui_knn.progress import Cancelled, watched_by

PATIENCE = 0.02  # seconds. Quicker work is waited for, so that the screen is painted once, complete
SLOW = 0.15  # slower work shows its progress, this often
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
KEPT = 40  # values, beside those in view


class Changed(Message):
    """Something has changed, so the screen must follow."""

    def can_replace(self, message: Message) -> bool:
        """Keys that come faster than the screen share one paint."""
        return isinstance(message, Changed)


@dataclass(eq=False)
class Job:
    patience: float
    key: Hashable  # of the value that it makes, if it makes one
    quiet: bool  # nobody asked for it, so it shows no progress
    activity: str = "Working"
    done: float = 0
    started: float = field(default_factory=time.monotonic)
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def age(self) -> float:
        return time.monotonic() - self.started


class Background:
    def __init__(self, app: DOMNode, failed: Callable[[InputError], None]) -> None:
        self._app, self._failed = app, failed
        self._jobs: dict[str, Job] = {}  # by group
        self._values: dict[Hashable, Any] = {}  # the most lately asked for come last
        self._asked: set[Hashable] = set()  # since the last tidying
        self._given_up: set[Hashable] = set()

    @property
    def awaited(self) -> Job | None:
        """The oldest job that the user is waiting for."""
        return next((job for job in self._jobs.values() if not job.quiet), None)

    def start(
        self,
        group: str,
        work: Callable[[], Awaitable[None]],
        failed: Callable[[InputError], None] | None = None,
        *,
        patience: float = PATIENCE,
        key: Hashable = None,
        quiet: bool = False,
    ) -> None:
        """Run `work` on the event loop, where it may change the session between its awaits."""

        async def run() -> None:
            try:
                await work()
            except InputError as error:
                self._given_up.add(key)
                (failed or self._failed)(error)
            finally:
                if self._jobs.get(group) is job:
                    self._jobs.pop(group).ended.set()
                self._app.post_message(Changed())

        self._cancel(group)
        job = self._jobs[group] = Job(patience, key, quiet)
        self._app.run_worker(run, group=group)  # type: ignore[arg-type]

    async def in_thread[Value](self, make: Callable[..., Value], *arguments: Any) -> Value:
        """`make(*arguments)`, for a job to await. If the job is cancelled, the thread stops too."""
        worker = get_current_worker()
        job = self._jobs[worker.group]

        def watch(activity: str, done: float) -> None:
            if worker.is_cancelled:
                raise Cancelled
            job.activity, job.done = activity, done

        def work() -> Value:
            with watched_by(watch):
                made = make(*arguments)
            if job.age > PATIENCE and GLIBC:
                GLIBC.malloc_trim(0)  # or the process would keep the most that it ever used
            return made

        thread = asyncio.create_task(asyncio.to_thread(work))
        try:
            while not thread.done():
                await asyncio.wait([thread], timeout=None if job.quiet else SLOW)
                self._app.post_message(Changed())
            return thread.result()
        except MemoryError:
            raise InputError("That needs more memory than there is.") from None
        finally:
            thread.cancel()

    async def wait_briefly(self) -> bool:
        """Wait for one job that may be about to end. Returns whether there was one."""
        for job in self._jobs.values():
            if job.age < job.patience:
                with suppress(TimeoutError):
                    await asyncio.wait_for(job.ended.wait(), job.patience - job.age)
                return True
        return False

    def value[Value](
        self, make: Callable[..., Value], *arguments: Hashable, **how: Any
    ) -> Value | None:
        """`make(*arguments)`, or None while it is being made. `how` is for `start`."""
        key, group = (make, *arguments), make.__qualname__

        async def work() -> None:
            self._values[key] = await self.in_thread(make, *arguments)

        self._asked.add(key)
        is_running = group in self._jobs and self._jobs[group].key == key
        if key in self._values:
            self._values[key] = self._values.pop(key)
        elif not (is_running or key in self._given_up):
            self.start(group, work, key=key, **how)
        return self._values.get(key)

    def tidy(self) -> None:
        """Drop old values, and the work on any that nobody has asked for since last time."""
        for key in [key for key in self._values if key not in self._asked][:-KEPT]:
            del self._values[key]
        for group, job in list(self._jobs.items()):
            if job.key and job.key not in self._asked:
                self._cancel(group)
        self._asked.clear()

    def forget(self) -> None:
        """Drop every value, and the work on them, since their data is gone."""
        self._asked, self._values = set(), {}
        self.tidy()

    def stop(self) -> None:
        """Cancel everything, and leave it so until `resume`."""
        for group, job in list(self._jobs.items()):
            self._given_up.add(job.key)
            self._cancel(group)

    def resume(self) -> None:
        self._given_up.clear()

    def _cancel(self, group: str) -> None:
        if group in self._jobs:
            self._jobs.pop(group).ended.set()
            self._app.workers.cancel_group(self._app, group)
