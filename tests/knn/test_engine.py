"""Which scan a job gets, and what it leaves behind in the process."""

import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tui_knn import KNNClassifier
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import gaps, metric_named
from tui_knn.knn.search import decide, distinct
from tui_knn.knn.search.blas import one_core_each
from tui_knn.knn.search.rough import RoughCopy, Way
from tui_knn.knn.space import Space, Training

JOB = """
import sys, numpy as np
random = np.random.default_rng(0)
def job(count, width):
    values = random.random((count + 1000, width))
    return values[:count], random.integers(3, size=count), values[count:]
"""


def printed(program):
    done = subprocess.run([sys.executable, "-c", JOB + program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_many_small_calls_earn_the_kernel_that_one_does_not():
    pytest.importorskip("numba")
    program = """
from tui_knn import classify
for _ in range(4):
    classify(*job(5000, 10), metric="manhattan")
    print("numba" in sys.modules)
"""
    assert printed(program) == ["False", "False", "True", "True"]


@pytest.mark.parametrize(("metric", "starts"), [("euclidean", "False"), ("manhattan", "True")])
def test_single_rows_start_numba_only_once_that_would_have_been_quicker(metric, starts):
    pytest.importorskip("numba")
    program = f"""
from tui_knn import KNNClassifier
values, labels, test = job(20_000, 50)
model, answers = KNNClassifier(metric="{metric}").fit(values, labels), []
for rows in test[:500], test[500:]:
    answers += [model.predict(row[None])[0] for row in rows]
    print("numba" in sys.modules)
print(answers == model.predict(test).tolist())
"""
    assert printed(program) == ["False", starts, "True"]


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("name", ["euclidean", "chebyshev", "minkowski:2.5", "cosine", "pearson"])
def test_compiled_ranges_are_numpys_to_the_last_bit(name, scale, monkeypatch):
    pytest.importorskip("numba")
    random = np.random.default_rng(0)
    values = random.integers(-3, 4, size=(200, 40)) * random.choice([1, 0.1, 0.7], size=40)
    values[:, 0] += 1.7e9
    training = Training(values, np.zeros(200, int), np.arange(40) == 7, 1)
    space = Space(training, Method(scale=scale, weights=tuple(random.choice([1, 0.3], size=40))))
    metric = metric_named(name)
    x, y = metric.prepare(space.place(values[::-1])), metric.prepare(space.train)

    def ranges(compiled):
        monkeypatch.setattr(gaps, "small_kernel", lambda _, load, __: compiled and load())
        return [metric.measure(*pair) for pair in ((x, y), (x[:1], y), (x, y[:1]))]

    np.testing.assert_array_equal(ranges(True), ranges(False))


@pytest.mark.parametrize(("metric", "starts"), [("euclidean", "False"), ("manhattan", "True")])
def test_a_command_does_not_start_numba_for_what_a_product_does_sooner(metric, starts):
    pytest.importorskip("numba")
    program = f"""
values, labels, test = job(5000, 50)
np.savetxt("train.csv", np.c_[values, labels], "%.3g", ",")
np.savetxt("test.csv", test, "%.3g", ",")
import atexit
from tui_knn.cli import main
atexit.register(lambda: print("numba" in sys.modules))
sys.argv[1:] = "report train.csv test.csv --metric {metric}".split()
main()
"""
    assert printed(program)[-1] == starts


@pytest.mark.parametrize("name", ["cosine", "pearson"])
def test_proportional_rows_are_copies_of_one_direction(name):
    values = np.outer(np.arange(1.0, 201), [3, 1, 4, 1, 5])
    points = Space(Training(values, np.zeros(200, int), np.zeros(5, bool), 1), Method()).train
    assert len(np.unique(metric_named(name).prepare(points).numbers, axis=0)) == 1


def test_searches_that_overlap_give_blas_its_threads_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_core_each(), one_core_each()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert 1 in threads() or not before
        second.__exit__(None, None, None)
        assert threads() == before


def test_a_copy_that_falls_back_on_float64_has_the_margin_of_float64():
    values = 1.7e9 + np.random.default_rng(0).random((200, 3))
    points = Space(Training(values, np.zeros(200, int), np.zeros(3, bool), 1), Method()).train
    fallen, precise = (
        RoughCopy(points, metric_named("canberra"), way).queries(points).margin
        for way in (Way.QUICK, Way.PRECISE)
    )
    assert (fallen.grow, fallen.pad.tolist()) == (precise.grow, precise.pad.tolist())


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
def test_identical_test_objects_are_searched_for_once(rule, monkeypatch):
    random = np.random.default_rng(0)
    model = KNNClassifier(rule=rule).fit(random.random((200, 3)), random.integers(3, size=200))
    # Beside the first column, the others vanish from the fingerprint.
    different = np.c_[[1e30, 1e30, 0, 0, 0, 0], random.random((6, 2))]
    which = np.r_[random.integers(2, 6, size=500), 0, 1]
    expected = model.predict_proba(different)[which]

    searched, start = [], decide.Search.__init__
    monkeypatch.setattr(distinct, "CELLS_PER_BATCH", 100)
    monkeypatch.setattr(
        decide.Search, "__init__", lambda *job: searched.append(len(job[2])) or start(*job)
    )
    np.testing.assert_array_equal(model.predict_proba(different[which]), expected)
    assert searched == [6]
