"""Comparing a student's answers with the method's, and with each slip's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.classroom.answers import Answers, Matrix
from tui_knn.classroom.program import RIGHT, Task
from tui_knn.classroom.reading import read_answers
from tui_knn.classroom.reading.parts import Part
from tui_knn.classroom.reading.rows import metric_in
from tui_knn.classroom.reading.vocabulary import Vocabulary
from tui_knn.classroom.slips import Slip, slips_of
from tui_knn.errors import InputError
from tui_knn.knn.metrics import DEFAULT_METRICS, metric_named
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run

MOST_TERMS = 50_000_000  # a slip measures every pair of objects, with no index to help
TERMS_OF_A_VOTE = 10  # what sorting a distance costs


@dataclass(frozen=True, eq=False)
class Mark:
    """How one metric's answers compare."""

    task: Task
    answers: Answers
    wrong: Bools
    tried: Sequence[Slip]
    fitting: Sequence[Slip]  # those that give the same answers, whether right or wrong
    other_metric: str | None = None  # the title of one that does, if no slip does

    @property
    def agrees(self) -> bool:
        return not self.wrong.any()

    @property
    def why_untried(self) -> str | None:
        return _why_untried(self.task)

    @property
    def slips(self) -> Sequence[Slip]:
        return () if self.agrees else self.fitting

    @property
    def ruled_out(self) -> list[Slip]:
        return [slip for slip in self.tried if all(slip.words != f.words for f in self.fitting)]

    @property
    def differing(self) -> Ints:
        """The objects. A matrix names none, so there they are the ones that its slips all move."""
        if not isinstance(self.answers, Matrix):
            return np.flatnonzero(self.wrong.reshape(len(self.wrong), -1).any(axis=1))
        right = self.task.cells(RIGHT)
        moved = [np.not_equal(self.task.cells(slip.program), right) for slip in self.slips]
        return np.flatnonzero(np.all(np.any(moved, axis=1), axis=0) if moved else [])


@dataclass(frozen=True)
class Paper:
    """One file of answers."""

    path: str
    marks: Sequence[Mark] = ()
    error: InputError | None = None  # why it has no marks
    metric_assumed: bool = False

    @property
    def agrees(self) -> bool:
        return not self.error and all(mark.agrees for mark in self.marks)

    @property
    def unshown(self) -> list[Slip]:
        """The slips that would have given all the same answers."""
        shown = {each.words for mark in self.marks for each in mark.ruled_out}
        fitting = {slip.words: slip for mark in self.marks for slip in mark.fitting}
        return [slip for words, slip in fitting.items() if words not in shown]


def files_in(paths: Sequence[str]) -> Iterator[str]:
    """A folder stands for the files in it."""
    for path in paths:
        if not os.path.isdir(folder := os.path.expanduser(path)):
            yield path
        elif files := [each for each in sorted(Path(folder).glob("[!.]*")) if each.is_file()]:
            yield from map(str, files)
        else:
            raise InputError(f"{path} is a folder with no files. Name the answers.")


class Marker:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._task, self._slips = plan, cache(Task), cache(slips_of)
        self._words = Vocabulary(plan.experiment)

    def paper(self, path: str) -> Paper:
        try:
            parts = read_answers(path, self._words, [run.name for run in self._plan.runs])
            several = len(self._plan.runs) > 1
            meant = metric_in(Path(path).name) if several else None
            marks = [self._mark(part, self._run(part.metric or meant)) for part in parts]
        except InputError as error:
            return Paper(path, error=error)
        assumed = several and not (meant or all(part.metric for part in parts))
        return Paper(path, _with_common_slips(marks), metric_assumed=assumed)

    def _run(self, metric: str | None) -> Run:
        run = self._plan.runs[0]
        if metric is None or metric == run.name:
            return run
        distance = metric_named(metric)
        if cause := distance.unfit(run.experiment.numeric):
            raise InputError(f"{cause}, so its answers cannot be checked.")
        return run.but(metric=distance.name)

    def _mark(self, part: Part, run: Run) -> Mark:
        """Of the readings, one that is right, or else can be explained, or else is nearest."""
        marks = [self._compare(answers, run) for answers in part.readings]
        return max(
            marks, key=lambda m: (m.agrees, bool(m.fitting), bool(m.other_metric), -m.wrong.mean())
        )

    def _compare(self, answers: Answers, run: Run) -> Mark:
        task = self._task(run)
        slips = [] if _why_untried(task) else self._slips(task)
        tried = [slip for slip in slips if answers.shows(slip.program)]
        fitting = [slip for slip in tried if not answers.wrong(task, slip.program).any()]
        mark = Mark(task, answers, answers.wrong(task, RIGHT), tried, fitting)
        if mark.agrees or fitting or mark.why_untried:
            return mark
        usable = (
            name for name in DEFAULT_METRICS if not metric_named(name).unfit(run.experiment.numeric)
        )
        others = (self._task(run.but(metric=name)) for name in usable)
        same = (other.run.title for other in others if not answers.wrong(other, RIGHT).any())
        return replace(mark, other_metric=next(same, None))


def _why_untried(task: Task) -> str | None:
    if task.run.chooses:
        return "The slips are not tried, since each fold chooses a method of its own."
    terms = (
        len(task.objects) * len(task.labels) * (len(task.run.experiment.nominal) + TERMS_OF_A_VOTE)
    )
    return "The data is too large to try the slips on." if terms > MOST_TERMS else None


def _with_common_slips(marks: list[Mark]) -> list[Mark]:
    """One program wrote them all, so a slip that another metric's answers rule out is dropped."""
    ruled_out = {slip.words for mark in marks for slip in mark.ruled_out}

    def narrowed(mark: Mark) -> Mark:
        left = [slip for slip in mark.slips if slip.words not in ruled_out]
        return replace(mark, fitting=left) if left else mark

    return [*map(narrowed, marks)]
