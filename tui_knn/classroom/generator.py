"""Every kind that `generate` writes, with the search for exercises and for revealing data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from tui_knn import progress
from tui_knn.arrays import Bools, Ints
from tui_knn.classroom.recipes import Recipe, as_text, bayes_error, in_turn, pair_in, write_drawn
from tui_knn.classroom.slips import RIGHT, Slips, Stage, Task
from tui_knn.data.dataset import Attribute, Dataset, DecisionSystem
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import DEFAULT_METRICS
from tui_knn.output import write_files
from tui_knn.phrases import counted, listed, percent, ratio
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.request import Request
from tui_knn.study.run import ranked
from tui_knn.views.data import objects_table
from tui_knn.views.document import Block, Heading, Listing, as_lines
from tui_knn.views.report import label_names
from tui_knn.views.scores import FIGURE_TITLES, RATE_TITLE, SIDES
from tui_knn.views.text import line

K = Method.k
TRIES = 100  # training systems for one set; a handful is usual
CANDIDATES = 400  # test objects to choose among
DRAWS = 4000  # ways to choose an exercise's test objects
ROUNDING = K * 0.001  # how far two sums may shift if distances are rounded to three decimals
WHOLE = ("chebyshev", "manhattan")  # the metrics whose distances need no rounding
NO_SLIP = ""
# By the number of classes. With two, three slips cannot show, and two give one matrix.
UNAVOIDABLY_ALIKE = {2: 7, 3: 0}  # pairs of slips
SHEET_WIDTH = 80
KEY_WIDTH = 400  # a set keeps to one line
PEARSON = "r = Σuv / √(Σu²·Σv²), with u = xi − mean(x) and v = yi − mean(y)."
QUESTIONS = (
    "1. Find each test object's distance to every training object, to three decimals.",
    f"2. For each test object, add up the distances to the {K} nearest of each class.",
    "3. Give it the class with the smallest sum. If that sum is shared, the object is not covered.",
    "4. Fill in the confusion matrix, with each class's accuracy, coverage and True Positive Rate.",
    "5. Do so for each metric, and rank the metrics by their correct answers. Which is best?",
)


def generate(recipe: Recipe, folder: Path, *, force: bool = False) -> str:
    """Write the recipe's files. Returns what to tell the user."""
    if recipe.kind == "exercise":
        write_files(_exercise_files(recipe, folder), force=force)
        sets, key = counted(recipe.sets, "set"), folder / "key.txt"
        return f"Wrote {sets} in {folder}, and the key {key}, with seed {recipe.seed}."
    sentences = [f"Wrote {listed(pair_in(folder))}, with seed {recipe.seed}."]
    if recipe.kind == "revealing":
        systems, alike = _revealing(recipe)
        write_files(systems.files(folder), force=force)
        if unshown := {name for names in alike if NO_SLIP in names for name in names if name}:
            sentences.append(f"It cannot show {listed(sorted(unshown), 20, 'or')}.")
        if pairs := sorted(" from ".join(names) for names in alike if unshown.isdisjoint(names)):
            sentences.append(f"Its matrices cannot tell {listed(pairs, 4, 'or')}.")
    else:
        write_drawn(recipe, folder, force=force)
    if recipe.kind == "clusters":
        error = bayes_error(recipe)
        bayes = "too slow to work out at this size" if error is None else percent(error)
        sentences.append(f"The true Bayes error is {bayes}.")
    return " ".join(sentences)


class Systems(NamedTuple):
    """Rows of whole numbers with the class last, to be tried before they are written."""

    train: Ints
    test: Ints

    def plan(self) -> Plan:
        """The lab's method on them."""
        classes = np.unique(self.train[:, -1])

        def system(rows: Ints) -> DecisionSystem:
            labels, lines = np.searchsorted(classes, rows[:, -1]), np.arange(len(rows)) + 1
            return DecisionSystem("", "", rows[:, :-1].astype(float), labels, lines)

        attributes = tuple(Attribute(f"a{at}") for at in range(1, self.train.shape[1]))
        names = tuple(map(str, classes))
        dataset = Dataset("", system(self.train), system(self.test), attributes, names, (), ())
        return make_plan(dataset, Request(metrics=DEFAULT_METRICS))

    def tasks(self) -> list[Task]:
        return [Task(run) for run in self.plan().runs]

    def files(self, folder: Path) -> dict[Path, list[str]]:
        return {path: [as_text(rows)] for path, rows in zip(pair_in(folder), self, strict=True)}


