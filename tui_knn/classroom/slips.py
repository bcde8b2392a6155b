"""What students' programs get wrong. Each slip is the method with one stage changed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import IntEnum, auto
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, slices
from tui_knn.cores import PIECE
from tui_knn.data.cells import parse_number
from tui_knn.knn.metrics import DEFAULT_METRICS, Metric, metric_named
from tui_knn.knn.points import Points
from tui_knn.knn.scores import Figures, Scores, score
from tui_knn.knn.ties import NOT_COVERED, TIES, Bounds, contenders, unknown
from tui_knn.knn.vote import RULES, Neighbours, Tally, Vote
from tui_knn.study.run import Run

MOST_TERMS = 50_000_000  # a slip measures every pair of objects, with no index to help
TERMS_OF_A_VOTE = 10  # what sorting a distance costs
MOST_RETESTED = 1000  # training objects, for a slip to test those instead


class Stage(IntEnum):
    """The method as a student's program runs it: every distance first, then the rest."""

    RUN = auto()
    PAIRS = auto()
    DISTANCES = auto()
    VOTE = auto()
    TALLY = auto()
    CELLS = auto()
    FIGURES = auto()


class Slip(NamedTuple):
    """One that can be made in several ways has an entry for each."""

    name: str
    words: str  # these follow "the answers of Euclidean"
    stage: Stage
    change: Callable[[Any], Any]  # from what the method has at that stage to what the slip has


type Slips = tuple[Slip, ...]  # those that one program makes
type FigureTable = dict[str, Floats]  # each class's figure, and last the total; NaN for 0/0

RIGHT: Slips = ()


class Pairs(NamedTuple):
    """Test and training objects, to be measured each with each."""

    metric: Metric
    x: Points
    y: Points
    x_classes: Floats  # as numbers, where they are
    y_classes: Floats


