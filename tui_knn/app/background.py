"""Work off the interface's thread. A lane runs one job at a time, and the newest wins."""

import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread
from typing import Any, TypeVar

from tui_knn.errors import InputError
from tui_knn.progress import Cancelled, Progress

Value = TypeVar("Value")
Step = Callable[[], None]  # run on the interface's thread
Work = Callable[[Progress], Iterator[Step | None]]  # None gives way to a paint

TIME_TO_PAINT = 0.06
PATIENCE = 0.02  # quicker work is waited for, so that the screen is painted once, complete
QUIET = 0.15  # and work quicker than this shows no progress
KEPT_PER_LANE = 12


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
        self._jobs: dict[str, Job] = {}
        self._values: dict[str, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)
        self._given_up: set[tuple[str, Hashable]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    @property
    def slow_job(self) -> Job | None:
        slow = (job for job in self._jobs.values() if time.monotonic() - job.started > QUIET)
        return next(slow, None)

    def start(
        self,
        lane: str,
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

    def value(
        self,
        lane: str,
        key: Hashable,
        make: Callable[[Progress], Value],
        patience: float = PATIENCE,
    ) -> Value | None:
        """The value for `key`, or None for now while it is being made."""
        values = self._values[lane]

        def work(progress: Progress) -> Iterator[Step]:
            yield partial(values.__setitem__, key, make(progress))

        def failed(error: InputError) -> None:
            self._given_up.add((lane, key))
            self._failed(error)

        running = lane in self._jobs and self._jobs[lane].key == key
        if not (key in values or running or (lane, key) in self._given_up):
            while len(values) >= KEPT_PER_LANE:
                values.popitem(last=False)
            self.start(lane, work, failed, key, patience)
        if key in values:
            values.move_to_end(key)
        return values.get(key)

    def deliver(self) -> None:
        for job in list(self._jobs.values()):
            job.deliver()

    def cancel(self, lane: str) -> None:
        if job := self._jobs.pop(lane, None):
            job.wanted = False

    def stop(self) -> None:
        """Cancel everything, and leave it so until `resume`."""
        for lane, job in list(self._jobs.items()):
            self._given_up.add((lane, job.key))
            self.cancel(lane)

    def resume(self) -> None:
        self._given_up.clear()

    def forget(self) -> None:
        """Drop the values and the jobs that make them, since their data is gone."""
        for lane in self._values:
            self.cancel(lane)
        self._values.clear()

    def _run(self, lane: str, job: Job, work: Work) -> None:
        def post(step: Step) -> None:
            job.steps.append(step)
            self._wake()

        def progress(activity: str, done: float) -> None:
            if not job.wanted:
                raise Cancelled
            job.activity, job.done = activity, done

        try:
            for step in work(progress):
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