def _drawn(recipe: Recipe, candidates: int, random: RandomState) -> Iterator[Ints]:
    """Training objects and then candidates for testing, of random values, class after class."""
    for count in recipe.train, candidates:
        values = random.randint(recipe.low, recipe.high + 1, (count, recipe.attributes), np.int64)
        yield np.c_[values, in_turn(count, recipe.classes)]


def _varied(rows: Ints) -> Bools:
    """The rows whose values are not all equal. Pearson's r is 0/0 for the rest."""
    return np.ptp(rows[:, :-1], axis=1) > 0


def _firm(task: Task, slips: Slips, rounding: float) -> Bools:
    """The test objects whose classes' sums are over `rounding` apart, or else level one by one."""
    distances, firm = task.distances(slips).middle, np.ones(len(task.objects), bool)
    nearest = [np.sort(distances[:, task.labels == c])[:, :K] for c in range(task.classes)]
    for ours, theirs in combinations(nearest, 2) if slips or task.run.name not in WHOLE else ():
        # Equal roots of whole numbers always round alike, and equal quotients need not.
        may_tie = rounding < ROUNDING or task.run.name == "euclidean"
        level = np.isclose(ours, theirs, 1e-12, 0).all(axis=1) & may_tie
        firm &= level | (np.abs(ours.sum(axis=1) - theirs.sum(axis=1)) > rounding)
    return firm


def _exercise_files(recipe: Recipe, folder: Path) -> dict[Path, Iterable[str]]:
    why = " in an exercise"
    recipe.require("classes", 2, 5, why)
    recipe.require("train", K * recipe.classes, 30, why)
    recipe.require("test", 3, 20, why)
    recipe.require("attributes", 3, 10, why)
    recipe.require("high", recipe.low + 3, recipe.low + 100, why)
    files: dict[Path, Iterable[str]] = {}
    plans = {}
    for number in progress.steps(range(recipe.sets), "Making exercises"):
        systems, name = _exercise(recipe, number), f"{number + 1:02}"
        plans[name] = systems.plan()
        files |= systems.files(folder / name)
        files[folder / name / "questions.txt"] = _plain(_questions(name, plans[name]), SHEET_WIDTH)
    return files | {folder / "key.txt": _plain(_key(plans, recipe.seed), KEY_WIDTH)}


def _exercise(recipe: Recipe, number: int) -> Systems:
    """A set with a right, a wrong and an uncovered object under Euclidean, and one best metric.

    It depends only on the seed and the number, so more can be added later. Each metric wins one
    of every five sets, unless the sizes give it no chance.
    """
    turn, place = divmod(number, len(DEFAULT_METRICS))
    wanted = RandomState([recipe.seed, turn, 0]).permutation(len(DEFAULT_METRICS))[place]
    random, truth = RandomState([recipe.seed, number]), in_turn(recipe.test, recipe.classes)
    for attempt in range(3 * TRIES):
        train, pool = _with_a_tie(recipe, random)
        if not _varied(train).all() or len(np.unique(train[:, :-1], axis=0)) < len(train):
            continue
        tasks = Systems(train, pool).tasks()
        decisions = np.array([task.tally(RIGHT).decisions[0] for task in tasks])
        is_new = (pool[:, None, :-1] != train[:, :-1]).any(axis=2).all(axis=1)
        firm = (_firm(task, RIGHT, ROUNDING) for task in tasks)
        usable = np.flatnonzero(np.all([is_new, _varied(pool), *firm], axis=0))
        tied = usable[decisions[0, usable] < 0]
        if not len(tied):
            continue
        draws = random.choice(usable, (DRAWS, recipe.test))
        places = random.randint(recipe.test, size=DRAWS)
        draws[np.arange(DRAWS), places] = random.choice(tied, DRAWS)
        correct = (decisions[:, draws] == truth).sum(axis=2)  # (metrics, draws)
        covered = (decisions[0, draws] >= 0).sum(axis=1)
        leads = correct == correct.max(axis=0)
        teaches = (correct[0] > 0) & (correct[0] < covered) & (leads.sum(axis=0) == 1)
        for rows in draws[teaches & (leads[wanted] | (attempt >= TRIES))]:
            if len(np.unique(pool[rows, :-1], axis=0)) == recipe.test:
                return Systems(train, np.c_[pool[rows, :-1], truth])
    raise InputError("No exercise of these sizes was found. Allow a wider range of values.")


