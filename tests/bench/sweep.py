"""A hunt for slow corners: seeded data of many kinds, sizes and settings."""

import numpy as np

from tests.bench.search import clusters, fastest_peer, spread, warm
from tui_knn import classify

METRICS = ["euclidean"] * 3 + ["manhattan", "chebyshev", "canberra", "pearson", "cosine"]
MOST_TERMS = 2e9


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


def ratio(data, job, weights=None):
    """How many times faster `classify` is than scikit-learn."""
    ours, _ = warm(lambda: classify(*data, *job, weights=weights))
    if weights is not None:
        data = data[0] * weights, data[1], data[2] * weights
    return fastest_peer(data, *job)[0] / ours


def run(first_seed, cases=36):
    ratios = []
    for seed in range(first_seed, first_seed + cases):
        name, *job = case(seed)
        ratios.append(ratio(*job))
        print(f"{ratios[-1]:6.1f}  seed {seed}: {name}", flush=True)
    print(spread(ratios))


def run_slow():
    """The cases that docs/performance.md names as slow."""
    random = np.random.default_rng(0)

    def labelled(values):
        return values[1000:], random.integers(5, size=len(values) - 1000), values[:1000]

    noise = random.normal(size=(21_000, 150))
    far = noise + 1e4 * random.normal(size=(8, 150))[random.integers(8, size=len(noise))]
    cases = {
        "20 test objects": clusters(20_000, 20, 150, 3),
        "200 training objects": clusters(200, 50_000, 150, 3),
        "1,000 classes": clusters(50_000, 2000, 3, 1000),
        "float32": labelled(noise.astype(np.float32)),
        "far clusters": labelled(far),
        "nearly all 0": labelled((noise > 2.3) * 0.3),
    }
    for name, data in cases.items():
        ratios = (ratio(data, (5, "euclidean", rule)) for rule in ("concept", "majority"))
        print(f"{name:22} concept, majority:", *(f"{each:5.1f}" for each in ratios), flush=True)
