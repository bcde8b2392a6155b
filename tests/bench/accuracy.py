"""The automatic choice and the suspect labels, on the tables of ../shared/accuracy."""

import csv
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from tests.bench.search import clusters
from tests.bench.timing import best_of
from tests.shared import DATA, SHARED
from tui_knn.data.load import load
from tui_knn.knn.auto import Auto, choose
from tui_knn.knn.model import Model
from tui_knn.knn.space import Training
from tui_knn.study.request import Evaluation
from tui_knn.study.run import Run
from tui_knn.study.study import Study
from tui_knn.study.suspects import jury, suspects

FOLDER = SHARED / "accuracy"
AUTO = Auto()
PEERS = ["grid_search", "rseslib", "forest"]
FOLDS = 3
EASY = 0.1  # the largest error of an easy table
CHANGED = 0.05
DRAWS = 10


def peers():
    """Each table's objects and each peer's errors, in alphabetical order."""
    if not FOLDER.is_dir():
        print("Skipped the public tables, because ../shared/accuracy is absent.")
        return {}
    rows = csv.DictReader((FOLDER / "peers.csv").read_text("utf-8").splitlines())
    return {row["table"]: row for row in sorted(rows, key=lambda row: row["table"])}


def parts(names):
    """Nothing may be tuned by the tables that are held out."""
    held_out = list(names)[1::3]
    development = [name for name in names if name not in held_out]
    return ("development", development), ("held out", held_out), ("all", names)


def table(name):
    return load(str(FOLDER / "tables" / f"{name}.csv"))


def folds(data):
    """Row i is tested in fold i mod 3."""
    rows = Training(data.train.values, data.train.labels, Study(data).nominal, len(data.classes))
    fold_of = np.arange(len(rows)) % FOLDS
    return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in range(FOLDS)]


def errors(data):
    return sum(
        np.count_nonzero(
            Model(train, choose(train, AUTO).method).decide(test.values) != test.labels
        )
        for train, test in folds(data)
    )


def choosing_time(training):
    """On a fresh copy each time, so that its shuffle is not remembered."""
    return best_of(lambda: choose(replace(training), AUTO))[0]


def grid_search(training):
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    prepare, scaler = StandardScaler(), "prepare"
    if training.nominal.any():  # only then, since it slows the peer
        parts = [("numbers", prepare, ~training.nominal), ("words", words, training.nominal)]
        prepare, scaler = ColumnTransformer(parts), "prepare__numbers"
    grid = {
        scaler: [StandardScaler(), MinMaxScaler()],
        "vote__n_neighbors": [1, 3, 5, 7, 11, 15, 21, 31],
        "vote__weights": ["uniform", "distance"],
        "vote__p": [1, 2],
    }
    pipeline = Pipeline([("prepare", prepare), ("vote", KNeighborsClassifier())])
    with warnings.catch_warnings(action="ignore"):  # of classes with fewer objects than folds
        GridSearchCV(pipeline, grid, cv=5).fit(training.values, training.labels)


def ratio(wrong, known, peer, names):
    ours, theirs, objects = np.array(
        [(wrong[name], known[name][peer], known[name]["objects"]) for name in names], float
    ).T
    return np.exp(np.log((ours / objects + 0.005) / (theirs / objects + 0.005)).mean())


def run():
    if known := peers():
        compare(known)
    for rows in 20_000, 1_000_000:
        values, labels, _ = clusters(rows, 0, 16, 4)
        seconds = choosing_time(Training(values, labels, np.zeros(16, bool), 4))
        print(f"Choosing on {rows:,} x 16 (4): {seconds:.2f} s")


def compare(known):
    print(f"{'':12}{'errors':>7}", *(f"{peer:>11}" for peer in PEERS), " choosing    grid  faster")
    wrong, times = {}, []
    for name, row in known.items():
        data = table(name)
        wrong[name], training = errors(data), folds(data)[0][0]
        ours, theirs = choosing_time(training), best_of(partial(grid_search, training))[0]
        times.append((ours, theirs))
        print(
            f"{name:12}{wrong[name]:7}",
            *(f"{row[peer]:>11}" for peer in PEERS),
            f"{ours:7.3f} s {theirs:5.1f} s {theirs / ours:7.1f}",
            flush=True,
        )
    for part, names in parts(known):
        ratios = (f"{ratio(wrong, known, peer, names):.3f} to {peer}" for peer in PEERS)
        print(f"Error ratio, {part} ({len(names)}):", ", ".join(ratios))
    ours, theirs = np.transpose(times)
    print(
        f"Choosing {ours.sum():.1f} s, GridSearchCV {theirs.sum():.1f} s: "
        f"{theirs.sum() / ours.sum():.1f} times faster, and at least {min(theirs / ours):.1f}"
    )


def found_on_top(data, count):
    """Of `count` changed labels, the mean share that is among the first `count` suspects."""
    shares, classes = [], len(data.classes)
    for random in map(np.random.default_rng, range(DRAWS)):
        labels = data.train.labels.copy()
        changed = random.choice(len(labels), count, replace=False)
        labels[changed] += random.integers(1, classes, count)
        study = Study(replace(data, train=replace(data.train, labels=labels % classes)))
        found = suspects(jury(Run(study, study.experiment(Evaluation(loo=True)), AUTO)))
        shares.append(np.isin(changed, [each.number for each in found[:count]]).mean())
    return np.mean(shares)


def run_suspects():
    if not (known := peers()):
        return
    shares = {}
    for name in known:
        data = table(name)
        if (error := errors(data) / len(data.train)) < EASY:
            shares[name] = found_on_top(data, round(CHANGED * len(data.train)))
            print(f"{name:12} error {error:5.1%}, changed labels on top {shares[name]:6.1%}")
    for part, names in parts(known):
        easy = [shares[name] for name in names if name in shares]
        print(f"Mean, {part} ({len(easy)} easy tables): {np.mean(easy):.1%}")
    print(f"wdbc.data, 15 changed: {found_on_top(load(str(DATA / 'uci/wdbc.data')), 15):.1%}")
