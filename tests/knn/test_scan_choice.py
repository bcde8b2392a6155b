"""Which scan a job gets, and when it waits for Numba."""

import numpy as np
import pytest

from tests.making import dataset, planned
from tui_knn import KNNClassifier, classify, compiling
from tui_knn.knn import search
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import metric_named
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.search import choice
from tui_knn.knn.search.choice import Scan, ScanJob, choose_scan
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import RoughCopy, ScanMode
from tui_knn.knn.space import Space, Training

MANHATTAN = ScanJob(
    metric_named("manhattan"), rows=50_000, numbers=16, words=0, is_product=False,
    pools=1, depth=5, queries=1000, queries_so_far=1000,
)  # fmt: skip
EUCLIDEAN = MANHATTAN._replace(metric=metric_named("euclidean"), is_product=True)


@pytest.mark.parametrize(
    ("job", "compiled", "otherwise"),
    [
        (MANHATTAN, Scan.KERNEL, Scan.TERMS),
        (MANHATTAN._replace(numbers=3), Scan.TREE, Scan.TERMS),
        (MANHATTAN._replace(numbers=3, pools=1000), Scan.KERNEL, Scan.TERMS),
        (MANHATTAN._replace(numbers=3, mode=ScanMode.COUNTING), Scan.KERNEL, Scan.TERMS),
        (MANHATTAN._replace(depth=2000), Scan.TERMS, Scan.TERMS),
        (MANHATTAN._replace(queries=1), Scan.TERMS, Scan.TERMS),
        (MANHATTAN._replace(queries=1, numbers=3), Scan.TREE, Scan.TERMS),
        (MANHATTAN._replace(queries=99, numbers=3, queries_so_far=99), Scan.KERNEL, Scan.TERMS),
        (EUCLIDEAN, Scan.KERNEL, Scan.PRODUCT),
        (EUCLIDEAN._replace(rows=100, queries=10), Scan.TERMS, Scan.TERMS),
        (EUCLIDEAN._replace(numbers=100), Scan.SIEVE, Scan.PRODUCT),
        (EUCLIDEAN._replace(numbers=100, mode=ScanMode.COUNTING), Scan.KERNEL, Scan.TERMS),
    ],
)
def test_each_job_gets_its_scan(job, compiled, otherwise, monkeypatch):
    monkeypatch.setattr(choice, "IS_X86", True)
    assert choose_scan(job, can_compile=True) is compiled
    assert choose_scan(job, can_compile=False) is otherwise


def test_other_processors_take_the_product_for_wide_data(monkeypatch):
    monkeypatch.setattr(choice, "IS_X86", False)
    assert choose_scan(EUCLIDEAN._replace(numbers=100), can_compile=True) is Scan.PRODUCT
    assert choose_scan(EUCLIDEAN._replace(numbers=30), can_compile=True) is Scan.KERNEL


class Waited(BaseException):
    """For Numba to start, or to compile."""


@pytest.fixture
def fresh_install(monkeypatch, tmp_path):
    """No kernel is loaded or kept, and asking for one raises `Waited`."""
    pytest.importorskip("numba")

    def wait(*_):
        raise Waited

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiling, "loaded", {})
    monkeypatch.setattr(compiling, "_missed", type(compiling._missed)(float))
    monkeypatch.setattr(compiling, "_compiled", wait)


def keep_every_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(compiling, "kernel_file", lambda _: tmp_path)


def waits(rows, width, metric, workload):
    """Whether a few of a job's queries make it wait."""
    values = np.random.default_rng(0).random((rows, width))
    training = Training(values, np.arange(rows) % 2, np.zeros(width, bool), 2)
    try:
        Model(training, Method(metric=metric), workload).decide(values[:10])
    except Waited:
        return True
    return False


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "canberra", "pearson"])
def test_nobody_waits_for_a_compiler_on_a_few_thousand_rows(metric, fresh_install):
    assert not any(waits(8000, 40, metric, Workload(8000**2, 5, 25)) for _ in range(5))
    assert waits(8000, 40, metric, Workload(100_000**2))


def test_a_kept_kernel_is_loaded_if_that_is_quicker(fresh_install, monkeypatch, tmp_path):
    keep_every_kernel(monkeypatch, tmp_path)
    assert waits(8000, 40, "manhattan", Workload(8000**2))
    assert not waits(8000, 40, "euclidean", Workload(8000**2))  # a product is done sooner
    assert not waits(8000, 40, "manhattan", Workload(8000 * 1500))
    assert waits(8000, 40, "manhattan", Workload(8000 * 1500, metrics=5))


def test_many_small_calls_earn_the_kernel_that_one_does_not(fresh_install, monkeypatch, tmp_path):
    keep_every_kernel(monkeypatch, tmp_path)
    monkeypatch.setattr(compiling, "SECONDS_TO_START", 0)
    values = np.random.default_rng(0).random((3000, 10))
    job = values, np.arange(3000) % 3, values[:1000], 2, "manhattan"
    classify(*job)
    with pytest.raises(Waited):
        for _ in range(10):
            classify(*job)


def test_a_model_that_is_called_again_keeps_its_index(monkeypatch):
    built, lay_out = [], Index.lay_out
    monkeypatch.setattr(Index, "lay_out", lambda index: built.append(index) or lay_out(index))
    values = np.random.default_rng(0).random((200, 3))
    model = KNNClassifier(metric="manhattan").fit(values, np.arange(200) % 3)
    one_by_one = [model.predict(row[None])[0] for row in values[:20]]
    assert one_by_one == model.predict(values[:20]).tolist()
    assert len(built) == 1


@pytest.mark.parametrize("rule", ["concept", "majority"])
def test_a_search_that_looks_ahead_scans_once_for_every_k(rule, monkeypatch):
    values = np.random.default_rng(0).random((300, 3))
    data = dataset(values[50:], np.arange(250) % 2, values[:50])
    expected = [planned(data, rule=rule, k=k).result().decisions.tolist() for k in (3, 9)]
    fold = planned(data).experiment.fold()
    monkeypatch.setattr(search, "REMEMBERED_BYTES", 10**6)
    model = Model(fold.training, Method(rule=rule), Workload(1, lookahead=25))
    scanned, totals = [], Index.totals
    monkeypatch.setattr(Index, "totals", lambda *job: scanned.append(job) or totals(*job))
    for k, decisions in zip((3, 9), expected, strict=True):
        (tally,) = model.tallies(fold.values, [k], name="test")
        assert tally.decisions[0].tolist() == decisions
    assert len(scanned) == 1


def test_a_copy_that_falls_back_on_float64_has_the_margin_of_float64():
    values = 1e20 * np.random.default_rng(0).random((200, 3))
    points = Space(Training(values, np.zeros(200, int), np.zeros(3, bool), 1), Method()).train
    fallen, precise = (
        RoughCopy(points, metric_named("canberra"), mode, centred=True).of(points)[1]
        for mode in (ScanMode.QUICK, ScanMode.PRECISE)
    )
    assert (fallen.factor, fallen.addend.tolist()) == (precise.factor, precise.addend.tolist())


def test_a_huge_constant_leaves_the_margin_narrow():
    values = np.c_[np.full(200, 1.7e18), np.random.default_rng(0).random((200, 3))]
    space = Space(Training(values, np.zeros(200, int), np.zeros(4, bool), 1), Method())
    points = metric_named("manhattan").prepare(space.train)
    rough = RoughCopy(points, metric_named("manhattan"), ScanMode.QUICK, centred=True)
    assert rough.of(points)[1].addend.max() < 1e-5
