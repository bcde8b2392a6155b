"""Shapes and kinds of data that the search was not tuned to."""

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from tests.bench.search import METRICS, clusters, fastest_peer
from tests.bench.timing import best_of
from tests.making import dataset, decisions
from tui_knn import classify
from tui_knn.study.settings import Evaluation


def kinds():
    """A name, the data, its nominal attributes, and k."""
    random = np.random.default_rng(1)

    def labelled(values, classes=3, test=2000):
        return values[test:], random.integers(classes, size=len(values) - test), values[:test]

    yield "30000 x 3000 x 7 (5)", clusters(30000, 3000, 7, 5), (), 5
    yield "5000 x 5000 x 120 (2)", clusters(5000, 5000, 120, 2), (), 5
    yield "100000 x 10000 x 2 (2)", clusters(100000, 10000, 2, 2), (), 5
    yield "500 classes", clusters(30000, 2000, 16, 500), (), 5
    yield "1000 classes, 3 attributes", clusters(50000, 2000, 3, 1000), (), 5
    yield "1000 x 100000 x 2 (3)", clusters(1000, 100000, 2, 3), (), 5
    yield "k = 100", clusters(30000, 2000, 16, 4), (), 100
    yield "k = 100, 3 attributes", clusters(30000, 2000, 3, 4), (), 100
    yield "k = 450, 3 attributes", clusters(200000, 2000, 3, 4), (), 450
    yield "both signs", labelled(random.normal(size=(32000, 16))), (), 5
    yield (
        "sorted, far from 0",
        labelled(1.7e9 + np.sort(random.random((102000, 3)) * 1e3, axis=0)),
        (),
        5,
    )
    yield (
        "50 distinct objects",
        labelled(random.random((50, 8))[random.integers(50, size=102000)]),
        (),
        5,
    )
    yield "30 yes/no attributes", labelled(random.integers(2, size=(22000, 30)) * 1.0), (), 5
    coarse = np.c_[random.integers(3, size=62000) * 10_000, random.random((62000, 5))]
    yield "one coarse, wide column", labelled(coarse), (), 5
    mixed = np.hstack([random.random((22000, 6)).round(2), random.integers(4, size=(22000, 7))])
    yield "7 of 13 nominal", labelled(mixed), range(6, 13), 5


def run():
    classify(*clusters(30000, 3000, 7, 5))  # a command would not start Numba for the first case
    print(f"{'times faster than scikit-learn':36}", *(f"{metric:>9}" for metric in METRICS))
    for name, data, nominal, k in kinds():
        made = dataset(*data, nominal=nominal)
        for rule in "concept", "majority":
            ratios = [
                fastest_peer(data, k, metric, rule)[0] / warm(made, metric, k=k, rule=rule)
                for metric in METRICS
            ]
            print(f"{name:26} {rule:9}", *(f"{ratio:9.2f}" for ratio in ratios), flush=True)


def run_evaluations():
    values, labels, _ = clusters(20000, 0, 16, 10)
    peers = {
        "10-fold": (
            Evaluation(cv=10),
            lambda: cross_val_predict(KNeighborsClassifier(), values, labels, cv=10),
        ),
        "leave-one-out": (
            Evaluation(loo=True),
            lambda: NearestNeighbors().fit(values).kneighbors(),
        ),
    }
    for name, (evaluation, peer) in peers.items():
        ours = warm(dataset(values, labels), "euclidean", rule="majority", evaluation=evaluation)
        print(f"{name:24} {'majority':9} {best_of(peer)[0] / ours:9.1f}")


def warm(data, metric, **settings):
    return best_of(lambda: decisions(data, metric, **settings), 2, enough=10)[0]
