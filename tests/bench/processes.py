"""Whole processes, and tuning, against scikit-learn doing the same job."""

import subprocess
import sys

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier

from tests.bench.search import METRICS
from tests.bench.timing import best_of
from tests.shared import DATA
from tui_knn.data.samples import sample_paths
from tui_knn.study import tuning
from tui_knn.study.plan import make_plan
from tui_knn.study.settings import Settings, Source
from tui_knn.study.study import Study

PENDIGITS = [str(DATA / "uci/pendigits.tra"), str(DATA / "uci/pendigits.tes")]
PEER_METRICS = [name.replace("pearson", "correlation") for name in METRICS]
PEER_REPORT = f"""
import sys, numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import NearestNeighbors
train, test = (np.loadtxt(path, delimiter=",") for path in sys.argv[1:])
classes = np.unique(train[:, -1])
for metric in {PEER_METRICS}:
    search = NearestNeighbors(n_neighbors=2, metric=metric, algorithm="brute")
    fits = (search.fit(train[train[:, -1] == label, :-1]) for label in classes)
    sums = [fit.kneighbors(test[:, :-1])[0].sum(axis=1) for fit in fits]
    print(confusion_matrix(test[:, -1], classes[np.argmin(sums, axis=0)]))
"""
REPORT = "from tui_knn.cli import main; main()"
WITHOUT_NUMBA = "import sys; sys.modules['numba'] = None; "


def process(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return best_of(lambda: subprocess.run(command, check=True, capture_output=True), 5, 10)[0]


def run():
    importing = process("import sklearn.neighbors")
    for name, data in ("sample", ["--sample", "worked"]), ("files", sample_paths("worked")):
        ours = process(REPORT, "report", *data)
        print(
            f"report, worked example as {name}: {ours:.2f} s, {ours / importing:.2f} of the import"
        )
    if not DATA.is_dir():
        return
    theirs = process(PEER_REPORT, *PENDIGITS)
    for name, program in ("with", REPORT), ("without", WITHOUT_NUMBA + REPORT):
        ours = process(program, "report", *PENDIGITS)
        print(f"report, pendigits, {name} Numba: {ours:.2f} s, {theirs / ours:.1f}x the script")


def run_tuning():
    if not DATA.is_dir():
        return
    data = Source(*PENDIGITS).load()

    def curves():
        plan = make_plan(Study(data), Settings().but(rule="majority", ties="first"))
        return [tuning.curve(run, 25) for run in plan.runs]

    curves()
    ours, found = best_of(curves)
    split = PredefinedSplit([-1] * len(data.train) + [0] * len(data.test))
    grid = {"metric": PEER_METRICS, "n_neighbors": range(1, 26)}
    search = GridSearchCV(KNeighborsClassifier(algorithm="brute"), grid, cv=split, refit=False)
    both = (
        np.vstack([data.train.values, data.test.values]),
        np.r_[data.train.labels, data.test.labels],
    )
    theirs, _ = best_of(lambda: search.fit(*both), 1)
    scores = [figures.score for figures in found[0].totals]
    assert np.allclose(scores, search.cv_results_["mean_test_score"][:25], atol=0.001)
    print(f"5 metrics x 25 k on pendigits: {ours:.2f} s, {theirs / ours:.0f}x GridSearchCV")
