"""Spreading work over the processor's cores. NumPy and the kernel both let go of the GIL."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from tui_knn import progress
from tui_knn.arrays import slices

CORES = os.process_cpu_count() or 1
PIECE = 100_000  # cells: they stay in the cache, and yet hide the handing over of the GIL
# glibc hands freed memory back, to be faulted in afresh for each piece, until it has seen a block
# of this size freed. Never being written to, the block costs nothing.
np.empty(15 * PIECE)


def in_parallel[Job, Done](
    work: Callable[[Job], Done], jobs: Sequence[Job], activity: str = "", cores: int = CORES
) -> Iterator[Done]:
    """The results of the jobs, in order. Few run ahead of the reader, so few are held at once."""
    if activity:
        progress.report(activity, 0)
    if len(jobs) <= 1:
        yield from map(work, jobs)
        return
    pool, context = ThreadPoolExecutor(cores), copy_context()
    try:
        results = pool.map(lambda job: context.copy().run(work, job), jobs, buffersize=2 * cores)
        for done, result in enumerate(results, 1):
            if activity:
                progress.report(activity, done / len(jobs))
            yield result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_pieces[Done](work: Callable[[slice], Done], table: NDArray[Any]) -> list[Done]:
    """The results of working on a table's rows in pieces, on all cores."""
    if table.size <= PIECE:
        return [work(slice(None))]
    pieces = slices(len(table), PIECE * len(table) // table.size)
    shares = slices(len(pieces), max(-(-len(pieces) // CORES), 2))  # one is not worth a thread
    done = in_parallel(lambda share: [*map(work, pieces[share])], shares)
    return [each for share in done for each in share]
