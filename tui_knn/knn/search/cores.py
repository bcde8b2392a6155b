"""Spreading work over the processor's cores. NumPy and the kernel both let go of the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tui_knn.progress import Progress, silent

Job = TypeVar("Job")
Done = TypeVar("Done")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Job], Done],
    jobs: Sequence[Job],
    progress: Progress = silent,
    activity: str = "",
) -> list[Done]:
    """The results of all the jobs, in order. Cancelling drops those not yet begun."""
    progress(activity, 0)
    if len(jobs) <= 1:
        return [work(job) for job in jobs]
    pool = ThreadPoolExecutor(CORES)
    try:
        results = []
        for result in pool.map(work, jobs):
            results.append(result)
            progress(activity, len(results) / len(jobs))
        return results
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
