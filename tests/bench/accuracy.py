"""The automatic choice and the suspect labels, on the tables of ../shared/accuracy."""

import csv
from dataclasses import replace

import numpy as np

from tests.shared import SHARED
from tui_knn.data.load import load
from tui_knn.knn.scores import brier_scores, outcomes
from tui_knn.study.expected import expected_score
from tui_knn.study.plan import prediction_plan, suspects_plan
from tui_knn.study.request import Request
from tui_knn.study.suspects import find_suspects

FOLDER = SHARED / "accuracy"
AUTO = Request(auto=True)
FOLDS = 3
EASY = 0.1  # the largest error of an easy table
CHANGED = 0.05
DRAWS = 3


def peers():
    """Each table's objects, and each peer's errors and Brier score, in alphabetical order."""
    if not FOLDER.is_dir():
        print("Skipped the public tables, because ../shared/accuracy is absent.")
        return {}
    rows = csv.DictReader((FOLDER / "peers.csv").read_text("utf-8").splitlines())
    return {row["table"]: row for row in sorted(rows, key=lambda row: row["table"])}


def parts(names):
    held_out = list(names)[1::3]
    development = [name for name in names if name not in held_out]
    return ("development", development), ("held out", held_out), ("all", names)


def table(name):
    return load(str(FOLDER / "tables" / f"{name}.csv"))


def measured(data):
    """The error, the Brier score and the error that was expected. Row i is in fold i mod 3."""

    def part(rows):
        system = data.train
        kept = {name: getattr(system, name)[rows] for name in ("values", "labels", "lines")}
        return replace(system, **kept, names=None)

    wrong, briers, expected = [], [], []
    for fold in range(FOLDS):
        tested = np.arange(len(data.train)) % FOLDS == fold
        plan = prediction_plan(replace(data, train=part(~tested), test=part(tested)), AUTO)
        (run,), new, truth = plan.runs, plan.experiment.fold(), plan.experiment.truth
        shares, decisions = outcomes(run.model(new), new.values, run.calibration(new))
        wrong += (decisions != truth).tolist()
        briers += brier_scores(shares, truth).tolist()
        expected.append(1 - expected_score(plan.runs[0], plan.choice).figures.score)
    return np.mean(wrong), np.mean(briers), np.mean(expected)


def ratio(pairs, offset):
    ours, theirs = np.array([*pairs], float).T
    return np.exp(np.log((ours + offset) / (theirs + offset)).mean())


def run():
    known, found = peers(), {}
    for name in known:
        found[name] = error, brier, expected = measured(table(name))
        print(f"{name:12} error {error:6.1%}, expected {expected:6.1%}, Brier {brier:.3f}")
    for part, names in parts(known) if known else ():
        print(f"{part} ({len(names)}):")
        for peer in "grid_search", "rseslib", "forest":
            errors = ((found[n][0], int(known[n][peer]) / int(known[n]["objects"])) for n in names)
            print(f"  error ratio to {peer} {ratio(errors, 0.005):.3f}")
        for peer in "grid_search", "forest":
            briers = ((found[n][1], known[n][f"{peer}_brier"]) for n in names)
            print(f"  Brier ratio to {peer} {ratio(briers, 0.01):.3f}")
        misses = [abs(found[name][0] - found[name][2]) for name in names]
        print(f"  expected score off by {np.mean(misses):.1%}, and at most {max(misses):.1%}")


def found_on_top(data):
    """Of n changed labels, the mean share that is among the first n suspects."""
    shares, classes, count = [], len(data.classes), round(CHANGED * len(data.train))
    for random in map(np.random.default_rng, range(DRAWS)):
        labels = data.train.labels.copy()
        changed = random.choice(len(labels), count, replace=False)
        labels[changed] += random.integers(1, classes, count)
        plan = suspects_plan(
            replace(data, train=replace(data.train, labels=labels % classes)), AUTO
        )
        found = find_suspects(plan.experiment, AUTO).found
        shares.append(np.isin(changed, [each.number for each in found[:count]]).mean())
    return np.mean(shares)


def run_suspects():
    known = peers()
    easy = [name for name, row in known.items() if int(row["forest"]) < EASY * int(row["objects"])]
    shares = {name: found_on_top(table(name)) for name in easy}
    for name, share in shares.items():
        print(f"{name:12} changed labels on top {share:6.1%}")
    for part, names in parts(known) if known else ():
        some = [shares[name] for name in names if name in shares]
        print(f"{part} ({len(some)} easy tables): {np.mean(some):.1%}")
