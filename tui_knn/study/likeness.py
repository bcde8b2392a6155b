"""Signs that objects are more alike than independent ones would be: twins, and runs of rows.

A shuffled test then flatters, because each test object has a twin or a near twin in training.
"""

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, spaced
from tui_knn.data.folds import twin_numbers
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.space import Training
from tui_knn.study.experiment import Experiment, Fold

SAMPLE = 400  # objects, for each sign
STRANGERS = 19  # against as many, an object's next in its class is nearest one time in 20
OFTEN_NEAREST = 0.25
BY_CHANCE = 0.05  # a row that would have fewer twins than this by chance has been copied
MANY_COPIES = 0.05  # of the rows
FEW_ROWS = 5
FEWEST_OBJECTS = 20  # fewer show no sign


def have_copies(training: Training) -> bool:
    """Whether many objects have a twin that chance does not explain."""
    twins = twin_numbers(training.values)
    return bool(copied(training.values, twins).mean() >= MANY_COPIES)


def copied(values: Floats, twins: Ints) -> Bools:
    """The objects whose twins chance does not explain, as it does where values are few."""
    _, firsts, counts = np.unique(twins, return_index=True, return_counts=True)
    repeated = counts > 1
    if repeated.any():
        log_chance = np.log(np.full(len(firsts), len(firsts)))
        for column in values[firsts].T:
            _, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
            log_chance += np.log(sizes[codes] / len(firsts))
        repeated &= log_chance < np.log(BY_CHANCE)
    return repeated[twins]


def come_in_runs(training: Training) -> bool:
    """Whether an object is often nearer to the next of its class than to any of some others.

    A table that is sorted by a measurement looks the same.
    """
    by_class = np.argsort(training.labels, kind="stable")
    labels = training.labels[by_class]
    places = np.flatnonzero(labels[:-1] == labels[1:])
    if len(places) < FEWEST_OBJECTS:
        return False
    places = places[spaced(len(places), min(SAMPLE, 20_000 // len(training.nominal) + 50))]
    sizes = training.sizes[labels[places], None]
    starts = labels.searchsorted(labels[places])[:, None]
    # The next in its class, and then some that are spread evenly round the class.
    steps = 1 + np.arange(STRANGERS + 1) * (sizes - 1) // (STRANGERS + 1)
    others = starts + (places[:, None] - starts + steps) % sizes
    gaps = np.abs(training.values[by_class[others]] - training.values[by_class[places], None])
    gaps = np.nan_to_num(np.where(training.nominal, gaps != 0, gaps))
    typical = gaps.mean(axis=(0, 1))
    distances = gaps @ np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)
    return bool((distances[:, 0] < distances[:, 1:].min(axis=1)).mean() > OFTEN_NEAREST)


def lie_farther(experiment: Experiment) -> bool:
    """Whether test objects lie farther from the training objects than those do from each other."""
    fold = experiment.fold()
    if len(fold.training) < FEWEST_OBJECTS:
        return False
    sample = fold.training.values[spaced(len(fold.training), SAMPLE)]
    gaps, _ = _nearest(fold.training, sample, 2)  # the first is the object itself
    return _are_longer(_gaps(experiment), gaps[:, 1], by=1.1, least=0.1)


def lie_beyond(new: Experiment, test: Experiment) -> bool:
    """Whether many new objects lie much farther off than the objects of a test do."""
    return _are_longer(_gaps(new), _gaps(test), by=1.5, least=0.25)


def _gaps(experiment: Experiment) -> Floats:
    """For a sample of the test objects, the distance to the nearest object that may vote."""
    gaps = []
    for fold in map(experiment.fold, range(experiment.folds)):
        values = fold.values[spaced(len(fold.values), SAMPLE // experiment.folds)]
        gaps.append(_nearest(fold.training, values)[0][:, 0])
    return np.concatenate(gaps)


def straddle_a_cut(fold: Fold, values: Floats, rows: Ints) -> Bools:
    """Which test objects, on these `rows`, have their nearest voter a few rows away.

    The cut between two folds has then parted near twins, such as one person's rows.
    """
    _, nearest = _nearest(fold.training, values)
    return np.abs(fold.rows[nearest[:, 0]] - rows) <= FEW_ROWS


def _are_longer(these: Floats, those: Floats, by: float, least: float) -> bool:
    """Whether fewer of these gaps are short, by `least` and beyond doubt, even allowing `by`."""
    for length in np.quantile(those, [0.1, 0.25, 0.5, 0.75]):
        ours, theirs = these <= by * length, those <= length
        pooled = np.r_[ours, theirs].mean()
        error = np.sqrt(pooled * (1 - pooled) * (1 / len(ours) + 1 / len(theirs)))
        if theirs.mean() - ours.mean() > max(least, 3 * error):
            return True
    return False


def _nearest(training: Training, values: Floats, count: int = 1) -> tuple[Floats, Ints]:
    """The distances and places of each object's nearest, with no attribute swamping the rest."""
    method = Method(scale="standard", metric="manhattan")
    return Model(training, method, Workload(len(values) * len(training))).nearest(values, count)


def seen_in_training(experiment: Experiment) -> Ints:
    """The test objects that have a twin among those that vote on them."""
    whole = experiment.fold()
    twins = twin_numbers(np.vstack([whole.training.values, whole.values]))
    voters, tested = twins[: len(whole.rows)], twins[len(whole.rows) :]
    others = np.bincount(voters, minlength=len(twins))[tested]
    if experiment.folds > 1:  # less the voters in its own fold
        _, cells = np.unique(tested * experiment.folds + experiment.fold_of, return_inverse=True)
        others -= np.bincount(cells, experiment.votes).astype(np.intp)[cells]
    return np.flatnonzero(others)
