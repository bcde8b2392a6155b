"""Choosing between the scans."""

import platform
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Protocol

from tui_knn.compiling import loading
from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points
from tui_knn.knn.search.rough import Hits, Queries, Rough, RoughCopy, Way
from tui_knn.knn.search.totals import Product, is_product
from tui_knn.knn.search.tree import WIDEST
lazy from tui_knn.knn.search.compiled import kernel_for
lazy from tui_knn.knn.search.sieve import kernels_for

WORTH_CALLING = 1e5  # terms, once the kernel is loaded
WORTH_A_PRODUCT = 1e6
MEASURING_IS_SLOWER = 10  # than scanning in NumPy
WIDE = 90  # terms for each pair, from which a matrix product beats the kernel
PRODUCT_IS_QUICKER = 200  # than term by term in NumPy, though each pair costs 100 terms more
FEWEST_TO_SIFT = WIDEST + 1  # attributes
DEEPEST = 1500  # the kernel's sorted lists cost more than NumPy's partition beyond this
MANY_QUERIES = 5000  # they repay any tree; a narrow one skips more, so needs fewer
QUERIES_PER_CALL = 64  # a call for fewer costs about as much


@dataclass(frozen=True)
class Workload:
    """What a model should expect. It affects speed, and never an answer."""

    queries: int = 1
    lookahead: int = 1  # scans go this deep at least, so that k can change for nothing
    terms: float = field(default=0, compare=False)  # of the whole job that it is a part of
    recurs: bool = False  # a program that has asked once is likely to ask again


class Scan(Enum):
    TERMS = auto()  # in NumPy, attribute by attribute
    PRODUCT = auto()  # in NumPy, as a matrix product
    KERNEL = auto()
    TREES = auto()  # the kernel, skipping boxes
    COUNTER = auto()  # the kernel, counting ties
    SIEVE = auto()

    @property
    def is_compiled(self) -> bool:
        return self not in (Scan.TERMS, Scan.PRODUCT)


class Scanner(Protocol):
    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        """Each query's `depth` smallest totals, and all rows within reach of the last of them.

        The hits are None if there are more than `room`; a room of 0 asks for none.
        """


def stage(rows: int, queries: int, attributes: int) -> tuple[bool, ...]:
    """Jobs at the same stage are best served by the same kind of index."""
    work = rows * queries * attributes
    worth_kernels = work >= WORTH_CALLING, work >= loading.WORTH_LOADING
    return worth_trees(rows, queries, attributes), *worth_kernels


def worth_trees(rows: float, queries: int, attributes: int) -> bool:
    """Boxes in many dimensions all overlap."""
    enough = min(300 + 20 * attributes**2, MANY_QUERIES)
    return rows >= min(150 * attributes, 2000) and queries >= enough and attributes <= WIDEST


def worth_scanning_singly(rows: int, attributes: int) -> bool:
    """Whether one query does better to meet every row than to walk a tree."""
    return rows < 300_000 or attributes > WIDEST / 3


def may_compile(depth: int) -> bool:
    return depth <= DEEPEST and loading.numba_works()


def is_x86() -> bool:
    """Those have the sieve's product as one instruction. Windows is slow to say, so ask late."""
    return platform.machine().lower() in ("x86_64", "amd64")


def sifts(train: Points, metric: Metric, job: Workload, depth: int) -> bool:
    """Whether to use the sieve, which is then ready."""
    if not (is_product(train, metric) and train.width >= FEWEST_TO_SIFT and is_x86()):
        return False

    def load() -> Any:
        return kernels_for(metric.mirrored)

    key = Scan.SIEVE, metric.mirrored
    return may_compile(depth) and _ready(key, load, _beside_product(job, train.width))


def choose(rough: RoughCopy, job: Workload, pools: int, depth: int) -> Scan:
    """The best scan short of the sieve. Its kernel is then ready."""
    key, width = (rough.metric, rough.dtype, rough.way is Way.COUNTING), rough.train.width
    if product_suits := rough.way is not Way.COUNTING and Product.suits(rough):
        if width * (1 + rough.metric.mirrored) >= WIDE:
            return Scan.PRODUCT
        product_suits, job = job.terms >= WORTH_A_PRODUCT, _beside_product(job, width)

    def load() -> Any:
        return kernel_for(*key)

    if not (may_compile(depth) and _ready(key, load, job)):
        return Scan.PRODUCT if product_suits else Scan.TERMS
    if rough.way is Way.COUNTING:
        return Scan.COUNTER
    return Scan.TREES if worth_trees(len(rough.rows) / pools, job.queries, width) else Scan.KERNEL


def _beside_product(job: Workload, width: int) -> Workload:
    """A matrix product finishes many a job in less time than Numba takes to start."""
    if job.recurs or loading.numba_started():
        return job
    return replace(job, terms=job.terms * (1 + 100 / width) / PRODUCT_IS_QUICKER)


def _ready(key: Hashable, load: Callable[[], Any], job: Workload) -> bool:
    if job.terms < WORTH_CALLING:
        return False
    return loading.kernel(key, load, job.terms, recurs=job.recurs) is not None
