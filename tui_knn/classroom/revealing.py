"""Systems on which every slip gives answers of its own, under each of the lab's metrics."""

from itertools import combinations

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.classroom.answers import figures_of
from tui_knn.classroom.made import Systems, drawn
from tui_knn.classroom.program import RIGHT, Task
from tui_knn.classroom.recipes import Recipe
from tui_knn.classroom.slips import Slip, slips_of
from tui_knn.knn.scores import score
from tui_knn.knn.ties import Bounds

CANDIDATES = 400  # test objects to choose among
NO_SLIP = Slip("", "", RIGHT)


def revealing(recipe: Recipe) -> Systems:
    random = np.random.RandomState(recipe.seed)
    while True:
        train, pool = _drawn(recipe, recipe.train, random), _drawn(recipe, CANDIDATES, random)
        # Each class shares two objects with the next. That makes ties which no rounding can break.
        size = recipe.train // recipe.classes
        for start in range(size, recipe.train, size):
            train[start : start + 2, :-1] = train[start - 2 : start, :-1]
        systems = Systems(train, pool[_clear(Systems(train, pool))])
        if len(systems.test) >= recipe.test and not systems.has_flat_object:
            chosen = np.sort(_most_telling(_tasks(systems), recipe.test, random))
            systems = Systems(train, systems.test[chosen])
            every_class = len(np.unique(systems.test[:, -1])) == recipe.classes
            if every_class and all(map(_tells_apart, _tasks(systems))):
                return systems


def _drawn(recipe: Recipe, count: int, random: np.random.RandomState) -> Ints:
    """Classes are 1, 5 and 9, so that measuring them too matters even under Chebyshev."""
    rows = drawn(recipe, count, random)
    rows[:, -1] = 1 + 4 * rows[:, -1]
    return rows


def _tasks(systems: Systems) -> list[Task]:
    return [Task(run) for run in systems.plan().runs]


def _clear(systems: Systems) -> Bools:
    """The test objects with no tie that hangs on a program's rounding."""
    _, distinct = np.unique(systems.train[:, :-1], axis=0, return_index=True)
    clear = np.ptp(systems.test[:, :-1], axis=1) > 0
    for task in _tasks(systems):
        for program in {RIGHT, *(slip.program.measuring for slip in slips_of(task))}:
            distances, sums = task.distances(program), task.tally(program).scores
            if program == RIGHT and task.run.name in ("chebyshev", "manhattan"):
                continue  # whole numbers
            if task.run.name in ("canberra", "pearson"):  # equal distances may round apart
                near = distances.at(np.s_[:, distinct])
                clear &= (near.possibly_smaller() == near.surely_smaller()).all(axis=1)
            for a, b in combinations(range(task.classes), 2):
                ours, theirs = (_nearest(task, distances, label) for label in (a, b))
                tied = sums.at((0, ..., a)).overlaps(sums.at((0, ..., b)))
                clear &= ~tied | ours.overlaps(theirs).all(axis=1)
    return clear


def _nearest(task: Task, distances: Bounds, label: int) -> Bounds:
    return distances.at(np.s_[:, task.labels == label]).smallest(task.run.definite.vote().ks[0])


def _most_telling(tasks: list[Task], count: int, random: np.random.RandomState) -> Ints:
    """Take, each time, the object after which fewest pairs of slips still share a matrix."""
    gaps = []
    for task in tasks:
        # With a random number for each cell and 0 for none, a sum stands for a whole matrix.
        numbers = np.pad(random.randint(1, 2**20, (task.classes,) * 2), (0, 1))
        found = [(each.name, numbers[task.cells(each.program)]) for each in _slips(task)]
        gaps += [a - b for (name, a), (other, b) in combinations(found, 2) if name != other]
    table, chosen = np.array(gaps), np.zeros(0, np.intp)
    for _ in range(count):
        shared = (table[:, chosen].sum(axis=1, keepdims=True) + table == 0).sum(axis=0)
        shared[chosen] = len(table) + 1
        chosen = np.append(chosen, random.choice(np.flatnonzero(shared == shared.min())))
    return chosen


def _slips(task: Task) -> list[Slip]:
    """The method, and the slips that move objects between cells."""
    moving = (
        each for each in slips_of(task) if each.program.cells or each.program.deciding != RIGHT
    )
    return [NO_SLIP, *moving]


def _tells_apart(task: Task) -> bool:
    names: dict[bytes, str] = {}
    for name, _, program in _slips(task):
        matrix = score(*task.cells(program), task.classes).matrix
        if names.setdefault(matrix.tobytes(), name) != name:
            return False
    right = figures_of(task, RIGHT)
    rest = (each.program for each in slips_of(task) if each.name not in names.values())
    return all(figures_of(task, program) != right for program in rest)
