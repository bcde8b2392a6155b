"""The three forms that answers take, and how each compares with what a program would give."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.classroom.program import Program, Task
from tui_knn.classroom.typed import Number, agrees
from tui_knn.knn.scores import score
from tui_knn.knn.ties import Bounds

Figure = tuple[str, int | None]  # its name, and its class or None for the total


@dataclass(frozen=True, eq=False)
class Decisions:
    given: Ints
    unit: ClassVar = "decision"

    def shows(self, program: Program) -> bool:
        """Whether all the stages that a program changes come before such answers."""
        return program == program.deciding

    def wrong(self, task: Task, program: Program) -> Bools:
        """Which of the answers the program would not give."""
        return self.given != task.decisions(program)


@dataclass(frozen=True, eq=False)
class Distances:
    given: Floats  # (test objects, training objects)
    margins: Floats
    unit: ClassVar = "distance"

    def shows(self, program: Program) -> bool:
        return program == program.measuring

    def wrong(self, task: Task, program: Program) -> Bools:
        right = task.distances(program)
        return ~(agrees(self.given, self.margins, right) | np.isnan(right.low))


@dataclass(frozen=True, eq=False)
class Matrix:
    given: Ints
    figures: dict[Figure, Number]  # NaN where 0/0 was left open
    unit: ClassVar = "matrix number"

    def shows(self, program: Program) -> bool:
        return True

    def wrong(self, task: Task, program: Program) -> Bools:
        """The cells row by row, then the figures."""
        cells = score(*task.cells(program), task.classes).matrix
        # Once objects are in the wrong cells, programs get their figures in too many ways to tell.
        moved = (cells != score(task.truth, task.decisions(program), task.classes).matrix).any()
        right = figures_of(task, program)
        figures = [not (moved or _is(given, right[each])) for each, given in self.figures.items()]
        return np.r_[(self.given != cells).ravel(), np.array(figures, bool)]


Answers = Decisions | Distances | Matrix


def figures_of(task: Task, program: Program) -> dict[Figure, float | None]:
    scores = score(task.truth, task.decisions(program), task.classes)
    found: dict[Figure, float | None] = {
        ("accuracy", None): scores.total.accuracy,
        ("coverage", None): scores.total.coverage,
    }
    for label, of in enumerate(scores.per_class):
        found["number of objects", label] = of.objects
        found["accuracy", label] = program.accuracy(of).accuracy
        found["coverage", label] = program.coverage(of).coverage
        found["True Positive Rate", label] = of.true_positive_rate
    return found


def _is(given: Number, right: float | None) -> bool:
    if right is None:  # 0/0, which RSES prints as 0
        return not given.value > 0
    return bool(agrees(*given, Bounds(np.array(right), np.array(right))))
