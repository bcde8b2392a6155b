"""Euclidean search against the libraries that are made for one kind of data."""

import numpy as np
from scipy.spatial import cKDTree

from tests.bench.search import clusters, fastest_peer
from tests.bench.timing import best_of
from tui_knn import classify

K = 5
NARROW = (
    (100_000, 10_000, 2, 2),
    (200_000, 1000, 3, 3),
    (20_000, 5000, 3, 3),
    (200_000, 50_000, 4, 3),
)
WIDE = (
    (20_000, 2000, 150, 10),
    (20_000, 2000, 384, 10),
    (10_000, 500, 784, 10),
    (20_000, 2000, 784, 10),
)


def by_tree(train, test):
    return cKDTree(train, balanced_tree=False).query(test, K, workers=-1)[1]


def by_faiss(train, test):
    import faiss

    index = faiss.IndexFlatL2(train.shape[1])
    index.add(train.astype(np.float32))
    return index.search(test.astype(np.float32), K)[1]


def voted(search, train, labels, test):
    votes = labels[search(train, test)]
    return np.argmax([(votes == label).sum(axis=1) for label in range(labels.max() + 1)], axis=0)


def compare(size, name, search):
    data = clusters(*size)
    classify(*data, K, rule="majority")
    ours, result = best_of(lambda: classify(*data, K, rule="majority"), 25)
    theirs, answers = best_of(lambda: voted(search, *data), 25)
    agree = np.mean([a in (b, None) for a, b in zip(result.predictions, answers, strict=True)])
    assert agree > 0.995, agree  # faiss rounds to float32
    general = fastest_peer(data, K, "euclidean", "majority")[0]
    shape = "{} x {} x {} ({})".format(*size)
    print(
        f"{shape:28} {theirs / ours:5.1f}x {name:8} {general / ours:5.1f}x scikit-learn", flush=True
    )


def run():
    for size in NARROW:
        compare(size, "cKDTree", by_tree)
    for size in WIDE:
        compare(size, "faiss", by_faiss)
