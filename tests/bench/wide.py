"""The metrics that are a matrix product, on wide data of the kinds that people have."""

import numpy as np

from tests.bench.search import clusters, fastest_peer
from tests.bench.timing import best_of
from tui_knn import classify

METRICS = "euclidean", "cosine", "pearson"
SETTINGS = ("concept", 2), ("majority", 5)


def kinds():
    random = np.random.default_rng(2)

    def noise(width):
        return random.normal(size=(21_000, width))

    def labelled(values, test=1000):
        return values[test:], random.integers(5, size=len(values) - test), values[:test]

    def far(count):
        centres = random.normal(size=(count, 150)) * 1e4
        return labelled(noise(150) + centres[random.integers(count, size=21_000)])

    for width in 150, 384, 784:
        yield f"20000 x 2000 x {width}", clusters(20_000, 2000, width, 10)
    embedded = noise(16) @ random.normal(size=(16, 384)) + 0.3 * noise(384)
    yield "384 from 16 factors", labelled(embedded)
    yield "the same in float32", labelled(embedded.astype(np.float32))
    pixels = random.integers(256, size=(21_000, 784)) * (noise(784) > 0.8)
    yield "784 pixels", labelled(pixels.astype(np.uint8))
    yield "150 in 8 far clusters", far(8)
    yield "150 in 40 far clusters", far(40)
    yield "300, nearly all 0", labelled((noise(300) > 2.3) * 0.3)
    yield "200 x 50000 x 150", clusters(200, 50_000, 150, 3)
    yield "150, 20 test objects", labelled(noise(150), 20)


def ratio(data, *job):
    classify(*data, *job)
    ours = best_of(lambda: classify(*data, *job), 5)[0]
    return fastest_peer(data, *job)[0] / ours


def run():
    print(f"{'concept / majority':26}", *(f"{metric:>11}" for metric in METRICS))
    for name, data in kinds():
        cells = (
            " / ".join(f"{ratio(data, k, metric, rule):4.1f}" for rule, k in SETTINGS)
            for metric in METRICS
        )
        print(f"{name:26}", *cells, flush=True)
