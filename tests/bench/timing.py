"""What the benchmarks share."""

import time
from pathlib import Path


def peak_memory():
    """In bytes, on Linux. getrusage would report the parent process's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def best_of(work, repeats=3, enough=2.0):
    """The shortest time of a few runs, and the result. Slow work is not repeated."""
    times = []
    while len(times) < repeats and sum(times) < enough:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
