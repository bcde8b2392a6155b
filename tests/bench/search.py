"""`classify` against scikit-learn at its best, on the same cores."""

import itertools
import statistics
import subprocess
import sys
import time

import numpy as np

from tests.bench.peer import peer
from tests.bench.timing import best_of, peak_memory
from tests.knn.peers import scipy_distances
from tests.shared import DATA
from tui_knn import classify

METRICS = ["euclidean", "canberra", "chebyshev", "manhattan", "pearson"]
SETTINGS = [*itertools.product(("concept", "majority"), (2, 15))]
CHECKED = 100
IN_TREE = ["euclidean", "chebyshev", "manhattan"]


def clusters(train, test, attributes, classes):
    """Overlapping clusters of positive numbers, on which both Canberras agree."""
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=train + test)
    centres = random.normal(size=(classes, attributes)) * 2 / attributes**0.5
    values = np.abs(8 + centres[labels] + random.normal(size=(train + test, attributes)))
    return values[:train], labels[:train], values[train:]


def letters():
    cells = np.loadtxt(DATA / "uci/letter-recognition.data", dtype=str, delimiter=",")
    values, labels = cells[:, 1:].astype(float), np.unique(cells[:, 0], return_inverse=True)[1]
    return values[:16000], labels[:16000], values[16000:]


def shapes():
    sizes = (16000, 4000, 16, 26), (50000, 2000, 32, 4), (200000, 1000, 3, 3), (10000, 500, 784, 10)
    for size in sizes:
        yield "{} x {} x {} ({})".format(*size), clusters(*size)
    if DATA.is_dir():
        yield "letter", letters()


def fastest_peer(data, k, metric, rule):
    """Every set-up is tried on a tenth of the test objects; those in the running, on all."""
    setups = [("brute", -1), ("brute", None)]
    setups += [("kd_tree", -1), ("kd_tree", None)] * (metric in IN_TREE)
    few = *data[:2], data[2][: len(data[2]) // 10]
    trials = {s: best_of(lambda s=s: peer(few, k, metric, rule, *s), 1)[0] for s in setups}
    running = [setup for setup in setups if trials[setup] < 4 * min(trials.values())]
    timings = [best_of(lambda s=s: peer(data, k, metric, rule, *s), enough=1) for s in running]
    return min(timings, key=lambda timing: timing[0])


def by_scipy(data, k, metric, rule):
    """The first few answers, with ties and Pearson's |r| as this product defines them."""
    train, labels, test = data
    distances = scipy_distances(metric, test[:CHECKED], train)
    groups = [distances[:, labels == label] for label in np.unique(labels)]
    if rule == "concept":
        scores = np.array([-np.sort(group)[:, :k].sum(axis=1) for group in groups])
    else:
        kth = np.sort(distances)[:, k - 1 : k]
        scores = np.array([(group <= kth + 1e-13).sum(axis=1) for group in groups])
    best = scores >= scores.max(axis=0) - 1e-13
    return [each.argmax() if each.sum() == 1 else None for each in best.T]


def compare(data, k, metric, rule, their_time, theirs, *, has_ties=False):
    """How many times faster `classify` is. Fails if an answer is wrong."""
    classify(*data, k, metric, rule)
    our_time, result = best_of(lambda: classify(*data, k, metric, rule))
    ours = result.predictions
    if has_ties or metric == "pearson":  # the peer breaks ties its own way, and keeps r's sign
        assert ours[:CHECKED] == by_scipy(data, k, metric, rule), (metric, rule, k)
    else:
        assert all(a in (b, None) for a, b in zip(ours, theirs, strict=True)), (metric, rule, k)
        assert rule == "majority" or None not in ours
    return their_time / our_time


def run(settings=SETTINGS):
    print(f"{'times faster than scikit-learn':44}", *(f"{metric:>9}" for metric in METRICS))
    ratios = []
    for name, data in shapes():
        for rule, k in settings:
            jobs = [(data, k, metric, rule) for metric in METRICS]
            row = [compare(*job, *fastest_peer(*job), has_ties=name == "letter") for job in jobs]
            print(f"{name:27} {rule:9} k = {k:<2}", *(f"{r:9.1f}" for r in row), flush=True)
            ratios += row
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}")


def run_million():
    data = clusters(1_000_000, 100_000, 3, 3)
    for rule in "concept", "majority":
        for k in 2, 15:
            row = []
            for metric in IN_TREE:
                start = time.perf_counter()
                theirs = peer(data, k, metric, rule, "kd_tree", -1)
                ratio = compare(data, k, metric, rule, time.perf_counter() - start, theirs)
                row.append(f"{metric} {ratio:.1f}x")
            print(f"1000000 x 100000 x 3 (3) {rule:9} k = {k:<2}", *row, flush=True)
    subprocess.run([sys.executable, "-m", "tests.bench.search"], check=True)


if __name__ == "__main__":  # a process of its own, for a peak of its own
    for each in "concept", "majority":
        classify(*clusters(1_000_000, 100_000, 3, 3), 15, rule=each)
    print(f"peak memory {peak_memory() >> 20} MB")