class Task:
    """What a program with any slips gives for a run's test objects, or for some of them."""

    def __init__(self, run: Run, only: slice = np.s_[:]) -> None:
        self.run, experiment = run, run.experiment
        self.objects = np.arange(len(experiment))[only]
        self.truth = experiment.truth[self.objects]
        self.labels = experiment.dataset.train.labels[experiment.train_rows]
        self.classes = len(experiment.dataset.classes)
        # NaN for a class that is a word, and last for no class.
        self.class_numbers = np.array([*map(parse_number, run.dataset.classes), None], float)
        self._measured, self._tallied = cache(self._measure), cache(self._tally)
        self._other = cache(lambda slips: Task(_changed(run, Stage.RUN, slips)))
        width = len(run.dataset.attributes) + TERMS_OF_A_VOTE
        self.terms, self.why_untried = len(self.objects) * len(self.labels) * width, ""
        if run.chooses:
            self.why_untried = "The slips are not tried, since each fold chooses its own method."
        elif self.terms > MOST_TERMS:
            self.why_untried = "The data is too large to try the slips on."

    @cached_property
    def slips(self) -> list[Slip]:
        """Those that can be made under this method."""
        return [*_in_measuring(self), *_in_deciding(self), *_in_counting(self)]

    def under(self, slips: Slips) -> Task:
        """The task that a program with these slips really solves. Ask that one for the rest."""
        changes = _within(slips, Stage.RUN, Stage.RUN)
        return self._other(changes) if changes else self

    def distances(self, slips: Slips) -> Bounds:
        """(objects, training objects), with NaN for one that is not in the object's fold."""
        measured = self._measured(_within(slips, Stage.PAIRS, Stage.PAIRS))
        return _changed(measured, Stage.DISTANCES, slips)

    def vote(self, slips: Slips) -> Vote:
        return _changed(self.run.definite.vote(), Stage.VOTE, slips)

    def tally(self, slips: Slips) -> Tally:
        return _changed(self._tallied(_within(slips, Stage.PAIRS, Stage.VOTE)), Stage.TALLY, slips)

    def decisions(self, slips: Slips) -> Ints:
        is_whole = len(self.objects) == len(self.run.experiment)
        if is_whole and not _within(slips, Stage.PAIRS, Stage.TALLY):
            return self.run.result().decisions  # by the search, which is quick at any size
        return self.tally(slips).decisions[0]

    def cells(self, slips: Slips) -> tuple[Ints, Ints]:
        """Each object's row and column in the matrix. One of them is negative if it has no cell."""
        return _changed((self.truth, self.decisions(slips)), Stage.CELLS, slips)

    def scores(self, slips: Slips) -> Scores:
        return score(*self.cells(slips), self.classes)

    def figures(self, slips: Slips) -> FigureTable:
        scores = self.scores(slips)
        counts = np.array([*scores.per_class, scores.total], float).T
        table = dict(zip(Figures._fields, counts, strict=True))
        sizes = np.bincount(self.truth[self.truth >= 0], minlength=self.classes)
        table["objects"] = np.r_[sizes, sizes.sum()]  # whatever cells a slip puts them in
        table["wrong"] = table["covered"] - table["correct"]
        table["uncovered"] = table["objects"] - table["covered"]
        for name, (part, whole) in RATIOS.items():
            table[name] = _ratio(table[part], table[whole])
        return _changed(table, Stage.FIGURES, slips)

    def _measure(self, slips: Slips) -> Bounds:
        experiment, table = self.run.experiment, unknown((len(self.objects), len(self.labels)))
        folds = experiment.fold_of[self.objects]
        for number in np.unique(folds).tolist():
            fold, rows = experiment.fold(number), np.flatnonzero(folds == number)
            model = self.run.model(fold)
            x = model.space.place(fold.values[np.searchsorted(fold.objects, self.objects[rows])])
            classes = self.class_numbers[self.truth[rows]], self.class_numbers[fold.training.labels]
            pairs = Pairs(model.metric, x, model.space.train, *classes)
            metric, x, y, *_ = _changed(pairs, Stage.PAIRS, slips)
            x, y = metric.prepare(x), metric.prepare(y)
            columns = np.searchsorted(experiment.train_rows, fold.rows)
            for part in slices(len(x) * len(y), PIECE // x.width):
                of_x, of_y = np.divmod(np.arange(part.start, part.stop), len(y))
                table.put((rows[of_x], columns[of_y]), metric.measure(x[of_x], y[of_y]))
        return table

    def _tally(self, slips: Slips) -> Tally:
        """The method's own vote, with every training object as a candidate."""
        vote, distances = self.vote(slips), self.distances(slips)
        objects, members = np.arange(len(self.objects)), self.labels == np.c_[: self.classes]
        if vote.rule.per_class:
            scores = unknown((1, len(objects), self.classes))
            for label in np.unique(self.labels):
                nearest = distances.at(np.s_[:, members[label]]).smallest(vote.ks[0])
                scores.put(np.s_[..., label], vote.sums(nearest))
        else:
            columns = np.arange(len(self.labels)), self.labels, np.ones_like(self.labels)
            rows, labels, copies = (np.broadcast_to(each, distances.low.shape) for each in columns)
            scores = vote.scores(Neighbours(objects, rows, labels, copies, distances), self.classes)
        present = ~np.isnan(distances.low)
        sizes = np.column_stack([present[:, each].sum(axis=1) for each in members])
        return vote.tally(objects, scores, sizes)


RATIOS = {
    "accuracy": ("correct", "covered"),
    "coverage": ("covered", "objects"),
    "TPR": ("correct", "assigned"),
    "score": ("correct", "objects"),
}


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def _within(slips: Slips, first: Stage, last: Stage) -> Slips:
    return tuple(slip for slip in slips if first <= slip.stage <= last)


def _changed[Value](value: Value, stage: Stage, slips: Slips) -> Value:
    for slip in _within(slips, stage, stage):
        value = slip.change(value)
    return value


def other_metrics(run: Run) -> list[str]:
    """The lab's metrics that this data allows, but for the run's own."""
    names = (name for name in DEFAULT_METRICS if name != run.name)
    return [name for name in names if not metric_named(name).unfit(run.experiment.numeric)]


def slip_sentence(subject: str, programs: Iterable[Slips]) -> str:
    """These are the answers of Euclidean without the square root (no-root)."""
    ways = (" and ".join(f"{slip.words} ({slip.name})" for slip in slips) for slips in programs)
    return f"{subject} {', or '.join(dict.fromkeys(ways))}."


def _in_measuring(task: Task) -> Iterator[Slip]:
    def by(name: str, words: str, change: Callable[[Floats], Floats]) -> Slip:
        def changed(distances: Bounds) -> Bounds:
            return Bounds(*np.sort(change(np.array(distances)).clip(0), axis=0)).widened(1)

        return Slip(name, words, Stage.DISTANCES, changed)

    def signed(pairs: Pairs) -> Pairs:
        return pairs._replace(metric=replace(pairs.metric, mirrored=False))

    if task.run.name == "euclidean":
        yield by("no-root", "without the square root", np.square)
    if task.run.name in ("manhattan", "canberra", "canberra-abs"):
        yield by("extra-root", "with a root on top", np.sqrt)
    if task.run.name == "pearson":
        yield Slip("signed-pearson", "with 1 − r as the distance", Stage.PAIRS, signed)
        yield by("similarity", "with |r| as the distance", lambda distances: 1 - distances)
    if not np.isnan(task.class_numbers[np.r_[task.truth, task.labels]]).any():
        yield Slip("class-in-distance", "with the class in the distance", Stage.PAIRS, _with_class)
    for name in other_metrics(task.run):
        words = f"replaced by {metric_named(name).title}"
        yield Slip("wrong-metric", words, Stage.RUN, partial(Run.but, metric=name))
    if task.run.experiment.folds == 1 and len(task.labels) <= MOST_RETESTED:
        retested = partial(replace, experiment=task.run.experiment.on_training)
        yield Slip("on-training", "for the training objects", Stage.RUN, retested)


def _in_deciding(task: Task) -> Iterator[Slip]:
    vote, sizes = task.vote(RIGHT), task.run.experiment.class_sizes

    def by(name: str, words: str, best: Callable[[Bounds], Bools]) -> Slip:
        def decide(tally: Tally) -> Tally:
            found = best(tally.scores)
            return replace(tally, best=found, decisions=vote.ties.winners(found, sizes))

        return Slip(name, words, Stage.TALLY, decide)

    for k in filter(None, (vote.ks[0] - 1, vote.ks[0] + 1)):
        yield Slip("wrong-k", f"with k = {k}", Stage.VOTE, partial(replace, ks=(k,)))
    if vote.rule.per_class:
        largest = partial(contenders, smallest_wins=False)
        yield by("largest-sum", "with the largest sum winning", largest)
        yield by("two-classes", "with only the first two classes seen", _of_first_two)
        yield Slip("losers-tie", "with a tie of any two classes not covered", Stage.TALLY, _any_tie)
        # With two classes, the plain form is just a tie given to the first.
        for ties in "equals", "as it goes", *(["none"] if task.classes > 2 else []):
            stale = partial(_stale, ties)
            yield by("stale-minimum", "with each class compared only with the first", stale)
        for level in vote.ties, replace(vote.ties, all_level_vote=False), TIES["first"]:
            among_all = partial(replace, rule=RULES["majority"], ties=level)
            yield Slip("majority", "with a vote among the k nearest of all", Stage.VOTE, among_all)
    for end in ["first", "last"] if vote.ties.merit is None else ["last"]:
        words = f"with a tie given to the {end} class"
        yield Slip("tie-broken", words, Stage.TALLY, partial(_tie_to, end))


def _in_counting(task: Task) -> Iterator[Slip]:
    def by(name: str, words: str, **ratios: tuple[str, str]) -> Slip:
        def changed(table: FigureTable) -> FigureTable:
            """Other ratios for each class. The totals stay."""
            new = {x: _ratio(table[part], table[whole]) for x, (part, whole) in ratios.items()}
            return table | {x: np.r_[new[x][:-1], table[x][-1]] for x in ratios}

        return Slip(name, words, Stage.FIGURES, changed)

    def all_counted(column: int | None, cells: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        truth, decisions = cells
        return truth, np.where(decisions < 0, truth if column is None else column, decisions)

    yield Slip("transposed", "with rows and columns swapped", Stage.CELLS, lambda both: both[::-1])
    for where, column in ("first", 0), ("last", task.classes - 1), ("true", None):
        words = f"with objects that are not covered put under the {where} class"
        yield Slip("uncovered-counted", words, Stage.CELLS, partial(all_counted, column))
    by_column = {"accuracy": ("correct", "assigned"), "coverage": ("assigned", "objects")}
    for names in ["accuracy"], ["coverage"], [*by_column]:
        words = f"with a class's {' and '.join(names)} taken from its column"
        yield by("by-assigned", words, **{name: by_column[name] for name in names})
    for whole in "objects", "covered":
        yield by("column-sum", "with a column's sum as the correct", accuracy=("assigned", whole))
    words = "with accuracy taken of all objects, covered or not"
    yield Slip("of-all", words, Stage.FIGURES, lambda table: table | {"accuracy": table["score"]})


def _with_class(pairs: Pairs) -> Pairs:
    def widened(points: Points, classes: Floats) -> Points:
        weights = None if points.weights is None else np.insert(points.weights, points.numeric, 1)
        return replace(
            points, numbers=np.c_[points.numbers, classes], floor=np.r_[points.floor, 0],
            ratio=np.r_[points.ratio, 0], weights=weights,
            attributes=np.insert(points.attributes, points.numeric, -1),
        )  # fmt: skip

    return pairs._replace(x=widened(pairs.x, pairs.x_classes), y=widened(pairs.y, pairs.y_classes))


def _tie_to(end: str, tally: Tally) -> Tally:
    best = tally.best.argmax(axis=-1) if end == "first" else tally.best.cumsum(-1).argmax(axis=-1)
    return replace(tally, decisions=np.where(tally.best.any(axis=-1), best, NOT_COVERED))


def _any_tie(tally: Tally) -> Tally:
    tied = tally.scores.possibly_smaller() > tally.scores.surely_smaller()
    return replace(tally, decisions=np.where(tied.any(axis=-1), NOT_COVERED, tally.decisions))


def _of_first_two(sums: Bounds) -> Bools:
    seen = np.cumsum(~np.isnan(sums.low), axis=-1) <= 2
    return contenders(Bounds(*np.where(seen, sums, np.nan)), smallest_wins=True)


def _stale(ties: str, sums: Bounds) -> Bools:
    """The last class that beats the first, or else the first, with those that it ties with."""
    beats = sums.high < sums.low[..., :1]
    best = beats.cumsum(axis=-1).argmax(axis=-1, keepdims=True) == np.arange(beats.shape[-1])
    if ties == "equals":
        return sums.overlaps(sums.at(best).at(np.s_[:, None]))
    if ties == "as it goes":  # a tie with the first is forgotten if a later class beats the first
        return best | (sums.overlaps(sums.at(np.s_[..., :1])) & (best.cumsum(axis=-1) > 0))
    return best
