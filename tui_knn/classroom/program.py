"""The method as a student's program runs it: every distance first, then one stage after another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.cores import PIECE
from tui_knn.data.cells import parse_number
from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points
from tui_knn.knn.scores import Figures
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Neighbours, Tally, Vote
from tui_knn.study.run import Run


class Pairs(NamedTuple):
    """Test and training objects, to be measured each with each."""

    metric: Metric
    x: Points
    y: Points
    x_classes: Floats  # as numbers, where they are
    y_classes: Floats

    def distances(self) -> Bounds:
        x, y = self.metric.prepare(self.x), self.metric.prepare(self.y)
        table = unknown((len(x) * len(y),))
        for part in slices(len(table.low), PIECE // x.width):
            rows, columns = np.divmod(np.arange(part.start, part.stop), len(y))
            table.put(part, self.metric.measure(x[rows], y[columns]))
        return Bounds(*(side.reshape(len(x), len(y)) for side in table))


def unchanged[Value](value: Value) -> Value:
    return value


@dataclass(frozen=True)
class Program:
    """Each stage may depart from the method. With none given, this is the method."""

    pairs: Callable[[Pairs], Pairs] = unchanged
    distances: Callable[[Bounds], Bounds] = unchanged
    vote: Callable[[Vote], Vote] = unchanged
    decide: Callable[[Tally], Ints] | None = None
    cells: Callable[[Ints, Ints], tuple[Ints, Ints]] | None = None  # from classes and decisions
    accuracy: Callable[[Figures], Figures] = unchanged  # the counts that a class's is taken of
    coverage: Callable[[Figures], Figures] = unchanged

    @property
    def measuring(self) -> Program:
        """Its stages up to the distances."""
        return Program(self.pairs, self.distances)

    @property
    def voting(self) -> Program:
        return replace(self.measuring, vote=self.vote)

    @property
    def deciding(self) -> Program:
        return replace(self.voting, decide=self.decide)


RIGHT = Program()


class Task:
    """Test objects of one run, put to any program. Programs share the stages that they agree on."""

    def __init__(self, run: Run, objects: Ints | None = None) -> None:
        self.run, experiment = run, run.experiment
        self.objects = np.arange(len(experiment)) if objects is None else objects
        self.truth = experiment.truth[self.objects]
        self.labels = experiment.dataset.train.labels[experiment.train_rows]
        self.classes = len(experiment.dataset.classes)
        self._measured, self._tallied = cache(self._measure), cache(self._tally)

    @cached_property
    def class_numbers(self) -> Floats:
        """NaN for a class that is a word, and last for no class."""
        return np.array([*map(parse_number, self.run.experiment.dataset.classes), None], float)

    def distances(self, program: Program) -> Bounds:
        """(objects, training objects), with NaN for one that is not in the object's fold."""
        return program.distances(self._measured(program.pairs))

    def tally(self, program: Program) -> Tally:
        return self._tallied(program.voting)

    def decisions(self, program: Program) -> Ints:
        if program.deciding == RIGHT:
            return self.run.result().decisions[self.objects]
        tally = self.tally(program)
        return (program.decide(tally) if program.decide else tally.decisions)[0]

    def cells(self, program: Program) -> tuple[Ints, Ints]:
        """Each object's row and column in the matrix. One of them is negative if it has no cell."""
        decisions = self.decisions(program)
        return program.cells(self.truth, decisions) if program.cells else (self.truth, decisions)

    def _measure(self, change: Callable[[Pairs], Pairs]) -> Bounds:
        experiment, table = self.run.experiment, unknown((len(self.objects), len(self.labels)))
        folds = experiment.fold_of[self.objects]
        for number in np.unique(folds).tolist():
            fold, rows = experiment.fold(number), np.flatnonzero(folds == number)
            model = self.run.model(fold)
            x = model.space.place(fold.values[np.searchsorted(fold.objects, self.objects[rows])])
            classes = self.class_numbers[self.truth[rows]], self.class_numbers[fold.training.labels]
            pairs = change(Pairs(model.metric, x, model.space.train, *classes))
            columns = np.searchsorted(experiment.train_rows, fold.rows)
            table.put(np.ix_(rows, columns), pairs.distances())
        return table

    def _tally(self, program: Program) -> Tally:
        vote, distances = program.vote(self.run.definite.vote()), self.distances(program)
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
