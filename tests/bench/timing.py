"""What the benchmarks share."""

import time


def best_of(work, repeats=3, enough=2.0):
    """The shortest time of a few runs, and the result. Slow work is not repeated."""
    times = []
    while len(times) < repeats and sum(times) < enough:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
