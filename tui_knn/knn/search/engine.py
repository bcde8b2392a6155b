"""Choosing between the two scans."""

from importlib.util import find_spec
from typing import Protocol

from tui_knn.knn.search.rough import Hits, Queries, Rough, Sketch
from tui_knn.knn.search.tree import WIDEST
from tui_knn.progress import Progress

# Work is counted in terms: training objects × test objects × attributes.
WORTH_LOADING = 3e8  # about what NumPy does while Numba starts
WORTH_CALLING = 1e5  # once the kernel is loaded
SLOW_WITHOUT = 1e9
DEEPEST = 300  # the kernel's sorted lists cost more than NumPy's partition beyond this

NUMBA_ADVICE = (
    "Searches this large run many times faster with Numba: "
    'in the tui-knn folder, run pip install ".[fast]".'
)

_loaded: set[tuple[str, type]] = set()


class Scanner(Protocol):
    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        """Each query's `depth` smallest totals, and all rows within reach of the last of them.

        The hits are None if there are more than `room`; a room of 0 asks for none.
        """


def numba_installed() -> bool:
    return find_spec("numba") is not None


def would_gain_from_numba(work: float) -> bool:
    return work >= SLOW_WITHOUT and not numba_installed()


def worth_trees(rows: float, queries: int, attributes: int) -> bool:
    """A tree costs as much as some thousand queries, and boxes in many dimensions all overlap."""
    return rows >= 2000 and queries >= 5000 and attributes <= WIDEST


def ready_kernel(sketch: Sketch, work: float, depth: int, progress: Progress) -> bool:
    """Load the compiled scan if this job is worth it, and say whether to use it."""
    key = sketch.metric.name, sketch.dtype
    if depth > DEEPEST or work < (WORTH_CALLING if key in _loaded else WORTH_LOADING):
        return False
    if key not in _loaded and numba_installed():
        progress("Loading or compiling the fast search", 0)
        from tui_knn.knn.search.kernel import kernel_for

        kernel_for(sketch.metric, sketch.dtype)
        _loaded.add(key)
    return key in _loaded
