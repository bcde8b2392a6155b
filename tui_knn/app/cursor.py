"""Where the user is in the trace, and among which objects. The Trace and Map panes share it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.knn.scores import score
from tui_knn.study.request import Values
from tui_knn.study.run import Result
from tui_knn.study.suspects import SuspectList
from tui_knn.views.text import clip

STEPS = ("distances", "nearest", "votes", "decision")
DECISION = len(STEPS) - 1

# The scored objects are the test objects, unless those have no classes.
type Among = Literal["test", "scored", "suspects"]


@dataclass(frozen=True, eq=False)
class Cursor:
    objects: Ints  # those being traced, in order: all, or a selection
    selection: str = ""  # what they have in common, if they are not all
    among: Among = "test"
    cell: tuple[int, int] | None = None  # of the matrix, for as long as it holds these objects
    judged: Result | None = None  # the vote that found the suspects
    judged_as: Mapping[int, int] = frozendict()
    position: int = 0
    step: int = 0
    what_if: Values | None = None

    @property
    def number(self) -> int:
        """The object that is traced. A suspect shares the trace of its first twin."""
        listed = int(self.objects[self.position])
        return self.judged_as.get(listed, listed)

    @property
    def decided(self) -> Ints:
        """The objects whose decision the trace has reached."""
        return self.objects[: self.position + (self.step == DECISION)]

    def at(self, position: int) -> Cursor:
        """The cursor on that object, or on the nearest that there is."""
        return replace(self, position=min(max(position, 0), len(self.objects) - 1), what_if=None)

    def on_step(self, step: int) -> Cursor:
        return replace(self, step=step)

    def trying(self, values: Values) -> Cursor:
        """The cursor on the decision about a what-if."""
        return replace(self, what_if=values, step=DECISION)

    def advanced(self, steps: int) -> Cursor | None:
        """The cursor some steps on, into the next object if need be. None past either end."""
        position, step = divmod(self.position * len(STEPS) + self.step + steps, len(STEPS))
        if not 0 <= position < len(self.objects):
            return None
        return (self if position == self.position else self.at(position)).on_step(step)


def on_cell(result: Result, row: int, column: int) -> Cursor:
    """The objects that a cell of the matrix counts, which may be none."""
    experiment, decisions = result.run.experiment, result.decisions
    classes = experiment.dataset.classes
    if column == row:
        chosen, fate = decisions == column, ", correctly assigned"
    elif column < len(classes):
        chosen, fate = decisions == column, f", assigned to {clip(classes[column], 14)}"
    else:  # the figures: objects, accuracy, coverage
        chosen, fate = [
            (np.ones(len(decisions), bool), ""),
            ((decisions >= 0) & (decisions != row), ", wrongly assigned"),
            (decisions < 0, ", not covered"),
        ][column - len(classes)]
    objects = np.flatnonzero(chosen & (experiment.truth == row))
    selection = f"class {clip(classes[row], 14)}{fate}"
    return Cursor(objects, selection, "scored", (row, column), step=DECISION)


def on_suspects(suspects: SuspectList) -> Cursor:
    """The objects whose traces show why the suspects are suspects, which may be none."""
    run, truth = suspects.run, suspects.run.experiment.truth
    twins = {each.number: each.judged_as for each in suspects.found}
    objects = np.array([*twins], np.intp)
    decisions = truth.copy()  # all the rest were given their own class
    decisions[objects] = [each.suggested for each in suspects.found]
    judged = Result(run, decisions, score(truth, decisions, len(run.dataset.classes)))
    return Cursor(objects, "suspects", "suspects", judged=judged, judged_as=twins, step=DECISION)
