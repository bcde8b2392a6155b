"""A hunt for slow corners: seeded data of many kinds, sizes and settings."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.bench.processes import REPORT, process
from tests.bench.search import IN_TREE, fastest_peer
from tests.bench.timing import best_of
from tests.terminal import Terminal
from tui_knn import classify

METRICS = ["euclidean"] * 3 + ["manhattan", "chebyshev", "canberra", "pearson", "cosine"]
MOST_TERMS = 2e9
PEER_SCRIPT = """
import sys, numpy as np
from tests.bench.peer import peer
train, test = (np.loadtxt(path, delimiter=",") for path in sys.argv[1:3])
data = train[:, :-1], train[:, -1], test[:, :-1]
print(np.mean(peer(data, int(sys.argv[3]), *sys.argv[4:], -1) == test[:, -1]))
"""


def far_clusters(values, random):
    centres = random.normal(size=(12, values.shape[1])) * 10 ** random.uniform(1, 5)
    return values + centres[random.integers(12, size=len(values))]


KINDS = {
    "plain": lambda values, random: values,
    "offset": lambda values, random: values + 10 ** random.uniform(2, 9),
    "far clusters": far_clusters,
    "duplicates": lambda values, random: values[random.zipf(1.3, len(values)) % len(values)],
    "heavy tails": lambda values, random: values / np.abs(random.normal(size=values.shape)),
    "skewed": lambda values, random: np.exp(3 * values),
    "mixed units": lambda values, random: values * 10 ** random.uniform(-3, 5, values.shape[1]),
    "tenths": lambda values, random: values.round(1),
    "ratings": lambda values, random: np.clip(values.round() + 3, 1, 5),
    "mostly zeros": lambda values, random: values.round(2) * (values > 1.3),
    "sorted": lambda values, random: values[np.argsort(values[:, 0])] * 10,
    "a walk": lambda values, random: values.cumsum(axis=0),
}


def case(seed):
    """Its name, its data, and k, the metric, the rule and the weights."""
    random = np.random.default_rng(seed)
    kind, width = list(KINDS)[seed % len(KINDS)], random.choice([3, 4, 6, 10, 20, 50, 120, 300])
    count, classes = int(10 ** random.uniform(4, 5.3)), random.choice([2, 2, 3, 5, 10, 50])
    count = min(count, 5_000_000 // width)
    tested = int(np.clip(MOST_TERMS / count / width, 1000, 10_000))
    values = KINDS[kind](random.normal(size=(count + tested, width)), random)
    is_tested = random.permutation(len(values)) < tested
    data = values[~is_tested], random.integers(classes, size=count), values[is_tested]
    k, metric = int(random.choice([1, 3, 5, 15, 50])), str(random.choice(METRICS))
    rule = str(random.choice(["concept", "majority", "weighted"]))
    weights = random.random(width).round(2) + 0.01 if random.random() < 0.2 else None
    name = f"{kind}, {count} x {tested} x {width} ({classes}), {metric}, {rule}, k = {k}"
    return name + ", weights" * (weights is not None), data, (k, metric, rule), weights


def for_peer(data, weights):
    return data if weights is None else (data[0] * weights, data[1], data[2] * weights)


def ratio(data, job, weights):
    classify(*data, *job, weights=weights)
    ours = best_of(lambda: classify(*data, *job, weights=weights))[0]
    return fastest_peer(for_peer(data, weights), *job)[0] / ours


def seeds(count):
    """Another FIRST_SEED gives other cases."""
    first = int(os.environ.get("FIRST_SEED", 0))
    return range(first, first + count)


def run(cases=60):
    ratios = []
    for seed in seeds(cases):
        name, *job = case(seed)
        ratios.append(ratio(*job))
        print(f"{ratios[-1]:6.1f}  seed {seed}: {name}", flush=True)
    slow = sum(each < 2 for each in ratios)
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}, {slow} of {cases} under 2")


def saved(folder, data):
    train, labels, test = data
    paths = [str(Path(folder, name)) for name in ("train.csv", "test.csv")]
    for path, values in zip(paths, (train, test), strict=True):
        np.savetxt(path, np.c_[values, labels[: len(values)]], "%.12g", ",")
    return paths


def in_app(*arguments):
    """Seconds from starting it until the confusion matrix is on the screen."""
    started = time.perf_counter()
    with Terminal(*arguments) as terminal:
        terminal.wait_for("DISTANCES")
        terminal.child.send("4")
        return terminal.wait_for("Total acc") - started


def run_programs(cases=24):
    """The same cases from files, without their weights, against a script that uses scikit-learn."""
    print("times faster than the script: report, the app")
    for seed in seeds(cases):
        name, data, (k, metric, rule), _ = case(seed)
        algorithm = "kd_tree" if metric in IN_TREE and data[0].shape[1] <= 6 else "brute"
        with tempfile.TemporaryDirectory() as folder:
            paths = saved(folder, data)
            theirs = process(PEER_SCRIPT, *paths, str(k), metric, rule, algorithm)
            arguments = *paths, "-k", str(k), "--metric", metric, "--rule", rule
            ours = process(REPORT, "report", *arguments), in_app(*arguments)
        figures = (f"{theirs / each:5.1f} ({each:.1f} s)" for each in ours)
        print(*figures, f" seed {seed}: {name.removesuffix(', weights')}", flush=True)
