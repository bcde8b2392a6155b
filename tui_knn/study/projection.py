"""The training objects on a plane, and what each cell of a grid over it holds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tui_knn.arrays import Floats, Ints, spaced
from tui_knn.knn.space import Space
from tui_knn.study.case import Case
from tui_knn.study.experiment import Experiment
from tui_knn.study.request import Values
from tui_knn.study.run import Run

EMPTY = -1
Axes = tuple[int, int] | None  # two numeric attributes, or None for the principal components


@dataclass(frozen=True)
class Viewport:
    """A grid of character cells. A cell is drawn twice as tall as wide."""

    x: float  # the centre
    y: float
    width: float  # of a cell
    height: float
    columns: int
    rows: int

    @classmethod
    def around(cls, points: Floats, columns: int, rows: int) -> Viewport:
        """Each axis spans the points, and little more."""
        low, high = points.min(axis=0), points.max(axis=0)
        width, height = ((high - low) / [max(columns - 2, 1), max(rows - 1, 1)]).tolist()
        width = width or height / 2 or 0.1
        x, y = ((low + high) / 2).tolist()
        return cls(x, y, width, height or 2 * width, columns, rows)

    @property
    def stretch(self) -> float:
        """How many times longer than wide a circle is drawn."""
        return max(self.height / 2 / self.width, 2 * self.width / self.height)

    def to_one_scale(self, *, trimmed: bool = False) -> Viewport:
        """With a circle drawn round. One axis then spans more, unless it is `trimmed` to fit."""
        unit = max(self.width, self.height / 2)
        view = replace(self, width=unit, height=2 * unit)
        if not trimmed:
            return view
        columns = min(self.columns, math.ceil(self.columns * self.width / view.width))
        rows = min(self.rows, math.ceil(self.rows * self.height / view.height))
        return replace(view, columns=columns, rows=rows)

    def cells(self, points: Floats) -> Ints:
        """Each point's cell, counted along the rows from the top left; EMPTY if out of view."""
        column = np.floor((points[:, 0] - self.x) / self.width + self.columns / 2)
        row = np.floor((self.y - points[:, 1]) / self.height + self.rows / 2)
        inside = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(inside, row * self.columns + column, EMPTY).astype(np.intp)

    def centres(self, across: int = 1, down: int = 1) -> Floats:
        """Of each cell, or of its parts, (rows × down, columns × across, 2)."""
        columns, rows = self.columns * across, self.rows * down
        xs = self.x + (np.arange(columns) + 0.5 - columns / 2) * self.width / across
        ys = self.y - (np.arange(rows) + 0.5 - rows / 2) * self.height / down
        return np.stack(np.meshgrid(xs, ys), axis=-1)


class Plane:
    """Two directions in the space that distances are taken in, which is after any scaling."""

    def __init__(self, experiment: Experiment, space: Space, axes: Axes) -> None:
        self._scaling, self._nominal, numbers = space.scaling, space.nominal, space.train.numbers
        count = numbers.shape[1]
        self.is_whole_space = axes is not None and count == 2 == len(space.nominal)
        self.labels = space.training.labels
        self._origin, self._directions = np.zeros(count), np.zeros((2, count))
        if axes is None:
            sample = numbers[spaced(len(numbers), max(100, 2_000_000 // count))]
            self._origin = sample.mean(axis=0)
            _, spreads, components = np.linalg.svd(sample - self._origin, full_matrices=False)
            for at, component in enumerate(components[:2]):  # the sign is arbitrary, so fix it
                self._directions[at] = component * np.sign(component[np.abs(component).argmax()])
            shares = np.append(spreads**2 / ((spreads**2).sum() or 1), 0)
            self.titles = [f"PC{at + 1} ({shares[at]:.0%})" for at in range(2)]
        else:
            names = [each.name for each in experiment.dataset.attributes if each.levels is None]
            self.titles = ["", ""]
            for at, attribute in enumerate(dict.fromkeys(axes)):  # one attribute makes a line
                self._directions[at, attribute], self.titles[at] = 1, names[attribute]
        self.points = self.place(numbers)
        self.corners = np.array([self.points.min(axis=0), self.points.max(axis=0)])

    def place(self, numbers: Floats) -> Floats:
        """Where these scaled values lie on the plane, (objects, 2)."""
        return numbers @ self._directions.T - self._origin @ self._directions.T

    def shown(self, view: Viewport) -> Ints:
        """For each cell a training object of the class that has most there, or EMPTY."""
        cells, classes = view.cells(self.points), int(self.labels.max()) + 1
        inside = np.flatnonzero(cells >= 0)
        kinds = cells[inside] * classes + self.labels[inside]
        counts = np.bincount(kinds, minlength=view.rows * view.columns * classes)
        commonest = counts.reshape(-1, classes).argmax(axis=1)
        fitting = inside[self.labels[inside] == commonest[cells[inside]]]
        grid = np.full(view.rows * view.columns, EMPTY)
        grid[cells[fitting]] = fitting
        return grid.reshape(view.rows, view.columns)

    def regions(self, run: Run, fold: int | None, view: Viewport) -> Ints:
        """A fold's decision in each cell's upper and lower half, (rows, columns, 2).

        Where an object is shown it is the decision on that very spot, so that no island is too
        small to see. The plane must be the whole space.
        """
        spots = view.centres(down=2).reshape(view.rows, 2, view.columns, 2).swapaxes(1, 2).copy()
        shown = self.shown(view)
        spots[shown != EMPTY] = self.points[shown[shown != EMPTY], None]
        values = self._scaling.undo(spots.reshape(-1, 2) @ self._directions)
        model = run.model(run.experiment.fold(fold))
        return model.decide(values).reshape(view.rows, view.columns, 2)

    def distances(self, case: Case, view: Viewport) -> Floats:
        """From the object to the 2 × 4 dots of each cell. The plane must be the whole space."""
        dots = view.centres(2, 4)
        there = replace(case.point, numbers=dots.reshape(-1, 2) @ self._directions, training=True)
        there = replace(there, codes=there.numbers[:, :0])
        prepare = case.metric.prepare
        return case.metric.measure(prepare(case.point), prepare(there)).low.reshape(dots.shape[:2])

    def moved(self, case: Case, to: Floats, view: Viewport) -> Values:
        """The object's values once it stands at `to`, rounded to what a pointer can mean."""
        shift = (to - self.place(case.point.numbers)[0]) @ self._directions
        # A component moves each attribute by its weight in it, so that sets the rounding too.
        reach = np.abs(self._directions * [[view.width], [view.height / 2]]).max(axis=0)
        before, targets, after = self._scaling.undo(
            case.point.numbers + shift + np.outer([-0.5, 0, 0.5], reach)
        )
        values = case.values.copy()
        for at, column in enumerate(np.flatnonzero(~self._nominal)):
            if shift[at]:
                step = after[at] - before[at] or 1e-6
                values[column] = round(float(targets[at]), -math.floor(math.log10(step) + 1e-9))
        return tuple(values.tolist())
