"""The same search in scikit-learn."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors


def peer(data, k, metric, rule, algorithm, jobs):
    train, labels, test = data
    name = "correlation" if metric == "pearson" else metric
    options = {"n_neighbors": k, "metric": name, "algorithm": algorithm, "n_jobs": jobs}
    if rule != "concept":
        weights = "distance" if rule == "weighted" else "uniform"
        return KNeighborsClassifier(weights=weights, **options).fit(train, labels).predict(test)
    classes = np.unique(labels)
    searches = (NearestNeighbors(**options).fit(train[labels == label]) for label in classes)
    return classes[np.argmin([each.kneighbors(test)[0].sum(axis=1) for each in searches], axis=0)]