def _with_a_tie(recipe: Recipe, random: RandomState) -> Systems:
    """Two classes get neighbours at the same distances from the first of many test objects.

    They are level one by one, so a student's program finds the tie whatever its rounding.
    """
    train, pool = _drawn(recipe, CANDIDATES, random)
    x, span = pool[0, :-1], recipe.high - recipe.low
    reach = min(max(2, span // 3), (span + 1) // 2)  # so that a gap fits on one side
    gaps = random.randint(0, reach + 1, (K, recipe.attributes))
    for label in random.permutation(recipe.classes)[:2]:
        rows = random.permutation(np.flatnonzero(train[:, -1] == label))[:K]
        steps = gaps[:, random.permutation(recipe.attributes)] * random.choice([-1, 1], gaps.shape)
        inside = (recipe.low <= x + steps) & (x + steps <= recipe.high)
        train[rows, :-1] = np.where(inside, x + steps, x - steps)
    return Systems(train, pool)


def _questions(name: str, plan: Plan) -> Iterator[Block]:
    experiment, everything = plan.experiment, slice(None)
    yield line(f"k nearest neighbours: set {name}")
    yield line("The training system, also in train.txt:")
    yield objects_table(experiment, range(len(experiment.train_rows)), everything, tested=False)
    yield line("The test system, also in test.txt:")
    yield objects_table(experiment, range(len(experiment)), everything, tested=True)
    formulas = ([run.title, run.definite.distance.formula] for run in plan.runs)
    yield Listing(["metric", "distance"], formulas, "<")
    yield from map(line, [PEARSON, *QUESTIONS])


def _key(plans: Mapping[str, Plan], seed: int) -> Iterator[Block]:
    """A line for each set, and then each set's matrices."""
    rows, matrices = [], list[Block]()
    for name, plan in plans.items():
        results, cells, counts = [run.result() for run in plan.runs], [], []
        for result in results:
            decisions = (x or "-" for x in label_names(plan.dataset, result.decisions.tolist()))
            cells.append(f"{' '.join(decisions)} ({result.scores.total.correct})")
            for at, of in enumerate(result.scores.per_class):
                numbers = map(str, [*result.scores.matrix[at], of.objects])
                figures = map(ratio, [of.accuracy, of.coverage, of.true_positive_rate])
                counts.append([result.run.title, plan.dataset.classes[at], *numbers, *figures])
        rows.append([name, *cells, ranked(results)[0][1].run.title])
        header = ["metric", "class", *plan.dataset.classes, *FIGURE_TITLES, RATE_TITLE]
        matrices += Heading(f"The matrices of set {name}. {SIDES}"), Listing(header, counts, "<<>")
    yield line(f"The key for seed {seed}: each decision, - if not covered, and the number right.")
    yield Listing(["set", *(run.title for run in plans["01"].runs), "best"], rows, "<")
    yield from matrices


def _plain(blocks: Iterable[Block], width: int) -> Iterator[str]:
    return (f"{each.plain.rstrip()}\n" for each in as_lines(blocks, width))


def _revealing(recipe: Recipe) -> tuple[Systems, set[tuple[str, str]]]:
    """Systems on which slips give matrices of their own, and the pairs of slips that do not."""
    why = " in revealing data"
    recipe.require("classes", 2, 3, why)
    recipe.require("train", 2 * K * recipe.classes, 30, why)
    recipe.require("test", 2 * recipe.classes, 30, why)
    tried = []
    for systems in islice(_telling_systems(recipe), TRIES // 2):
        alike = {names for task in systems.tasks() for names in _alike(task)}
        tried.append((systems, alike))
        if len(alike) <= UNAVOIDABLY_ALIKE[recipe.classes]:
            break
    return min(tried, key=lambda each: (sum(NO_SLIP in names for names in each[1]), len(each[1])))


def _telling_systems(recipe: Recipe) -> Iterator[Systems]:
    random = RandomState(recipe.seed)
    while True:
        train, pool = _drawn(recipe, 3 * CANDIDATES, random)
        # Each class shares two close objects with the next, for ties that no rounding can break.
        close = train[0, :-1] + random.randint(-1, 2, (recipe.classes, recipe.attributes))
        for label in range(recipe.classes):
            shared = close[max(label - 1, 0) : label + K].clip(recipe.low, recipe.high)
            train[np.flatnonzero(train[:, -1] == label)[: len(shared)], :-1] = shared
        for rows in train, pool:  # so that measuring the class too matters even under Chebyshev
            rows[:, -1] = 1 + 4 * rows[:, -1]
        pool = pool[_clear(Systems(train, pool))]
        quotas = 1 + 4 * in_turn(recipe.test, recipe.classes)
        if _varied(train).all() and all((pool[:, -1] == c).sum() >= recipe.test for c in quotas):
            for chosen in _most_telling(Systems(train, pool), quotas, random):
                yield Systems(train, pool[np.sort(chosen)])


def _clear(systems: Systems) -> Bools:
    """The test objects with no tie that hangs on a program's rounding."""
    _, distinct = np.unique(systems.train[:, :-1], axis=0, return_index=True)
    clear = _varied(systems.test)
    for task in systems.tasks():
        measuring = (slip for slip in task.slips if slip.stage in (Stage.PAIRS, Stage.DISTANCES))
        for slips in RIGHT, *((slip,) for slip in measuring):
            clear &= _firm(task, slips, 1e-8)
            if task.run.name in ("canberra", "pearson"):  # equal distances may round apart
                near = task.distances(slips).at(np.s_[:, distinct])
                clear &= (near.possibly_smaller() == near.surely_smaller()).all(axis=1)
    return clear


def _most_telling(systems: Systems, classes: Ints, random: RandomState) -> Iterator[Ints]:
    """Choices of a test object for each of these classes, so that few slips share a matrix."""
    gaps = []
    for task in systems.tasks():
        # With a random number for each cell and 0 for none, a sum stands for a whole matrix.
        numbers = np.pad(random.randint(1, 2**20, (task.classes,) * 2), (0, 1))
        found = [(NO_SLIP, numbers[task.cells(RIGHT)])]
        found.append(("an echo of the true classes", numbers[task.truth, task.truth]))
        for slip in task.slips:
            if slip.stage < Stage.FIGURES and slip.name != "on-training":
                found.append((slip.name, numbers[task.under((slip,)).cells((slip,))]))
        gaps += [a - b for (name, a), (other, b) in combinations(found, 2) if name != other]
    table, chosen = np.array(gaps), np.zeros(0, np.intp)
    order = random.permutation(classes)
    for _ in range(3):  # the first round takes the objects one by one, and the rest reconsider them
        for label in order:
            chosen = chosen[1 - len(classes) :]
            free = np.setdiff1d(np.flatnonzero(systems.test[:, -1] == label), chosen)
            shared = (table[:, free] == -table[:, chosen].sum(axis=1, keepdims=True)).sum(axis=0)
            chosen = np.append(chosen, random.choice(free[shared == shared.min()]))
        yield chosen


def _alike(task: Task) -> Iterator[tuple[str, str]]:
    """The pairs of slips that give one matrix, with the same figures for each class."""
    right, names = task.scores(RIGHT).matrix, defaultdict(set)
    for name, slips in (NO_SLIP, RIGHT), *((slip.name, (slip,)) for slip in task.slips):
        matrix = task.under(slips).scores(slips).matrix
        shown = matrix.ravel().tolist()
        if np.array_equal(matrix, right):
            figures = task.under(slips).figures(slips)
            shown += np.nan_to_num([*figures["accuracy"][:-1], *figures["coverage"][:-1]]).tolist()
        names[tuple(shown)].add(name)
    for group in names.values():
        yield from combinations(sorted(group), 2)
