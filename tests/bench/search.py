"""Searches against their peers at their best, on the same cores."""

import math
import statistics
import time

import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier

from tests.bench.peer import peer
from tests.bench.timing import best_of
from tests.knn.peers import scipy_distances
from tests.shared import DATA
from tui_knn import KNNClassifier, classify, compiling

METRICS = ["euclidean", "canberra", "chebyshev", "manhattan", "pearson"]
SETTINGS = ("concept", 2), ("concept", 15), ("majority", 15), ("majority", 2)
CHECKED = 30
SLOW_TRIAL = 0.15  # seconds
IN_TREE = ["euclidean", "chebyshev", "manhattan"]
NARROW = (100_000, 10_000, 2, 2), (200_000, 1000, 3, 3), (20_000, 5000, 3, 3)
WIDE = (20_000, 2000, 150, 10), (10_000, 500, 784, 10)
ONE_ROW = (150, 4, 3), (2000, 30, 2), (16_000, 16, 26), (200_000, 3, 3), (10_000, 784, 10)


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
    """Its time and answers. Set-ups are tried on a few test objects, and the best on all."""
    setups = [("brute", -1), ("brute", None)]
    if metric in IN_TREE and data[0].shape[1] <= 20:
        setups += [("kd_tree", -1), ("kd_tree", None)]
    few = *data[:2], data[2][: len(data[2]) // 10]
    trials = {s: best_of(lambda s=s: peer(few, k, metric, rule, *s), 1)[0] for s in setups}
    # A short trial is mostly the time to build and to start, which says little.
    running = [
        each for each in setups if trials[each] <= min(trials.values()) or trials[each] < 0.08
    ]

    def timed(setup, tested):
        some = *data[:2], data[2][:tested]
        return best_of(lambda: peer(some, k, metric, rule, *setup), enough=0.3)

    def in_all(setup):
        """Slow brute force takes a quarter of the test objects. Its start is counted only once."""
        if setup[0] != "brute" or metric == "euclidean" or trials[setup] < SLOW_TRIAL:
            return timed(setup, len(data[2]))
        (start, _), (quarter, answers) = timed(setup, 2), timed(setup, len(data[2]) // 4)
        return start + 4 * (quarter - start), answers

    return min(map(in_all, running), key=lambda timing: timing[0])


def warm(work, repeats=3):
    """Its time and its result, once its kernels are ready."""
    compiling.SECONDS_TO_LOAD = -math.inf
    work()
    return best_of(work, repeats, enough=1)


def spread(ratios):
    return f"{statistics.geometric_mean(ratios):.1f}× (least {min(ratios):.1f})"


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
    our_time, result = warm(lambda: classify(*data, k, metric, rule))
    ours = result.predictions
    if has_ties or metric == "pearson":  # the peer breaks ties its own way, and keeps r's sign
        assert ours[:CHECKED] == by_scipy(data, k, metric, rule), (metric, rule, k)
    else:
        assert all(a in (b, None) for a, b in zip(ours, theirs, strict=False)), (metric, rule, k)
        assert rule == "majority" or None not in ours
    return their_time / our_time


def run(every=2):
    """To save time, each table takes only `every` second setting."""
    print(f"{'times faster than scikit-learn':44}", *(f"{metric:>9}" for metric in METRICS))
    ratios = []
    for turn, (name, data) in enumerate(shapes()):
        for rule, k in SETTINGS[turn % every :: every]:
            jobs = [(data, k, metric, rule) for metric in METRICS]
            row = [compare(*job, *fastest_peer(*job), has_ties=name == "letter") for job in jobs]
            print(f"{name:27} {rule:9} k = {k:<2}", *(f"{r:9.1f}" for r in row), flush=True)
            ratios.append(row)
    return [
        ("Search, five metrics", "scikit-learn", spread(np.ravel(ratios))),
        ("Euclidean alone", "scikit-learn", spread([row[0] for row in ratios])),
    ]


def by_tree(train, test, k):
    return cKDTree(train, balanced_tree=False).query(test, k, workers=-1)[1]


def by_faiss(train, test, k):
    import faiss

    index = faiss.IndexFlatL2(train.shape[1])
    index.add(train.astype(np.float32))
    return index.search(test.astype(np.float32), k)[1]


def against(search, size, k=5):
    """How many times faster a Euclidean majority is than a specialist's search and a vote."""
    train, labels, test = data = clusters(*size)

    def voted():
        votes = labels[search(train, test, k)]
        return np.argmax([(votes == label).sum(axis=1) for label in range(size[-1])], axis=0)

    ours, result = warm(lambda: classify(*data, k, rule="majority"), 10)
    theirs, answers = best_of(voted, 10, enough=0.5)
    agree = np.mean([a in (b, None) for a, b in zip(result.predictions, answers, strict=True)])
    assert agree > 0.995, agree  # faiss rounds to float32
    print(f"{size!s:28} {theirs / ours:5.1f} {search.__name__}", flush=True)
    return theirs / ours


def run_specialists():
    return [
        ("2 or 3 attributes", "`cKDTree`", spread([against(by_tree, size) for size in NARROW])),
        ("150 or 784 attributes", "faiss", spread([against(by_faiss, size) for size in WIDE])),
    ]


def one_at_a_time(models, rows):
    """Each model's median time for a row. They take turns, so that they share the noise."""
    times = [[] for _ in models]
    for some in np.array_split(rows, 5):
        for model, taken in zip(models, times, strict=True):
            for row in some:
                start = time.perf_counter()
                model.predict(row[None])
                taken.append(time.perf_counter() - start)
    return [*map(statistics.median, times)]


def run_one_row():
    print("times faster than KNeighborsClassifier: concept, majority, weighted, Manhattan")
    compiling.SECONDS_TO_LOAD, ratios = -math.inf, []
    pairs = [
        ({}, {}),
        ({"rule": "majority"}, {}),
        ({"rule": "weighted"}, {"weights": "distance"}),
        ({"metric": "manhattan"}, {"p": 1}),
    ]
    for count, width, classes in ONE_ROW:
        *train, test = clusters(count, 100, width, classes)
        for ours, theirs in pairs:
            models = KNeighborsClassifier(**theirs).fit(*train), KNNClassifier(**ours).fit(*train)
            ratios.append(np.divide(*one_at_a_time(models, test)))
        print(f"{count:6} x {width:3}", *(f"{ratio:5.1f}" for ratio in ratios[-4:]), flush=True)
    return [("One row", "`KNeighborsClassifier`", spread(ratios))]
