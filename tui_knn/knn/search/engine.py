"""Choosing between the scans."""

import platform
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Protocol

from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points
from tui_knn.knn.search.rough import Hits, Queries, Rough, RoughCopy, Way
from tui_knn.knn.search.totals import Product, is_product
from tui_knn.knn.search.tree import WIDEST
from tui_knn.progress import Progress

# Work is counted in terms: training objects × test objects × attributes.
WORTH_LOADING = 3e8  # about what NumPy does while Numba starts
WORTH_CALLING = 1e5  # once the kernel is loaded
SLOW_WITHOUT = 1e9
MEASURING_IS_SLOWER = 10  # than scanning in NumPy
WIDE = 90  # terms for each pair, from which a matrix product beats the kernel
PRODUCT_IS_QUICKER = 100  # than term by term in NumPy
FEWEST_TO_SIFT = WIDEST + 1  # attributes
HAS_WHOLE_PRODUCT = platform.machine().lower() in ("x86_64", "amd64")  # as one instruction
DEEPEST = 300  # the kernel's sorted lists cost more than NumPy's partition beyond this
MANY_QUERIES = 5000  # they repay any tree; a narrow one skips more, so needs fewer
QUERIES_PER_CALL = 64  # a call for fewer costs about as much
LOADING = "Loading or compiling the fast search"

_loaded: set[Hashable] = set()
_failures: list[str] = []


@dataclass(frozen=True)
class Workload:
    """What a model should expect. It affects speed, and never an answer."""

    queries: int = 1
    lookahead: int = 1  # scans go this deep at least, so that k can change for nothing
    terms: float = field(default=0, compare=False)  # of the whole job that it is a part of
    recurs: bool = False  # a program that has asked once is likely to ask again


class Scanner(Protocol):
    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        """Each query's `depth` smallest totals, and all rows within reach of the last of them.

        The hits are None if there are more than `room`; a room of 0 asks for none.
        """


def numba_installed() -> bool:
    return sys.modules.get("numba") is not None or find_spec("numba") is not None


def advice(work: float) -> str | None:
    """How to make a job faster, if it is slow for want of Numba."""
    remedy = 'in the tui-knn folder, run pip install ".[fast]".'
    if _failures:
        return f"Numba failed ({_failures[0]}), so the search is slower. To mend it, {remedy}"
    if work >= SLOW_WITHOUT and not numba_installed():
        return f"Searches this large run many times faster with Numba: {remedy}"
    return None


def stage(rows: int, queries: int, attributes: int) -> tuple[bool, ...]:
    """Jobs at the same stage are best served by the same kind of index."""
    work = rows * queries * attributes
    return worth_trees(rows, queries, attributes), work >= WORTH_CALLING, work >= WORTH_LOADING


def worth_trees(rows: float, queries: int, attributes: int) -> bool:
    """Boxes in many dimensions all overlap."""
    enough = min(300 + 20 * attributes**2, MANY_QUERIES)
    return rows >= 2000 and queries >= enough and attributes <= WIDEST


def worth_scanning_singly(rows: int, attributes: int) -> bool:
    """Whether one query does better to meet every row than to walk a tree."""
    return rows < 300_000 or attributes > WIDEST / 3


def may_compile(depth: int) -> bool:
    return depth <= DEEPEST and not _failures and numba_installed()


def choose(rough: RoughCopy, work: float, depth: int, progress: Progress) -> tuple[bool, bool]:
    """Whether to use the compiled scan and, if not, whether a matrix product."""
    product_suits = rough.way is not Way.COUNTING and Product.suits(rough)
    if product_suits and rough.train.width * (1 + rough.metric.mirrored) >= WIDE:
        return False, True
    compiled = _ready_kernel(rough, work, depth, progress)
    return compiled, product_suits and not compiled and work >= WORTH_LOADING


def sifts(train: Points, metric: Metric, job: Workload, depth: int, progress: Progress) -> bool:
    """Whether to use the sieve, which this loads if so."""
    if not (HAS_WHOLE_PRODUCT and is_product(train, metric) and train.width >= FEWEST_TO_SIFT):
        return False
    is_alone = train.width >= WIDE and not (job.recurs or _loaded)  # Numba would start for it

    def load() -> None:
        from tui_knn.knn.search.sieve import kernels_for

        kernels_for(metric.mirrored)

    work = job.terms / (PRODUCT_IS_QUICKER if is_alone else 1)
    return _ready((Way.SIFTING, metric.mirrored), load, work, depth, progress)


def _ready_kernel(rough: RoughCopy, work: float, depth: int, progress: Progress) -> bool:
    key = rough.metric, rough.dtype, rough.way is Way.COUNTING

    def load() -> None:
        from tui_knn.knn.search.compiled import kernel_for

        kernel_for(*key)

    return _ready(key, load, work, depth, progress)


def _ready(
    key: Hashable, load: Callable[[], None], work: float, depth: int, progress: Progress
) -> bool:
    """Load a compiled scan if this job is worth it, and say whether to use it."""
    if work < (WORTH_CALLING if key in _loaded else WORTH_LOADING) or not may_compile(depth):
        return False
    if key not in _loaded:
        progress(LOADING, 0)
        try:
            load()
            _loaded.add(key)
        except Exception as error:  # whatever is wrong with it, NumPy gives the same answers
            _failures.append(f"{type(error).__name__}: {error}".splitlines()[0][:100])
    return key in _loaded
