"""Which scan a job gets, and whether its kernel is worth waiting for. Only speed is at stake."""

import sysconfig
from enum import Enum, auto
from typing import Any, NamedTuple

from tui_knn import compiling
from tui_knn.knn.metrics import Metric
from tui_knn.knn.search.index import Index, ProductIndex
from tui_knn.knn.search.rough import RoughCopy, ScanMode
lazy from tui_knn.knn.search.kernel import KernelIndex, TreeIndex, kernel_source
lazy from tui_knn.knn.search.sieve import SieveIndex, sieve_source

SMALL = 1e5  # terms, for which nothing beats plain NumPy
DEEPEST = 1500  # the kernel's sorted lists cost more than NumPy's partition beyond this
FEWEST_IN_LANES = 8  # queries; fewer leave most of the kernel's 64 lanes idle
WIDEST_TREE = 24  # attributes; boxes in more dimensions all overlap
WIDE = 90  # terms for each pair, from which a matrix product beats the kernel
LARGE, LIKELY_CALLS = 200_000, 40  # a program with that many training cells will search again
IS_X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))  # the sieve needs its instructions


class Scan(Enum):
    TERMS = auto()  # in NumPy, attribute by attribute
    PRODUCT = auto()  # in NumPy, as a matrix product
    KERNEL = auto()
    TREE = auto()  # the kernel, skipping boxes
    SIEVE = auto()

    @property
    def is_compiled(self) -> bool:
        return self not in (Scan.TERMS, Scan.PRODUCT)

    @property
    def index_type(self) -> type[Index]:
        if not self.is_compiled:  # naming the others imports Numba
            return ProductIndex if self is Scan.PRODUCT else Index
        return {Scan.KERNEL: KernelIndex, Scan.TREE: TreeIndex, Scan.SIEVE: SieveIndex}[self]


class Workload(NamedTuple):
    """What a command or the app knows of the whole job that a model is a part of.

    With no `pairs`, the model serves a Python program, whose calls add up as they come.
    """

    pairs: float = 0  # of a training and a test object, under this metric
    metrics: int = 1
    lookahead: int = 1  # scans go this deep at least, so that k can change for nothing


class ScanJob(NamedTuple):
    """All that the choice of scan goes by."""

    metric: Metric
    rows: int
    numbers: int  # columns
    words: int  # columns, be they codes or profiles
    is_product: bool  # whether the totals are sums of squared gaps alone
    pools: int
    depth: int
    queries: int  # in this call
    queries_so_far: int  # with those of earlier calls
    mode: ScanMode = ScanMode.QUICK


def choose_scan(job: ScanJob, *, can_compile: bool) -> Scan:
    """The quickest scan for a job."""
    width = job.numbers + job.words
    if job.rows * job.queries * width < SMALL:
        return Scan.TERMS
    is_product = job.is_product and job.mode is not ScanMode.COUNTING
    in_numpy = Scan.PRODUCT if is_product else Scan.TERMS
    if not (can_compile and job.metric.compiles) or job.depth > DEEPEST:
        return in_numpy
    rows = job.rows / job.pools
    may_skip = width <= WIDEST_TREE and job.mode is not ScanMode.COUNTING
    if job.queries < FEWEST_IN_LANES:
        return Scan.TREE if may_skip and rows >= 100 * 2**width else in_numpy
    if is_product and width > WIDEST_TREE and IS_X86:
        return Scan.SIEVE
    if is_product and width * (1 + job.metric.mirrored) >= WIDE:
        return Scan.PRODUCT
    repays_a_tree = job.queries_so_far >= min(300 + 20 * width**2, 5000)
    if may_skip and repays_a_tree and rows >= min(150 * width, 2000):
        return Scan.TREE
    return Scan.KERNEL


def kernel_for(job: ScanJob, scan: Scan, rough: RoughCopy, workload: Workload) -> list[Any] | None:
    """The scan's compiled functions, unless getting them would take longer than they save."""
    name = f"{job.metric.recipe} {rough.dtype.__name__} {scan is Scan.SIEVE}"
    codes = rough.train.codes.shape[1]  # a word is compared as a byte, unless it has a profile
    nanoseconds = 0.5 + 0.25 * (job.numbers + job.words - codes) + 0.05 * codes  # NumPy's, a pair
    if job.mode is ScanMode.COUNTING:
        nanoseconds *= 2
    elif job.is_product:
        nanoseconds = (0.5 + 0.01 * job.numbers) * (1 + job.metric.mirrored)
    saves = (workload.pairs or job.rows * max(job.queries, FEWEST_IN_LANES)) * nanoseconds * 1e-9
    if not workload.pairs and rough.rows.size >= LARGE:
        saves *= LIKELY_CALLS

    def source() -> list[tuple[Any, Any]]:
        return sieve_source(rough) if scan is Scan.SIEVE else kernel_source(rough)

    return compiling.load(name, source, saves, kernels=workload.metrics, adds_up=not workload.pairs)
