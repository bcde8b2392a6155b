"""The estimator against scikit-learn's, and `predict` against the work that it cannot avoid."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from tests.bench.processes import REPORT, process
from tests.bench.search import clusters
from tests.bench.timing import best_of
from tui_knn import KNNClassifier, classify

SHAPES = [
    (150, 4, 3),
    (2000, 30, 2),
    (16000, 16, 26),
    (50000, 32, 4),
    (200000, 3, 3),
    (10000, 784, 10),
]
LOAD_AND_SEARCH = """
import sys
from tui_knn import classify
from tui_knn.data.load import load
data = load(*sys.argv[1:3])
setting = {"k": 2, "ties": "commonest"} if sys.argv[3:] else {"auto": True}
classify(data.train.values, data.train.labels, data.test.values, **setting)
"""


def one_at_a_time(model, rows):
    times = []
    for row in rows:
        start = time.perf_counter()
        model.predict(row[None])
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_estimator():
    print("one row, times faster than KNeighborsClassifier: concept, majority, weighted, Manhattan")
    for count, width, classes in SHAPES:
        *train, test = clusters(count, 2000, width, classes)
        pairs = [
            ({}, {}),
            ({"rule": "majority"}, {}),
            ({"rule": "weighted"}, {"weights": "distance"}),
            ({"metric": "manhattan"}, {"p": 1}),
        ]
        ratios = [
            one_at_a_time(KNeighborsClassifier(**theirs).fit(*train), test[:300])
            / one_at_a_time(KNNClassifier(**ours).fit(*train), test[:300])
            for ours, theirs in pairs
        ]
        call = best_of(lambda: classify(*train, test, ties="commonest"), 5)[0]  # noqa: B023
        fitted = best_of(lambda: KNNClassifier().fit(*train).predict(test), 5)[0]  # noqa: B023
        row = " ".join(f"{ratio:5.1f}" for ratio in ratios)
        print(f"{count:6} x {width:3} {row}   a batch: {fitted / call:.2f} of classify's time")


def run_predict():
    for count, width in (2000, 10), (50_000, 10):
        values, labels, new = clusters(count, 1_000_000, width, 3)
        with tempfile.TemporaryDirectory() as folder:
            train, test, out = (str(Path(folder, name)) for name in ("a.csv", "b.csv", "out.csv"))
            np.savetxt(train, np.c_[values, labels], "%.5g", ",")
            np.savetxt(test, new, "%.5g", ",")
            for options in ["-k", "2"], []:
                floor = process(LOAD_AND_SEARCH, train, test, *options)
                ours = process(REPORT, "predict", train, test, "--output", out, "--force", *options)
                how = " ".join(options) or "automatic"
                figures = f"{ours:.1f} s, {ours / floor:.2f}x loading and searching"
                print(f"a million rows by {count} x {width}, {how}: {figures}")
