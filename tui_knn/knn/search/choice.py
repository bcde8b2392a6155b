"""Which scan a job gets, and building the index for it. Only speed is at stake."""

import sysconfig
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from tui_knn import compiling
from tui_knn.arrays import Ints
from tui_knn.knn.metrics import Metric
from tui_knn.knn.metrics.norms import squared_gap
from tui_knn.knn.points import Points
from tui_knn.knn.search.index import Index, ProductIndex, representatives_of
from tui_knn.knn.search.rough import RoughCopy, ScanMode
from tui_knn.knn.space import Space, Training
from tui_knn.memory import Memory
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
    per_class: bool
    classes: int
    depth: int
    queries: int  # in this call
    queries_so_far: int  # with those of earlier calls
    mode: ScanMode = ScanMode.QUICK

    @classmethod
    def of(cls, space: Space, metric: Metric, train: Points, **call: Any) -> ScanJob:
        """The job of searching the prepared `train` points."""
        numbers = min(space.train.numeric, train.numeric)
        is_product = metric.term is squared_gap and not train.codes.size
        shape = len(train), numbers, train.width - numbers
        return cls(metric, *shape, is_product, classes=space.training.classes, **call)


def choose_scan(job: ScanJob, *, can_compile: bool) -> Scan:
    """The quickest scan for a job."""
    width = job.numbers + job.words
    if job.rows * job.queries * width < SMALL:
        return Scan.TERMS
    is_product = job.is_product and job.mode is not ScanMode.COUNTING
    in_numpy = Scan.PRODUCT if is_product else Scan.TERMS
    if not (can_compile and job.metric.compiles) or job.depth > DEEPEST:
        return in_numpy
    rows = job.rows / job.classes if job.per_class else job.rows
    repays_a_tree = job.queries_so_far >= min(300 + 20 * width**2, 5000)
    repays_a_tree &= width <= WIDEST_TREE and job.mode is not ScanMode.COUNTING
    if job.queries < FEWEST_IN_LANES:
        return Scan.TREE if repays_a_tree and rows >= 1000 * 2**width else in_numpy
    if is_product and width > WIDEST_TREE and IS_X86:
        return Scan.SIEVE
    if is_product and width * (1 + job.metric.mirrored) >= WIDE:
        return Scan.PRODUCT
    return Scan.TREE if repays_a_tree and rows >= min(150 * width, 2000) else Scan.KERNEL


def index_for(
    job: ScanJob,
    train: Points,
    training: Training,
    workload: Workload,
    memory: Memory,
    representatives: Ints | None = None,
) -> Index:
    """The index for a job's scan, which is remembered under the prepared `train` points."""

    def copy_for(scan: Scan) -> RoughCopy:
        mode = max(job.mode, ScanMode.PRECISE) if scan is Scan.SIEVE else job.mode
        centred = scan is not Scan.SIEVE and mode is not ScanMode.COUNTING
        make = partial(RoughCopy, train, job.metric, mode, centred=centred)
        return memory.recall((train, job.metric, mode, centred), make)

    scan, kernel = choose_scan(job, can_compile=True), None
    if scan not in (Scan.TERMS, Scan.PRODUCT):
        kernel = _kernel_if_it_pays(job, scan, copy_for(scan), workload)
        if kernel is None:
            scan = choose_scan(job, can_compile=False)

    def build() -> Index:
        rows = representatives
        if rows is None:
            rows = representatives_of(
                train, training.labels, job.depth + 1, per_class=job.per_class
            )
        kind = _index_type(scan)
        return kind(copy_for(scan), training, rows, per_class=job.per_class, kernel=kernel or ())

    variant = job.mode, job.per_class, job.depth, representatives is None
    return memory.recall((train, job.metric, scan, variant), build)


def _index_type(scan: Scan) -> type[Index]:
    """Naming a compiled one imports Numba."""
    match scan:
        case Scan.TERMS:
            return Index
        case Scan.PRODUCT:
            return ProductIndex
        case Scan.KERNEL:
            return KernelIndex
        case Scan.TREE:
            return TreeIndex
        case Scan.SIEVE:
            return SieveIndex


def _kernel_if_it_pays(
    job: ScanJob, scan: Scan, rough: RoughCopy, workload: Workload
) -> list[Any] | None:
    """The scan's compiled functions, unless getting them would take longer than they save."""
    name = f"{job.metric.recipe} {rough.dtype.__name__} {scan is Scan.SIEVE}"
    nanoseconds = 0.5 + 0.25 * job.numbers + 0.05 * job.words  # that NumPy takes for a pair
    if job.mode is ScanMode.COUNTING:
        nanoseconds *= 2
    elif job.is_product:
        nanoseconds = (0.5 + 0.01 * job.numbers) * (1 + job.metric.mirrored)
    saves = (workload.pairs or job.rows * job.queries) * nanoseconds * 1e-9
    if not workload.pairs and rough.rows.size >= LARGE:
        saves *= LIKELY_CALLS

    def source() -> list[tuple[Any, Any]]:
        return sieve_source(rough) if scan is Scan.SIEVE else kernel_source(rough)

    return compiling.load(name, source, saves, kernels=workload.metrics, adds_up=not workload.pairs)
