"""Exercises, each with an object that is right, one that is wrong and one that is not covered."""

from collections.abc import Iterator

import numpy as np

from tui_knn.classroom.made import Systems
from tui_knn.data.generate import in_turn
from tui_knn.data.recipe import Recipe
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.study.plan import Plan
from tui_knn.study.run import ranked

(K,) = Method().vote().ks
TRIES = 300  # for one set; a handful is usual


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
        for systems in (_with_a_tie(recipe, random) for _ in range(TRIES)):
            if systems.has_flat_object or systems.train.tobytes() in seen:
                continue
            if _teaches(plan := systems.plan()):
                seen.add(systems.train.tobytes())
                yield systems, plan
                break
        else:
            raise InputError("No exercise of these sizes was found. Allow a wider range of values.")


def _with_a_tie(recipe: Recipe, random: np.random.RandomState) -> Systems:
    """Two classes get neighbours at the same distances from one test object.

    They are level one by one, so a student's program finds the tie whatever its rounding.
    """
    train, test = (
        np.c_[
            random.randint(recipe.low, recipe.high + 1, (count, recipe.attributes), np.int64),
            in_turn(count, recipe.classes),
        ]
        for count in (recipe.train, recipe.test)
    )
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


def _teaches(plan: Plan) -> bool:
    experiment = plan.experiment
    values = np.r_[plan.dataset.train.values, experiment.tested.values]
    if len(np.unique(values, axis=0)) < len(values):
        return False
    total = plan.runs[0].result().scores.total  # under Euclidean
    if not 0 < total.correct < total.covered < total.objects:
        return False
    first, second, *_ = (result for _, result in ranked([run.result() for run in plan.runs]))
    return first.scores.total.correct > second.scores.total.correct
