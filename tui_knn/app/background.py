"""Work off the interface's thread. A lane runs one job at a time, and the newest wins."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread
from typing import Any

from tui_knn.errors import InputError
from tui_knn.progress import Cancelled, watched_by

Step = Callable[[], None]  # run on the interface's thread
Work = Callable[[], Iterator[Step | None]]  # None gives way to a paint

TIME_TO_PAINT = 0.06
PATIENCE = 0.02  # quicker work is waited for, so that the screen is painted once, complete
QUIET = 0.15  # and work quicker than this shows no progress
KEPT = 40  # values, beside those in view


@dataclass(eq=False)
class Job:
    failed: Callable[[InputError], None]
    key: Hashable = None
    activity: str = "Working"
    done: float = 0
    wanted: bool = True
    started: float = field(default_factory=time.monotonic)
    steps: deque[Step] = field(default_factory=deque)  # waiting for the interface's thread
    ready: Event = field(default_factory=Event)  # it has ended, or has something worth showing

    def deliver(self) -> None:
        while self.wanted and self.steps:
            self.steps.popleft()()


class Background:
    def __init__(self, wake: Callable[[], object], failed: Callable[[InputError], None]) -> None:
        """`wake` is called from other threads, and must lead to `deliver` on the interface's."""
        self._wake, self._failed = wake, failed
        self._jobs: dict[Hashable, Job] = {}
        self._values: dict[Hashable, Any] = {}  # the most lately asked for come last
        self._asked: set[Hashable] = set()  # since the last tidying
        self._given_up: set[Hashable] = set()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    @property
    def slow_job(self) -> Job | None:
        slow = (job for job in self._jobs.values() if time.monotonic() - job.started > QUIET)
        return next(slow, None)

    def start(
        self,
        lane: Hashable,
        work: Work,
        failed: Callable[[InputError], None] | None = None,
        key: Hashable = None,
        patience: float = PATIENCE,
    ) -> None:
        self.cancel(lane)
        job = self._jobs[lane] = Job(failed or self._failed, key)
        Thread(target=self._run, args=(lane, job, work), daemon=True).start()
        job.ready.wait(patience)
        job.deliver()  # only its own: others could change the session in the middle of a paint

    def value[Value](
        self, make: Callable[..., Value], *arguments: Hashable, patience: float = PATIENCE
    ) -> Value | None:
        """`make(*arguments)`, or None while it is being made. The call is its own key."""
        key = make, *arguments
        lane = getattr(make, "__func__", make)

        def work() -> Iterator[Step]:
            yield partial(self._values.__setitem__, key, make(*arguments))

        def failed(error: InputError) -> None:
            self._given_up.add(key)
            self._failed(error)

        self._asked.add(key)
        running = lane in self._jobs and self._jobs[lane].key == key
        if not (key in self._values or running or key in self._given_up):
            self.start(lane, work, failed, key, patience)
        if key in self._values:
            self._values[key] = self._values.pop(key)
        return self._values.get(key)

    def tidy(self) -> None:
        """Drop old values, and the work on values that have left the view. All in view stay."""
        for key in [key for key in self._values if key not in self._asked][:-KEPT]:
            del self._values[key]
        for lane, job in list(self._jobs.items()):
            if job.key is not None and job.key not in self._asked:
                self.cancel(lane)
        self._asked.clear()

    def deliver(self) -> None:
        for job in list(self._jobs.values()):
            job.deliver()

    def cancel(self, lane: Hashable) -> None:
        if job := self._jobs.pop(lane, None):
            job.wanted = False

    def stop(self) -> None:
        """Cancel everything, and leave it so until `resume`."""
        for lane, job in list(self._jobs.items()):
            self._given_up.add(job.key)
            self.cancel(lane)

    def resume(self) -> None:
        self._given_up.clear()

    def forget(self) -> None:
        """Drop the values and the jobs that make them, since their data is gone."""
        self._asked.clear()
        self._values.clear()
        self.tidy()

    def _run(self, lane: Hashable, job: Job, work: Work) -> None:
        def post(step: Step) -> None:
            job.steps.append(step)
            self._wake()

        def watch(activity: str, done: float) -> None:
            if not job.wanted:
                raise Cancelled
            job.activity, job.done = activity, done

        try:
            with watched_by(watch):
                for step in work():
                    if step is None:
                        job.ready.set()
                        time.sleep(TIME_TO_PAINT)
                    else:
                        post(step)
        except Cancelled:
            pass
        except InputError as error:
            post(partial(job.failed, error))
        except MemoryError:
            post(partial(job.failed, InputError("That needs more memory than there is.")))
        except Exception as error:
            post(partial(_raise, error))
        post(partial(self.cancel, lane))
        job.ready.set()


def _raise(error: Exception) -> None:
    raise error
