"""Distances by SciPy."""

import numpy as np
from scipy.spatial.distance import cdist

SCIPY_NAMES = {"manhattan": "cityblock", "canberra-abs": "canberra", "pearson": "correlation"}


def scipy_distances(metric, test, train):
    if metric == "minkowski:3":
        return cdist(test, train, "minkowski", p=3)
    distances = cdist(test, train, SCIPY_NAMES.get(metric, metric))
    return 1 - np.abs(1 - distances) if metric == "pearson" else distances
