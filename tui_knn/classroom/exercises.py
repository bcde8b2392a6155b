"""Exercises, each with an object that is right, one that is wrong and one that is not covered."""

from collections.abc import Iterator

import numpy as np

from tui_knn.arrays import Bools
from tui_knn.classroom.made import Systems, drawn
from tui_knn.classroom.program import RIGHT, Task
from tui_knn.classroom.recipes import Recipe
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run, ranked

K = Method.k
TRIES = 300  # for one set; a handful is usual
SPARES = 8  # for each test object
DECIMALS = 3  # to which distances may be rounded


def exercises(recipe: Recipe) -> Iterator[tuple[Systems, Plan]]:
    """A set depends only on the seed and its number, so more can be added later."""
    why = " in an exercise"
    recipe.require("classes", 2, 5, why)
    recipe.require("train", K * recipe.classes, 30, why)
    recipe.require("test", 3, 20, why)
    recipe.require("attributes", 3, 10, why)
    recipe.require("high", recipe.low + 3, recipe.low + 100, why)
    seen: set[bytes] = set()
    for number in range(recipe.sets):
        random = np.random.RandomState([recipe.seed, number])
        for tied in (_with_a_tie(recipe, random) for _ in range(TRIES)):
            if tied.train.tobytes() in seen or not _has_each_outcome(tied.plan()):
                continue
            systems = _made_firm(tied, recipe, random)
            if systems and not systems.has_flat_object and _teaches(plan := systems.plan()):
                seen.add(systems.train.tobytes())
                yield systems, plan
                break
        else:
            raise InputError("No exercise of these sizes was found. Allow a wider range of values.")


def _with_a_tie(recipe: Recipe, random: np.random.RandomState) -> Systems:
    """Two classes get neighbours at the same distances from one test object.

    They are level one by one, so a student's program finds the tie whatever its rounding.
    """
    train, test = (drawn(recipe, count, random) for count in (recipe.train, recipe.test))
    x = test[random.randint(recipe.test), :-1]
    reach = max(2, (recipe.high - recipe.low) // 3)
    reach = min(reach, (recipe.high - recipe.low + 1) // 2)  # so that a gap fits on one side
    gaps = random.randint(0, reach + 1, (K, recipe.attributes))
    for label in random.permutation(recipe.classes)[:2]:
        rows = random.permutation(np.flatnonzero(train[:, -1] == label))[:K]
        steps = gaps[:, random.permutation(recipe.attributes)] * random.choice([-1, 1], gaps.shape)
        inside = (recipe.low <= x + steps) & (x + steps <= recipe.high)
        train[rows, :-1] = np.where(inside, x + steps, x - steps)
    return Systems(train, test)


def _made_firm(systems: Systems, recipe: Recipe, random: np.random.RandomState) -> Systems | None:
    """Test objects whose decision hangs on rounding give way to others, so the key fits all."""
    pool = np.array([systems.test, *(drawn(recipe, recipe.test, random) for _ in range(SPARES))])
    runs = Systems(systems.train, np.concatenate(pool)).plan().runs
    firm = np.all([*map(_firm, runs)], axis=0).reshape(pool.shape[:2])
    chosen = pool[firm.argmax(axis=0), np.arange(recipe.test)]
    return Systems(systems.train, chosen) if firm.any(axis=0).all() else None


def _firm(run: Run) -> Bools:
    task = Task(run)
    if run.name in ("chebyshev", "manhattan"):  # whole numbers
        return np.ones(len(task.objects), bool)
    distances = task.distances(RIGHT).middle
    nearest = np.array(
        [np.sort(distances[:, task.labels == c])[:, :K] for c in range(task.classes)]
    )
    sums = nearest.sum(axis=2)
    rivals = sums <= sums.min(axis=0) + K * 10.0**-DECIMALS
    if run.name == "euclidean":  # equal roots of whole numbers always round alike
        rivals &= ~np.isclose(nearest, nearest[sums.argmin(axis=0), task.objects], 1e-12).all(
            axis=2
        )
        return ~rivals.any(axis=0)
    return rivals.sum(axis=0) == 1


def _has_each_outcome(plan: Plan) -> bool:
    total = plan.runs[0].result().scores.total  # under Euclidean
    return 0 < total.correct < total.covered < total.objects


def _teaches(plan: Plan) -> bool:
    values = np.r_[plan.dataset.train.values, plan.experiment.tested.values]
    if len(np.unique(values, axis=0)) < len(values) or not _has_each_outcome(plan):
        return False
    first, second, *_ = (result for _, result in ranked([run.result() for run in plan.runs]))
    return first.scores.total.correct > second.scores.total.correct
